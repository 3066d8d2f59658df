import csv
import json
import sys

import pyarrow as pa
import pytest
from pyarrow import parquet

from composight.errors import InvalidInputError, MissingExtraError
from composight.model.embedding import embed_image
from composight.model.encoder import ImageEncoder
from composight_index import Filter
from tests.index.galleries import count_calls, only
from tests.shapes import draw

METADATA = {
    "=1+1.png": {"sku": "007", "price": -5, "sizes": [41, 42], "colour": "@scarlet", "odd": 1},
    "b.png": {"sku": "é,\n", "price": 9.5, "sizes": 40, "=x": True, "odd": {"a": 1}, "id": 3},
}


@pytest.fixture
def shop(gallery):
    for (id, metadata), colour in zip(METADATA.items(), ("red", "green"), strict=True):
        gallery.images.put(id, draw(colour, "circle"), metadata)
    gallery.labels.set("b.png", ["blue", "small"], "bar")
    return gallery


@only("embedded", "postgres")
def test_every_format_has_the_metadata_and_the_tags_that_search_uses(shop, tmp_path, monkeypatch):
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")
    for suffix in ("csv", "jsonl", "parquet"):
        assert shop.export(tmp_path / f"all.{suffix}", embeddings=True) == 2
    assert decoded == []
    first, second = rows = list(map(json.loads, (tmp_path / "all.jsonl").read_text().splitlines()))
    assert list(first) == [
        *("id", "sku", "price", "sizes", "metadata.colour", "odd", "=x", "metadata.id"),
        *("object", "object_probability", "colour", "colour_probability"),
        *("size", "size_probability", "confirmed", "embedding"),
    ]
    assert (second["object"], second["colour"], second["size"]) == ("bar", "blue", "small")
    assert (first["confirmed"], second["confirmed"], second["size_probability"]) == (False, True, 1)
    tagged = shop.search(filter=Filter((first["colour"],), (first["object"],)))
    assert [hit.image.id for hit in tagged.hits] == [first["id"]]
    best = shop.recognizer.recognize(draw("red", "circle")).objects[0]
    assert first["object_probability"] == pytest.approx(best.probability, abs=1e-3)
    vector = embed_image(shop.recognizer.model, draw("red", "circle"))
    assert first["embedding"] == pytest.approx(vector, abs=1e-3)

    with (tmp_path / "all.csv").open(encoding="utf-8", newline="") as file:
        cells = list(csv.DictReader(file))
    assert [list(row.values())[:7] for row in cells] == [
        ["'=1+1.png", "007", "-5", "[41, 42]", "'@scarlet", "1", ""],
        ["b.png", "é,\n", "9.5", "40", "", '{"a": 1}', "true"],
    ]
    assert "'=x" in cells[0]
    assert json.loads(cells[0]["embedding"]) == first["embedding"]

    table = parquet.read_table(tmp_path / "all.parquet")
    assert table["sizes"].to_pylist() == [[41, 42], [40]]
    assert table["odd"].to_pylist() == ["1", '{"a": 1}']
    for name in ("id", "sku", "price", "=x", "colour", "colour_probability"):
        assert table[name].to_pylist() == [row[name] for row in rows]


@only("embedded")
def test_an_export_replaces_only_an_earlier_one(shop, tmp_path, monkeypatch):
    (tmp_path / "feed.csv").write_text("id,object\n1,bar\n")
    (tmp_path / "feed.jsonl").write_text('{"id": 1}\n')
    parquet.write_table(pa.table({"id": [1]}), tmp_path / "feed.parquet")
    for theirs in sorted(tmp_path.glob("feed.*")):
        before = theirs.read_bytes()
        assert shop.export(theirs.with_stem("ours")) == shop.export(theirs.with_stem("ours"))
        with pytest.raises(InvalidInputError, match="not an earlier result"):
            shop.export(theirs)
        assert theirs.read_bytes() == before
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(MissingExtraError, match=r"composight\[parquet\]"):
        shop.export(tmp_path / "new.parquet")
