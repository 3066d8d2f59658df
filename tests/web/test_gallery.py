import pytest
from playwright.sync_api import expect

from tests.servers import Server
from tests.shapes import draw
from tests.web.photos import MARKUP, as_file, hand_over


@pytest.fixture(scope="module")
def running(tiny_model, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), tiny_model) as server:
        yield server


@pytest.fixture
def empty(running):
    yield running
    for image in running.client.get("/v1/images").json()["images"]:
        running.client.delete(image["url"].replace("files", "images", 1)).raise_for_status()


def ids(server):
    return {image["id"] for image in server.client.get("/v1/images").json()["images"]}


def test_files_and_a_folder_are_added_and_each_failure_is_named(visit, empty, tmp_path):
    page = visit(empty)
    expect(page.get_by_text("The gallery is empty")).to_be_visible()
    page.get_by_role("link", name="Add photos").click()
    files = {"a.png": draw("red", "bar"), "notes.png": b"Not a picture", "empty.png": b""}
    page.get_by_label("Add photos").set_input_files([as_file(*each) for each in files.items()])
    uploads = page.get_by_label("Uploads")
    expect(uploads).to_contain_text("1 photo added, 2 failed")
    assert set(uploads.locator("li b").all_inner_texts()) == {"notes.png", "empty.png"}

    inner = tmp_path / "shop" / "été"
    inner.mkdir(parents=True)
    (inner / "b.png").write_bytes(draw("blue", "bar"))
    (inner / ".DS_Store").write_bytes(b"Litter")
    (inner / "@eaDir").mkdir()
    (inner / "@eaDir" / "SYNOPHOTO_THUMB_M.jpg").write_bytes(b"Litter")
    page.get_by_label("Add a folder").set_input_files(inner.parent)
    expect(page.locator(".card .file")).to_have_text(["a.png", "shop/été/b.png"])
    expect(uploads.get_by_role("status")).to_have_text("1 photo added")

    hand_over(page, "drop", "a.png", draw("green", "bar"))
    expect(uploads).to_contain_text("1 replaced")
    assert ids(empty) == {"a.png", "shop/été/b.png"}


def test_a_photo_is_deleted_only_once_that_is_confirmed(visit, empty):
    empty.client.put("/v1/images/a.png", content=draw("red", "bar"))
    page = visit(empty, "/?view=gallery")
    page.get_by_role("button", name="Delete a.png").click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert ids(empty) == {"a.png"}

    page.get_by_role("button", name="Delete a.png").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator(".card")).to_have_count(0)
    assert ids(empty) == set()


def test_markup_in_names_and_labels_stays_text(visit, empty):
    name, word = f"{MARKUP}.png", "<b>bold</b>"
    page = visit(empty, "/?view=gallery")
    files = [as_file(name, draw("red", "bar")), as_file(f"{MARKUP}.txt", b"Text")]
    page.get_by_label("Add photos").set_input_files(files)
    expect(page.locator(".card .file")).to_have_text(name)
    expect(page.locator(".failures b")).to_have_text(f"{MARKUP}.txt")
    expect(page.locator(".card img")).to_have_js_property("naturalWidth", 64)

    page.locator(".card .tile").click()
    expect(page.get_by_role("dialog").get_by_role("heading")).to_have_text(name)
    page.get_by_role("link", name="Label it").click()
    page.get_by_label("Change a word").fill(word)
    page.get_by_role("option", name="add as a new attribute").click()
    expect(page.locator(".summary .chip")).to_have_text(["red", word, "bar"])
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Review them").click()
    expect(page.locator(".summary .chip")).to_have_text(["red", word, "bar"])

    page.get_by_role("link", name="Search", exact=True).click()
    page.get_by_role("searchbox").fill(f"{word} bar")
    page.keyboard.press("Enter")
    expect(page.locator(".query .chip")).to_have_text([word, "bar"])
    expect(page.locator(".hit .file")).to_have_text(name)
    assert ids(empty) == {name}
