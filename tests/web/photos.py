"""Pictures for the page's tests, each named after what it shows."""

import itertools

from tests.shapes import COLOURS, OBJECTS, draw

MARKUP = """<img src=x onerror="alert('x')"> &amp; 50% #1?"""


def write_photos(folder):
    """36 of them, named like `red-circle-0.png`."""
    for colour, shape, number in itertools.product(COLOURS, OBJECTS, range(3)):
        (folder / f"{colour}-{shape}-{number}.png").write_bytes(
            draw(colour, shape, seed=50 + number)
        )
    return folder


def as_file(name, data):
    return {"name": name, "mimeType": "image/png", "buffer": data}


def hand_over(page, event, name, data):
    """Drops or pastes a file. A script cannot do so through the operating system."""
    page.evaluate(
        """([event, name, bytes]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], name, { type: "image/png" }));
            const options = { bubbles: true, dataTransfer: transfer, clipboardData: transfer };
            const kind = event === "drop" ? DragEvent : ClipboardEvent;
            document.body.dispatchEvent(new kind(event, options));
        }""",
        [event, name, list(data)],
    )


def label_truly(client, paths):
    for path in paths:
        colour, shape, _ = path.name.split("-")
        label = {"attributes": [colour], "object": shape}
        client.put(f"/v1/labels/{path.name}", json=label).raise_for_status()
