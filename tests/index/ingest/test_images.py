import hashlib
import io

import pytest
from PIL import Image

from composight.errors import (
    DamagedImageError,
    InvalidInputError,
    NotFoundError,
    UnavailableError,
    UnsupportedImageError,
)
from composight.model.encoder import ImageEncoder
from composight_index import Upload
from composight_index.ingest import pipeline
from composight_index.storage.tables.image_table import ImageTable
from tests.index.galleries import brute_force, count_calls, everything, fill, only, picture

pytestmark = only("embedded", "scaled")

ODD_IDS = [
    "bags/17.jpg",
    "写真/猫.png",
    "../../etc/passwd",
    "/",
    "a%2Fb ?#",
    "'; DROP TABLE images;--",
    "A",
    "a",
]


def test_an_image_is_stored_found_replaced_and_deleted(gallery):
    assert gallery.put("a", picture(0), {"price": 3, "note": "nul\0"}).status == "added"
    image = gallery.get("a")
    assert (image.media_type, image.width, image.height) == ("image/png", 32, 24)
    assert image.sha256 == hashlib.sha256(picture(0)).hexdigest()
    assert gallery.file("a").data == picture(0)
    assert Image.open(io.BytesIO(gallery.thumbnail("a").data)).format == "JPEG"

    assert gallery.put("a", picture(0)).status == "unchanged"
    assert gallery.put("a", picture(1)).status == "updated"
    assert gallery.file("a").data == picture(1)
    assert gallery.get("a").metadata == {"price": 3, "note": "nul\0"}
    assert gallery.put("a", picture(1), {}).image.metadata == {}
    assert (everything(gallery), gallery.count()) == (["a"], 1)

    gallery.delete("a")
    assert (everything(gallery), gallery.count()) == ([], 0)
    for read in (gallery.get, gallery.file, gallery.thumbnail, gallery.delete):
        with pytest.raises(NotFoundError, match="'a'"):
            read("a")


def test_ids_are_plain_text_and_pages_list_each_once_in_byte_order(gallery):
    gallery.add_many([Upload(id, picture(0)) for id in ODD_IDS])
    listed, after = [], None
    for _ in range(3):
        page = gallery.images(after=after, limit=3)
        listed, after = listed + [image.id for image in page.items], page.next
    assert (listed, after) == (sorted(ODD_IDS), None)
    assert all(gallery.file(id).data == picture(0) for id in ODD_IDS)


def test_a_bad_upload_fails_alone_and_says_why(gallery):
    nested = {"a": [[[[[[[[[1]]]]]]]]]}
    bad = [
        (Upload("text", b"<html>"), UnsupportedImageError, "not an image"),
        (Upload("cut", picture(5)[:60]), DamagedImageError, "damaged"),
        (Upload("", picture(0)), InvalidInputError, "1 to 1024 bytes"),
        (Upload("é" * 513, picture(0)), InvalidInputError, "has 1026"),
        (Upload("a\0", picture(0)), InvalidInputError, "control character"),
        (Upload("m", picture(0), {"a": "x" * 17_000}), InvalidInputError, "16,384"),
        (Upload("m", picture(0), {"a": list(range(257))}), InvalidInputError, "256 values"),
        (Upload("m", picture(0), {"a": float("nan")}), InvalidInputError, "plain JSON"),
        (Upload("m", picture(0), {"a": "\ud800"}), InvalidInputError, "plain JSON"),
        (Upload("m", picture(0), nested), InvalidInputError, "nested"),
        (Upload("m", picture(0), [1]), InvalidInputError, "JSON object"),
    ]
    uploads = [Upload("first", picture(0)), *(case[0] for case in bad), Upload("last", picture(1))]

    first, *failed, last = gallery.add_many(uploads)

    assert (first.status, last.status) == ("added", "added")
    for result, (upload, kind, words) in zip(failed, bad, strict=True):
        assert (result.id, result.status, type(result.error)) == (upload.id, "failed", kind)
        assert words in str(result.error)
    assert sorted(everything(gallery)) == ["first", "last"]


def test_shared_content_is_embedded_once_and_goes_with_its_last_image(gallery, monkeypatch):
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")
    gallery.put("a", picture(0))
    gallery.put("b", picture(0))
    gallery.delete("a")
    assert (len(decoded), gallery.file("b").data) == (1, picture(0))

    gallery.delete("b")
    gallery.put("c", picture(0))
    assert len(decoded) == 2


def test_uploads_pass_through_the_callers_encoder_and_a_refusal_stores_nothing(open_gallery):
    def full(encoder, pixels):
        raise UnavailableError("full")

    gallery = open_gallery(encode=full)
    with pytest.raises(UnavailableError, match="full"):
        gallery.put("a", picture(0))
    assert gallery.count() == 0


@pytest.mark.parametrize(("seconds", "writes"), [(0, [8] * 5), (3600, [8, 24, 8])])
def test_batches_that_come_quickly_share_a_write(gallery, monkeypatch, seconds, writes):
    monkeypatch.setattr(pipeline, "batch_size", lambda: 8)
    monkeypatch.setattr(pipeline, "MOST_IN_A_WRITE", 24)
    monkeypatch.setattr(pipeline, "_JOINING_SECONDS", seconds)
    puts = count_calls(monkeypatch, ImageTable, "put")
    pictures = fill(gallery, 40)
    assert [len(batch) for _, batch, _ in puts] == writes
    assert everything(gallery) == brute_force(gallery, pictures)
