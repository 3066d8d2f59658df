import re

from playwright.sync_api import expect

from tests.shapes import draw
from tests.web.photos import as_file


def expect_hits(page, server, **query):
    """The page shows what the API answers, in its order."""
    answer = server.client.get("/v1/search", params={"top_k": 24, **query}).json()
    assert answer["results"]
    expect(page.locator(".hit .file")).to_have_text([hit["id"] for hit in answer["results"]])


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


def test_pages_and_facets_narrow_the_results(visit, server):
    page = visit(server, "/?q=red")
    page.get_by_role("link", name="Next").click()
    expect_hits(page, server, q="red", offset=24)
    expect(page.get_by_role("link", name="Next")).to_have_count(0)

    facet = page.get_by_label("Filters").get_by_role("link", name="cross")
    facet.press("Enter")
    expect_hits(page, server, q="red", with_object="cross")
    expect(facet).to_be_focused()
    facet.click()
    expect_hits(page, server, q="red")


def test_a_hit_leads_to_more_like_it_and_to_a_changed_one(visit, server):
    page = visit(server, "/?q=red circle")
    first = page.locator(".hit").first
    start = first.locator(".file").inner_text()
    first.get_by_role("link", name="More like this").click()
    expect_hits(page, server, like=start)

    start = first.locator(".file").inner_text()
    first.get_by_role("button", name="This, but…").click()
    page.keyboard.type("green\n")
    expect_hits(page, server, like=start, q="green")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("button", name="Search without this photo").click()
    expect_hits(page, server, q="green")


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


def test_a_query_is_saved_as_a_composition_and_removed(visit, server):
    def saved():
        return server.client.get("/v1/compositions?saved=true").json()["compositions"]

    page = visit(server, "/?q=red green circle")
    expect(page.locator(".query .badge")).to_have_text("new")
    page.get_by_role("button", name="Save composition").click()
    expect(page.get_by_role("button", name="Saved")).to_be_visible()
    assert [each["label"] for each in saved()] == ["red green circle"]

    page.get_by_role("link", name="Composight").click()
    remove = page.get_by_role("button", name=re.compile("Remove the saved"))
    remove.click()
    expect(remove).to_have_count(0)
    assert saved() == []
