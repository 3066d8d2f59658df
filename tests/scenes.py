"""Drawn scenes of up to three shapes, each in a quarter of the picture."""

import csv
import io
import random

from PIL import Image, ImageDraw

from tests.shapes import COLOURS

OBJECTS = ("square", "ring")
QUARTERS = [(0, 0, 0.5, 0.5), (0.5, 0, 1, 0.5), (0, 0.5, 0.5, 1), (0.5, 0.5, 1, 1)]
VOCABULARY = """\
attributes:
  colour: {pick: one, values: [red, green, blue]}
objects: [square, ring]
aliases: {crimson: red}
"""


def draw_scene(*labels, seed=0):
    """PNG bytes. A label such as "red ring" is drawn in the quarter of its place; None is empty."""
    rng = random.Random(f"{labels} {seed}")
    image = Image.new("RGB", (64, 64), tuple(rng.randint(240, 255) for _ in range(3)))
    pen = ImageDraw.Draw(image)
    for label, box in zip(labels, QUARTERS, strict=False):
        if label:
            colour, shape = label.split()
            fill = tuple(c + rng.randint(-10, 10) for c in COLOURS[colour])
            corners = [64 * box[0], 64 * box[1], 64 * box[2] - 1, 64 * box[3] - 1]
            if shape == "square":
                pen.rectangle(corners, fill)
            else:
                pen.ellipse(corners, "black", fill, width=10)
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def random_labels(seed):
    """Two or three quarters are empty, and no object comes twice."""
    rng = random.Random(seed)
    shapes = OBJECTS if seed % 4 else [rng.choice(OBJECTS)]
    labels = [f"{rng.choice(['red', 'green', 'blue'])} {shape}" for shape in shapes]
    return rng.sample([*labels, *[None] * (4 - len(labels))], 4)


def write_scenes(folder):
    (folder / "images").mkdir(parents=True)
    (folder / "vocabulary.yaml").write_text(VOCABULARY)
    rows = [("image", "attributes", "object", "box", "split")]
    for seed, split in enumerate(["train"] * 150 + ["val"] * 12 + ["test"] * 40):
        name, labels = f"images/{seed}.png", random_labels(seed)
        (folder / name).write_bytes(draw_scene(*labels, seed=seed))
        for label, box in zip(labels, QUARTERS, strict=True):
            if label:
                rows.append((name, *label.split(), " ".join(map(str, box)), split))
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder
