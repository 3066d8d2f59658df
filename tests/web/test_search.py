import re

from playwright.sync_api import expect

from tests.shapes import draw
from tests.web.photos import as_file
from tests.web.steps import expect_hits


def test_a_query_is_completed_explained_and_kept_in_the_url(visit, server):
    page = visit(server)
    box = page.get_by_role("searchbox")
    box.press_sequentially("blue ba")
    expect(page.get_by_role("option")).to_have_text(["barobject"])
    for key in ("ArrowDown", "Enter", "Enter"):
        box.press(key)

    expect_hits(page, server, q="blue bar")
    expect(page.locator(".query .chip")).to_have_text(["blue", "bar"])
    expect(page.locator(".query .badge")).to_have_text("unseen")
    best = page.locator(".hit").first
    expect(best.locator(".gauge .name")).to_have_text(["blue", "bar"])
    expect(best.locator("img")).to_have_js_property("naturalWidth", 64)

    box.fill("red circle not small")
    box.press("Enter")
    expect(page.locator(".query .chip")).to_have_text(["red", "circle", "not small"])
    expect(page.locator(".query .badge")).to_have_text("seen")
    page.go_back()
    page.reload()
    expect(box).to_have_value("blue bar")
    expect_hits(page, server, q="blue bar")


def test_filters_are_ticked_by_space_and_a_second_object_widens(visit, server):
    page = visit(server, "/?q=red")
    page.get_by_role("link", name="Next").click()
    expect_hits(page, server, q="red", offset=24)
    expect(page.get_by_role("link", name="Next")).to_have_count(0)

    cross = page.get_by_role("checkbox", name="cross")
    cross.press("Space")
    expect_hits(page, server, q="red", with_object="cross")
    expect(cross).to_be_focused()
    page.get_by_role("checkbox", name="circle").click()
    expect_hits(page, server, q="red", with_object=["cross", "circle"])
    page.get_by_role("link", name="Clear the filters").click()
    expect_hits(page, server, q="red")


def test_a_hit_leads_to_more_like_it_and_to_a_changed_one(visit, server):
    page = visit(server, "/?q=red circle")
    first = page.locator(".hit").first
    start = first.locator(".file").inner_text()
    first.get_by_role("link", name="More like this").click()
    expect_hits(page, server, like=start)
    page.get_by_role("checkbox", name="blue").click()
    expect_hits(page, server, like=start, with_attribute="blue")

    start = first.locator(".file").inner_text()
    first.get_by_role("button", name="This, but…").click()
    page.keyboard.type("green\n")
    expect_hits(page, server, like=start, q="green")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator(".notice")).to_have_count(0)
    page.get_by_role("button", name="Search without this photo").click()
    expect_hits(page, server, q="green")

    page.go_back()
    page.get_by_role("searchbox").fill("blue cross")
    page.keyboard.press("Enter")
    expect_hits(page, server, q="blue cross")
    expect(page.locator(".example")).to_have_count(0)


def test_a_photo_is_searched_with_and_a_bad_one_is_explained(visit, server, photos):
    page = visit(server)
    picker = page.locator("input[type=file]")
    picker.set_input_files(photos / "green-cross-1.png")
    expect(page.locator(".hit .file").first).to_have_text("green-cross-1.png")
    expect(page.locator(".example")).to_contain_text("Looks like green cross")

    damaged = draw("red", "bar")[:100]
    picker.set_input_files(as_file("cut.png", damaged))
    cause = server.client.post("/v1/recognize", content=damaged).json()["detail"]
    expect(page.get_by_role("alert")).to_contain_text(cause)
    page.get_by_role("searchbox").fill("red bar")
    page.keyboard.press("Enter")
    expect_hits(page, server, q="red bar")


def test_back_and_reload_keep_each_photo_with_its_own_words(visit, server, photos):
    page = visit(server)
    picker, example = page.locator("input[type=file]"), page.locator(".example")
    picker.set_input_files(photos / "green-cross-1.png")
    page.get_by_label("This, but…", exact=True).fill("red ")
    page.keyboard.press("Enter")
    expect(page.locator(".query .chip").first).to_have_text("red")
    page.reload()
    expect(example).to_contain_text("Like green-cross-1.png")
    picker.set_input_files(photos / "blue-circle-0.png")
    expect(example).to_contain_text("Like blue-circle-0.png")
    page.go_back()
    expect(example).to_contain_text("Like green-cross-1.png")
    expect(page.locator(".query .chip").first).to_have_text("red")

    page.goto("/?q=red&photo=of-another-browser")
    expect(page.get_by_text("not in this browser")).to_be_visible()


def test_only_a_whole_query_is_saved_and_a_double_click_removes_one(visit, server):
    def saved():
        answer = server.client.get("/v1/compositions?saved=true").json()
        return {each["label"] for each in answer["compositions"]}

    page = visit(server, "/?q=red bar not small")
    save = page.get_by_role("button", name="Save composition")
    expect(page.locator(".query .badge")).to_be_visible()
    expect(save).to_have_count(0)
    page.goto("/?q=red green circle")
    expect(page.locator(".query .badge")).to_have_text("new")
    expect(page.locator(".query")).to_contain_text("composes it from its words")
    save.click()
    expect(page.get_by_role("button", name="Saved")).to_be_visible()
    assert saved() == {"red green circle"}

    for colour in ("blue", "yellow"):
        body = {"attributes": [colour, "green"], "object": "circle"}
        server.client.post("/v1/compositions", json=body).raise_for_status()
    page.get_by_role("link", name="Composight").click()
    remove = page.get_by_role("button", name=re.compile("Remove the saved"))
    remove.first.dblclick(delay=60)
    expect(remove).to_have_count(2)
    assert len(saved()) == 2
    page.get_by_role("button", name="Undo").click()
    expect(remove).to_have_count(3)
    assert len(saved()) == 3


def test_the_reading_of_a_query_and_its_refusal_are_in_plain_words(visit, built_in):
    page = visit(built_in, "/?q=bohemian hanbag")
    query = page.get_by_label("The query")
    expect(query).to_contain_text("A dashed word is outside the vocabulary")
    expect(query).to_contain_text("Read “hanbag” as “handbag”")
    page.goto("/?q=red or blue shirt")
    expect(query).to_have_text("redshirtorblueshirt")
    page.goto(f"/?q={'red ' * 200}")
    expect(page.get_by_role("alert")).to_contain_text("must have at most 500 characters")
