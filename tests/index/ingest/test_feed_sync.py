import shutil

from composight import images
from composight.model.encoder import ImageEncoder
from composight_index import Filter
from tests.index.galleries import count_calls, everything, only, picture

embedded = only("embedded")


def write(folder, text, name="feed.csv"):
    folder.mkdir(exist_ok=True)
    for seed, photo in enumerate("abc"):
        if not (path := folder / f"{photo}.png").exists():
            path.write_bytes(picture(seed))
    (folder / name).write_text(text.replace(" ", "\n"))
    return folder / name


def counts(report):
    return report.added, report.updated, report.unchanged, report.removed


def stored(gallery):
    return {image.id: image.metadata for image in gallery.images.page().items}


@only("embedded", "postgres")
def test_the_gallery_follows_a_feed_and_reads_no_photo_twice(gallery, tmp_path, monkeypatch):
    feed = write(tmp_path, "image,price,sale,old a.png,5,true,x b.png,6,,x c.png,7,,x")
    assert counts(gallery.images.sync_feed(feed)) == (3, 0, 0, 0)
    gallery.images.update("a.png", {"note": "by hand"})
    read = count_calls(monkeypatch, images, "read")
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")
    assert counts(gallery.images.sync_feed(feed)) == (0, 0, 3, 0)

    write(tmp_path, "image,price,sale a.png,4.5, b.png,6,")
    assert counts(gallery.images.sync_feed(feed)) == (0, 2, 0, 1)
    assert read == decoded == []
    assert stored(gallery) == {"a.png": {"price": 4.5, "note": "by hand"}, "b.png": {"price": 6}}
    assert everything(gallery, filter=Filter(metadata={"price": 4.5})) == ["a.png"]

    (tmp_path / "b.png").write_bytes(picture(9))
    assert counts(gallery.images.sync_feed(feed)) == (0, 1, 1, 0)
    assert gallery.images.file("b.png").data == picture(9)


@embedded
def test_a_price_list_and_a_missing_photo_remove_nothing(gallery, tmp_path):
    feed = write(tmp_path, "image,sku,price a.png,A,5 b.png,B,6")
    gallery.images.sync_feed(feed)
    gallery.images.sync_feed(write(tmp_path, "image,price a.png,3", "prices.csv"))
    gallery.images.sync_feed(write(tmp_path, "image,price b.png,4", "prices.csv"))
    assert stored(gallery) == {"a.png": {"sku": "A", "price": 3}, "b.png": {"sku": "B", "price": 4}}

    report = gallery.images.sync_feed(write(tmp_path, "image,price b.png,2"), partial=True)
    assert counts(report) == (0, 1, 0, 0)
    assert stored(gallery)["b.png"] == {"sku": "B", "price": 2}

    write(tmp_path, "image,sku,price a.png,A,1 b.png,B,2 gone.png,G,3")
    (tmp_path / "a.png").unlink()
    report = gallery.images.sync_feed(feed)
    assert [each.id for each in report.failures] == ["a.png", "gone.png"]
    assert stored(gallery) == {"a.png": {"sku": "A", "price": 1}, "b.png": {"sku": "B", "price": 2}}


@embedded
def test_a_product_that_returns_has_its_label_and_a_moved_feed_is_known(gallery, tmp_path):
    shop, both = tmp_path / "shop", "image,price a.png,5 b.png,6"
    gallery.images.sync_feed(write(shop, both))
    gallery.labels.set("b.png", ["red"], "bar")
    assert gallery.images.sync_feed(write(shop, "image,price a.png,5")).kept == 1
    gallery.images.sync_feed(write(shop, both.replace("6", "7")))
    assert gallery.labels.get("b.png").composition.label == "red bar"
    assert stored(gallery)["b.png"] == {"price": 7}

    moved = shutil.move(shop, tmp_path / "moved")
    report = gallery.images.sync_feed(write(moved, "image,price b.png,7"))
    assert (report.moved_from, report.removed) == ((str(shop / "feed.csv"),), 1)
