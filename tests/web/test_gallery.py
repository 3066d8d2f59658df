import io

from PIL import ExifTags, Image
from pillow_heif import register_heif_opener
from playwright.sync_api import expect

from tests.shapes import draw
from tests.web.photos import MARKUP, as_file, hand_over
from tests.web.steps import eventually, held_back, labels, open_view, set_label

NAMES = ".card .file"


def put(server, **photos):
    for name, data in photos.items():
        server.client.put(f"/v1/images/{name}.png", content=data).raise_for_status()


def saved_as(format, size, **options):
    buffer = io.BytesIO()
    Image.open(io.BytesIO(draw("green", "cross"))).resize(size).save(buffer, format, **options)
    return buffer.getvalue()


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
    expect(page.locator(NAMES)).to_have_text(["shop/été/b.png", "a.png"])
    expect(uploads.get_by_role("status")).to_have_text("1 photo added")


def test_photos_appear_as_they_arrive_and_an_upload_shows_in_every_view(visit, empty):
    page = visit(empty, "/?view=gallery")
    expect(page.locator(".dropzone")).to_be_visible()
    with held_back(page, "PUT", "**/v1/images/late.png"):
        hand_over(page, "drop", "late.png", draw("green", "bar"))
        hand_over(page, "drop", "early.png", draw("red", "bar"))
        expect(page.locator(NAMES)).to_have_text(["early.png"])
        open_view(page, "Train")
        expect(page.get_by_label("Uploads")).to_contain_text("1 of 2")
    expect(page.get_by_label("Uploads")).to_contain_text("2 photos added")

    page.on("dialog", lambda dialog: dialog.accept())
    page.route("**/v1/images/lost.png", lambda _: None)
    open_view(page, "Gallery")
    hand_over(page, "drop", "lost.png", draw("blue", "bar"))
    expect(page.get_by_label("Uploads")).to_contain_text("Adding photos")
    page.reload()
    expect(page.get_by_label("Uploads")).to_contain_text("interrupted, with 1 file to go")


def test_a_namesake_is_kept_unless_the_user_chooses_to_replace(visit, empty, tmp_path):
    def upload(data, outcome):
        (file := tmp_path / "a.png").write_bytes(data)
        page.get_by_label("Add photos").set_input_files(file)
        expect(page.get_by_label("Uploads")).to_contain_text(outcome)

    put(empty, a=draw("red", "bar"))
    set_label(empty, "a.png", "red bar")
    page = visit(empty, "/?view=gallery")
    upload(draw("red", "bar"), "1 already there")
    upload(draw("blue", "bar"), "this one is a (2).png")
    expect(page.locator(".card-foot")).to_have_text(["No labela (2).png", "red bara.png"])
    upload(draw("blue", "bar"), "1 already there")
    assert empty.client.get("/v1/files/a.png").content == draw("red", "bar")

    page.get_by_role("button", name="a.png", exact=True).click()
    shown = page.get_by_role("dialog").locator("img")
    expect(shown).to_have_js_property("naturalWidth", 64)
    page.keyboard.press("Escape")
    page.get_by_label("Replace the stored photo").check()
    upload(saved_as("PNG", (96, 48)), "1 replaced")
    expect(page.get_by_role("img", name="a.png")).to_have_js_property("naturalWidth", 96)
    expect(page.locator(".card", has_text="a.png")).to_contain_text("red bar?")
    page.get_by_role("button", name="a.png", exact=True).click()
    expect(shown).to_have_js_property("naturalWidth", 96)
    page.get_by_role("link", name="More like this").click()
    expect(page.locator(".example img")).to_have_js_property("naturalWidth", 96)


