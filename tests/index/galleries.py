"""Pictures and brute-force answers for the gallery's tests."""

import io
from functools import cache

import numpy as np
import pytest
from PIL import Image

from composight.search.query import Query
from composight.vocabulary.composition import Composition, Instance
from composight_index import Upload


def only(*setups):
    return pytest.mark.parametrize("engines", setups, indirect=True)


@cache
def picture(seed):
    """A small PNG of four colours, different for each seed."""
    colours = np.random.default_rng(seed).integers(0, 256, (2, 2, 3), dtype=np.uint8)
    buffer = io.BytesIO()
    Image.fromarray(colours).resize((32, 24), Image.Resampling.NEAREST).save(buffer, "PNG")
    return buffer.getvalue()


def fill(gallery, count=12):
    """Adds 0.png, 1.png and so on, and returns their bytes by id."""
    uploads = [
        Upload(f"{i}.png", picture(i), {"n": i, "even": i % 2 == 0, "shops": ["a", f"b{i % 3}"]})
        for i in range(count)
    ]
    assert [result.status for result in gallery.add_many(uploads)] == ["added"] * count
    settle(gallery)
    return {upload.id: upload.data for upload in uploads}


def settle(gallery):
    """Replaces an outgrown index now, and not in the background in the middle of a test."""
    gallery._active.view.indexer.maintain()


def some_query(gallery):
    composition = gallery.recognizer.model.manifest.seen[0]
    return Query(composition.attributes, composition.object)


def instance(words, box=None):
    *attributes, object = words.split()
    return Instance(Composition(tuple(attributes), object), box)


def ids(result):
    return [hit.image.id for hit in result.hits]


def everything(gallery, **options):
    return ids(gallery.search(some_query(gallery), top_k=1000, **options))


def vectors_of(gallery, pictures):
    model = gallery.recognizer.model
    pixels = np.stack([model.encoder.prepare(data) for data in pictures.values()])
    return model.image_vectors(model.encoder.encode(pixels))


def brute_force(gallery, pictures):
    """The ids in the order that `everything` should give, computed from the pixels."""
    scores = vectors_of(gallery, pictures) @ gallery.recognizer.plan(some_query(gallery)).vector
    return [list(pictures)[i] for i in np.argsort(-scores, kind="stable")]


def count_calls(monkeypatch, owner, name):
    """A list that gains an entry whenever the function, which still does its work, is called."""
    calls, real = [], getattr(owner, name)

    def counted(*arguments, **options):
        calls.append(arguments)
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, counted)
    return calls
