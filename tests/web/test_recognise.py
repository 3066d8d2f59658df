from playwright.sync_api import expect

from tests.shapes import draw
from tests.web.photos import as_file, hand_over

BEST = ".predictions a"


def labels(server, image, **query):
    answer = server.client.post("/v1/recognize", params=query, content=image).json()
    return [each["label"] for each in answer["predictions"]]


def test_a_photo_is_picked_dropped_or_pasted(visit, server):
    page = visit(server, "/?view=recognise")
    page.locator("input[type=file]").set_input_files(as_file("a.png", draw("red", "circle")))
    expect(page.locator(BEST)).to_have_text(labels(server, draw("red", "circle")))
    expect(page.get_by_label("Attributes").locator(".name").first).to_have_text("red")

    for event, image in (("drop", draw("green", "bar")), ("paste", draw("blue", "cross"))):
        hand_over(page, event, "b.png", image)
        expect(page.locator(BEST)).to_have_text(labels(server, image))


def test_the_threshold_shows_what_the_mask_removes(visit, server):
    unseen = draw("blue", "bar")
    page = visit(server, "/?view=recognise")
    page.locator("input[type=file]").set_input_files(as_file("a.png", unseen))
    page.get_by_role("switch").check()
    removed = page.get_by_label("Removed by the mask")

    page.get_by_role("slider").fill("1")
    strict = labels(server, unseen, open_world=True, min_feasibility=1)
    expect(page.locator(BEST)).to_have_text(strict)
    expect(removed).to_contain_text("blue bar")
    assert "blue bar" not in strict

    page.get_by_role("slider").fill("-1")
    expect(removed).to_contain_text("None")
    expect(page.get_by_label("Compositions")).to_contain_text("blue bar")
