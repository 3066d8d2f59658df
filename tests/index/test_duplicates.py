import io

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.shop.photos import COPIES, jpeg, recoloured
from composight import images
from composight.images.miniature import miniature, unpack_miniatures
from composight_index import Upload
from composight_index.duplicates import candidates, finder
from composight_index.ingest import pipeline
from tests.index.galleries import count_calls, only, picture
from tests.needs import shared_data
from tests.shapes import draw


def product(colour="red", emblem=None):
    image = Image.open(io.BytesIO(draw(colour, "cross"))).resize((256, 256))
    if emblem:
        ImageDraw.Draw(image).rectangle((110, 110, 146, 146), emblem)
    return image


def groups(gallery):
    return [group.ids for group in gallery.duplicates.groups()]


@only("embedded", "postgres")
def test_copies_are_grouped_but_not_other_colours_or_prints(gallery, monkeypatch):
    badged = product()
    ImageDraw.Draw(badged).ellipse((170, 10, 246, 86), "gold")
    photos = {
        "large": jpeg(product().resize((400, 400))),
        "badged": jpeg(badged, 95),
        "coarse": jpeg(product(), 30),
        "small": jpeg(product().resize((96, 96))),
        "blue": jpeg(product("blue")),
        "printed": jpeg(product(emblem="black")),
        "one": picture(1),
        "same": picture(1),
    }
    assert groups(gallery) == []
    monkeypatch.setattr(pipeline, "LEAST_INPUT", 32)
    gallery.images.add_many([Upload(*each) for each in photos.items()])
    decoded = count_calls(monkeypatch, finder, "decode")
    assert groups(gallery) == [("large", "badged", "coarse", "small"), ("one", "same")]

    searched = count_calls(monkeypatch, candidates, "_near_pairs")
    gallery.images.delete("same")
    gallery.images.delete("small")
    assert groups(gallery) == [("large", "badged", "coarse")]
    assert decoded == searched == []
    gallery.images.put("blue too", jpeg(product("blue"), 50))
    assert groups(gallery)[1] == ("blue", "blue too")


@only("embedded")
def test_photos_without_miniatures_are_read_once(open_gallery, monkeypatch):
    gallery = open_gallery()
    gallery.images.add_many([Upload(str(q), jpeg(product(), q)) for q in (90, 40)])
    decoded = count_calls(monkeypatch, finder, "decode")
    assert groups(gallery) == groups(open_gallery()) == [("90", "40")]
    assert len(decoded) == 2


@only("embedded")
def test_planted_copies_of_real_photos_are_found(gallery):
    random, uploads = np.random.default_rng(0), []
    for number, path in enumerate(sorted((shared_data("outfits") / "images").iterdir())[:24]):
        image = images.decode(path, at_least=200)
        made = {"first": jpeg(image), "copy": COPIES[number % 4](image, random)}
        made["other colour"] = recoloured(image, random)
        uploads += [Upload(f"{number} {kind}", data) for kind, data in made.items() if data]
    gallery.images.add_many(uploads)
    found = set(map(frozenset, groups(gallery)))
    assert found <= {frozenset((f"{n} first", f"{n} copy")) for n in range(24)}
    assert len(found) >= 23


def test_a_large_gallery_is_searched_in_lists(monkeypatch):
    monkeypatch.setattr(candidates, "_EXACT_UP_TO", 100)
    random = np.random.default_rng(0)
    pixels = random.integers(8, 248, (300, 8, 8, 3), np.uint8).repeat(4, 1).repeat(4, 2)
    copies = pixels[:50] + random.integers(0, 4, pixels[:50].shape, np.uint8)
    stored = unpack_miniatures([miniature(each) for each in (*pixels, *copies)])
    pairs = np.unique(np.vstack(list(candidates.candidate_pairs(stored))), axis=0)
    assert pairs.tolist() == [[n, 300 + n] for n in range(50)]
