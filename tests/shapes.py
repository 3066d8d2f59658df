"""A small data set of drawn shapes, which a tiny backbone can tell apart."""

import csv
import io
import itertools
import random

from PIL import Image, ImageDraw

COLOURS = {
    "red": (220, 30, 30),
    "green": (30, 170, 50),
    "blue": (30, 60, 220),
    "yellow": (230, 200, 20),
}
OBJECTS = ("circle", "cross", "bar")
UNSEEN = {("yellow", "circle"): "val", ("blue", "bar"): "test", ("red", "cross"): "test"}
VOCABULARY = """\
attributes:
  colour: {pick: one, values: [red, green, blue, yellow]}
  size: {pick: at-most-one, values: [small]}
objects:
  shapes: [circle, cross, bar]
aliases: {crimson: red}
"""


def draw(colour, shape, small=False, seed=0):
    """PNG bytes. Each seed gives a slightly different picture."""
    rng = random.Random(f"{colour} {shape} {small} {seed}")
    image = Image.new("RGB", (64, 64), tuple(rng.randint(240, 255) for _ in range(3)))
    pen, fill = ImageDraw.Draw(image), tuple(c + rng.randint(-15, 15) for c in COLOURS[colour])
    x, y, r = 32 + rng.randint(-1, 1), 32 + rng.randint(-1, 1), 14 if small else 28
    if shape == "circle":
        pen.ellipse((x - r, y - r, x + r, y + r), fill)
    else:
        pen.rectangle((x - r, y - r // 4, x + r, y + r // 4), fill)
    if shape == "cross":
        pen.rectangle((x - r // 4, y - r, x + r // 4, y + r), fill)
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def write_shapes(folder):
    """Images are named like `images/red-small-circle-3.png`."""
    (folder / "images").mkdir(parents=True)
    (folder / "vocabulary.yaml").write_text(VOCABULARY)
    rows = [("image", "attributes", "object", "split")]
    for colour, small, shape in itertools.product(COLOURS, (False, True), OBJECTS):
        attributes = [colour, "small"] if small else [colour]
        held_out = UNSEEN.get((colour, shape))
        splits = [held_out] * 4 if held_out else ["train"] * 8 + ["val", "test"] * 2
        for seed, split in enumerate(splits):
            name = f"images/{'-'.join([*attributes, shape, str(seed)])}.png"
            (folder / name).write_bytes(draw(colour, shape, small, seed))
            rows.append((name, ";".join(attributes), shape, split))
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder
