import csv
import io
import zipfile

from playwright.sync_api import expect

from tests.web.photos import label_truly
from tests.web.steps import eventually, expect_photo, labels


def stored(server):
    return {each["id"]: each for each in server.client.get("/v1/labels").json()["labels"]}


def test_guesses_are_accepted_corrected_and_skipped_by_keyboard(visit, server):
    tasks = server.client.get("/v1/label-queue").json()["tasks"]
    first, second, third, fourth = (task["image"]["id"] for task in tasks[:4])
    page = visit(server, "/?view=label")
    expect_photo(page, first)
    page.keyboard.press("Enter")
    expect_photo(page, second)
    page.keyboard.press("ArrowRight")
    expect_photo(page, third)
    page.keyboard.type("cro\nyel\nsma\n\n")
    expect_photo(page, fourth)
    expect(page.locator(".standing")).to_contain_text("2 of 36")
    assert labels(server) == {
        first: tasks[0]["guess"]["label"],
        third: "yellow small cross",
    }

    page.keyboard.press("ArrowLeft")
    expect(page.locator(".summary .chip")).to_have_text(["yellow", "small", "cross"])
    page.get_by_role("radio", name="none").check()
    page.get_by_role("button", name="Accept").click()
    expect_photo(page, fourth)
    eventually(page, lambda: labels(server)[third], "yellow cross")


def test_a_word_that_was_typed_but_not_chosen_is_not_dropped(visit, server):
    page = visit(server, "/?view=label")
    page.get_by_label("Change a word").fill("mauve")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("“mauve”")
    assert stored(server) == {}


def test_every_photo_comes_up_once_however_many_are_skipped(visit, server, photos):
    page = visit(server, "/?view=label")
    shown = []
    for number in range(36):
        name = page.locator(".stage + .file")
        expect(name).not_to_have_text(shown[-1] if shown else "")
        shown.append(name.inner_text())
        page.keyboard.press("Enter" if number % 3 else "ArrowRight")
    expect(page.get_by_text("12 photos skipped")).to_be_visible()
    assert sorted(shown) == sorted(path.name for path in photos.iterdir())


def test_labels_are_reviewed_and_exported(visit, server, photos):
    label_truly(server.client, [photos / "red-bar-0.png"])
    scene = [{"object": "bar", "box": [0, 0.4, 1, 0.6]}, {"object": "cross"}]
    server.client.put("/v1/labels/blue-bar-0.png", json={"instances": scene}).raise_for_status()
    page = visit(server, "/?view=label&pass=review")
    expect_photo(page, "blue-bar-0.png")
    expect(page.locator(".found")).to_have_text(["bar", "cross"])
    page.get_by_role("button", name="Remove label").click()
    expect_photo(page, "red-bar-0.png")
    expect(page.get_by_role("button", name="Add object")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Every label is reviewed")).to_be_visible()
    assert {id: each["reviewed"] for id, each in stored(server).items()} == {"red-bar-0.png": True}

    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        [row] = csv.DictReader(io.StringIO(archive.read("labels.csv").decode()))
        assert (row["attributes"], row["object"]) == ("red", "bar")
        assert archive.read(row["image"]) == (photos / "red-bar-0.png").read_bytes()