def test_a_double_click_deletes_one_photo_and_that_can_be_undone(visit, empty):
    put(empty, a=draw("red", "bar"), b=draw("blue", "bar"), c=draw("green", "bar"))
    set_label(empty, "c.png", "green bar")
    page = visit(empty, "/?view=gallery")
    page.get_by_role("button", name="Delete c.png").dblclick()
    expect(page.locator(NAMES)).to_have_text(["b.png", "a.png"])
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(NAMES)).to_have_text(["c.png", "b.png", "a.png"])

    page.get_by_role("button", name="b.png", exact=True).dblclick()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator(NAMES)).to_have_text(["c.png", "a.png"])
    page.get_by_role("button", name="Dismiss").click()
    eventually(page, lambda: ids(empty), {"a.png", "c.png"})
    assert labels(empty) == {"c.png": "green bar"}

    page.get_by_role("button", name="Delete a.png").click()
    page.reload()
    eventually(page, lambda: ids(empty), {"c.png"})


def test_photos_are_filtered_then_labelled_or_deleted_together(visit, empty):
    put(empty, one=draw("red", "bar"), two=draw("red", "circle"), ten=draw("blue", "circle"))
    page = visit(empty, "/?view=gallery")
    page.get_by_label("Filter by name").fill("T")
    expect(page.locator(NAMES)).to_have_text(["ten.png", "two.png"])
    page.get_by_label("Filter by name").fill("")
    page.get_by_label("Filter by label or tag").fill("crimson ")
    page.keyboard.press("Enter")
    expect(page.locator(NAMES)).to_have_text(["two.png", "one.png"])

    page.get_by_label("Select two.png").check()
    page.get_by_label("Select one.png").click(modifiers=["Shift"])
    page.get_by_label("Label the selected photos").fill("red crosses")
    page.keyboard.press("Enter")
    expect(page.locator(".card .label-line")).to_have_text(["red cross"] * 2)
    assert labels(empty) == {"one.png": "red cross", "two.png": "red cross"}
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".card .label-line")).to_have_text(["No label"] * 2)

    set_label(empty, "ten.png", "yellow cross")
    page.goto("/?view=gallery&words=yellow")
    expect(page.locator(NAMES)).to_have_text(["ten.png"])
    page.goto("/?view=gallery&labelled=no")
    page.get_by_label("Select one.png").check()
    page.get_by_role("button", name="Select all").click()
    page.get_by_label("Selection", exact=True).get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Dismiss").click()
    eventually(page, lambda: ids(empty), {"ten.png"})


def test_back_closes_a_photo_and_then_returns_to_the_place_in_the_gallery(visit, either):
    page = visit(either, "/?view=gallery", viewport={"width": 400, "height": 400})
    last = page.locator(".card .tile").last
    last.click()
    expect(page.get_by_role("dialog")).to_be_visible()
    place = page.evaluate("scrollY")
    assert place > 0
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(last).to_be_in_viewport()

    last.click()
    page.get_by_role("link", name="More like this").click()
    expect(page.locator(".hit").first).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_visible()
    eventually(page, lambda: page.evaluate("scrollY"), place)


def test_a_turned_webp_opens_upright_and_a_heic_opens_large(visit, empty):
    register_heif_opener()
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    put(empty, webp=saved_as("WEBP", (96, 48), exif=turned), heic=saved_as("HEIF", (800, 64)))
    page = visit(empty, "/?view=gallery&open=webp.png")
    shown = page.get_by_role("dialog").locator("img")
    expect(shown).to_have_js_property("naturalWidth", 48)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="heic.png", exact=True).click()
    expect(shown).to_have_js_property("naturalWidth", 800)


def test_markup_in_names_and_labels_stays_text(visit, empty):
    name, word = f"{MARKUP}.png", "<b>bold</b>"
    page = visit(empty, "/?view=gallery")
    files = [as_file(name, draw("red", "bar")), as_file(f"{MARKUP}.txt", b"Text")]
    page.get_by_label("Add photos").set_input_files(files)
    expect(page.locator(".card .file")).to_have_text(name)
    expect(page.locator(".failures b")).to_have_text(f"{MARKUP}.txt")
    expect(page.locator(".card img")).to_have_js_property("naturalWidth", 64)

    page.locator(".card .tile").click()
    expect(page.get_by_role("dialog").get_by_role("heading").first).to_have_text(name)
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
