"""Photos with several objects, on a model with regions. A scene's shapes lie in its quarters."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.scenes import draw_scene
from tests.servers import Server
from tests.web.photos import as_file
from tests.web.steps import PHONE, eventually, expect_hits, expect_photo


def stretched(size, *labels):
    """Not square, so that the page shows it between bars."""
    buffer = io.BytesIO()
    Image.open(io.BytesIO(draw_scene(*labels))).resize(size).save(buffer, "PNG")
    return buffer.getvalue()


PHOTOS = {
    "tall.png": stretched((96, 192), "red ring", None, None, "blue square"),
    "wide.png": stretched((192, 96), None, "red square", "blue ring"),
    "other.png": draw_scene("green square", "red ring"),
}


@pytest.fixture(scope="module")
def scenes(scene_model, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), scene_model) as running:
        for id, data in PHOTOS.items():
            running.client.put(f"/v1/images/{id}", content=data).raise_for_status()
        yield running


def found(server, id):
    return server.client.get(f"/v1/regions/{id}?open_world=true").json()["regions"]


def stored(server, id):
    label = server.client.get(f"/v1/labels/{id}").json()
    return [(each["label"], each["box"]) for each in label["instances"]]


def picture(holder):
    """Left, top, width and height of the picture itself, without the bars beside it."""
    expect(holder.locator(".frame")).to_be_visible()
    image = holder.locator("img")
    room, natural = image.bounding_box(), image.evaluate("e => [e.naturalWidth, e.naturalHeight]")
    scale = min(room["width"] / natural[0], room["height"] / natural[1])
    width, height = (scale * side for side in natural)
    left, top = room["x"] + (room["width"] - width) / 2, room["y"] + (room["height"] - height) / 2
    return left, top, width, height


def point(holder, x, y):
    left, top, width, height = picture(holder)
    return left + x * width, top + y * height


def expect_outlines(holder, selector, wanted):
    expect(holder.locator(selector)).to_have_text([each["label"] for each in wanted])
    for outline, each in zip(holder.locator(selector).all(), wanted, strict=True):
        corners = (*point(holder, *each["box"][:2]), *point(holder, *each["box"][2:]))
        x, y, width, height = outline.bounding_box().values()
        assert (x, y, x + width, y + height) == pytest.approx(corners, abs=1)


def drag(page, start, end):
    page.mouse.move(*point(page.locator(".stage"), *start))
    page.mouse.down()
    page.mouse.move(*point(page.locator(".stage"), *end), steps=2)
    page.mouse.up()


def joined(box):
    return ",".join(f"{side:g}" for side in box)


def test_hits_outline_their_matches_and_lead_to_a_search_for_one_object(visit, scenes):
    words = "red ring and blue square"
    hits = scenes.client.get("/v1/search", params={"q": words}).json()["results"]
    page = visit(scenes, f"/?q={words}")
    expect(page.locator(".phrase")).to_have_text(["redring", "bluesquare"])
    expect(page.get_by_role("button", name="Save")).to_have_count(0)
    for place, hit in enumerate(hits):
        parts = [m for m in hit["matches"] if m["box"] != [0, 0, 1, 1] and m["score"] >= 0.2]
        expect_outlines(page.locator(".hit .tile").nth(place), ".outline", parts)

    page.get_by_role("button", name="tall.png").click()
    dialog, [ring, square] = page.get_by_role("dialog"), hits[0]["matches"]
    expect_outlines(dialog.locator(".stage"), ".match", [ring, square])
    dialog.get_by_role("link", name="blue square").press("Enter")
    [box] = [each["box"] for each in found(scenes, "tall.png") if each["object"] == "square"]
    expect_hits(page, scenes, like="tall.png", box=joined(box))

    page.get_by_label("This, but…", exact=True).fill("red ")
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator(".example")).to_contain_text("Like the blue square in tall.png")
    expect(page.locator(".query .chip")).to_have_text(["red", "square"])
    page.get_by_role("link", name="the whole photo").click()
    expect(page.locator(".example")).to_contain_text("Like tall.png")


def test_a_recognised_photo_is_shopped_object_by_object(visit, scenes):
    page = visit(scenes, "/?view=recognise", **PHONE)
    page.locator("input[type=file]").set_input_files(as_file("mine.png", PHOTOS["wide.png"]))
    stage = page.locator(".stage")
    for place, words in (((0.25, 0.75), "blue ring"), ((0.75, 0.25), "red square")):
        expect_outlines(stage, ".outline", found(scenes, "wide.png"))
        page.touchscreen.tap(*point(stage, *place))
        expect(page.locator(".example")).to_contain_text(f"Like the {words} in mine.png")
        expect(page.locator(".hit").first.locator(".tag")).to_have_text(words)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.go_back()


def test_objects_are_corrected_removed_added_and_boxed(visit, scenes):
    first, second = found(scenes, "tall.png")
    page = visit(scenes, "/?view=label&id=tall.png")
    keys, listed = page.keyboard, page.locator(".found:not(.left-out) span")
    expect_outlines(page.locator(".stage"), ".outline", [first, second])

    keys.type("gre\n")
    keys.press("ArrowDown")
    keys.type("-+\n")
    expect(page.locator(".toast")).to_contain_text("Type a name")
    keys.type("rin\n")
    expect(listed).to_have_text([f"green {first['object']}", "ring"])
    keys.press("ArrowRight")
    expect(page.get_by_label("Unsaved labels")).to_contain_text("tall.png")
    keys.press("ArrowLeft")
    expect_photo(page, "tall.png")
    keys.press("Enter")
    expect(page.locator(".standing")).to_contain_text("1 of 3")
    corrected = (f"green {first['object']}", first["box"])
    assert stored(scenes, "tall.png") == [corrected, ("ring", None)]

    keys.press("ArrowLeft")
    expect(page.locator(".editor .caption").first).to_have_text("Confirmed label · 2 objects")
    drag(page, (0.9, 0.1), (0.6, 0.3))
    keys.type("squ\n")
    drag(page, (0.9, 0.3), (1.2, 0.4))
    page.get_by_role("button", name=re.compile("^ring")).click()
    drag(page, (0.1, 0.6), (0.4, 0.9))
    page.get_by_role("button", name="Accept").click()
    expect(page.locator(".stage + .file")).not_to_have_text("tall.png")
    boxed = [
        corrected,
        ("ring", pytest.approx([0.1, 0.6, 0.4, 0.9], abs=0.01)),
        ("square", pytest.approx([0.6, 0.1, 1, 0.4], abs=0.01)),
    ]
    eventually(page, lambda: stored(scenes, "tall.png"), boxed)

    label = {"attributes": ["green"], "object": "square"}
    scenes.client.put("/v1/labels/other.png", json=label).raise_for_status()
    page.get_by_role("link", name="To review").click()
    expect(page.get_by_role("button", name="Show 1 more found")).to_be_visible()
    keys.press("ArrowDown")
    keys.type("-\n")
    expect_photo(page, "tall.png")
    expect(page.locator(".standing")).to_contain_text("1 of 2")
    assert [label for label, _ in stored(scenes, "other.png")] == ["green square", "red ring"]
    keys.type(".-\n")
    expect(page.locator(".toast")).to_contain_text("needs an object")
    keys.type("-\n")
    expect(page.get_by_text("Every label is reviewed")).to_be_visible()
    assert stored(scenes, "tall.png") == [corrected]
