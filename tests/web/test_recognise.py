import pytest
from playwright.sync_api import expect

from tests.shapes import COLOURS, OBJECTS, draw
from tests.web.photos import as_file, hand_over
from tests.web.steps import PHONE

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
    removed = page.get_by_label("Removed by the threshold")

    page.get_by_role("slider").fill("1")
    strict = labels(server, unseen, open_world=True, min_feasibility=1)
    expect(page.locator(BEST)).to_have_text(strict)
    expect(removed).to_contain_text("blue bar")
    assert "blue bar" not in strict

    page.get_by_role("slider").fill("-1")
    expect(removed).to_contain_text("None")
    expect(page.get_by_label("Compositions")).to_contain_text("blue bar")


@pytest.mark.parametrize("model", ["server", "short_list"])
def test_on_a_phone_the_slider_lists_every_answer_that_it_removes(visit, request, model):
    server, photo = request.getfixturevalue(model), draw("blue", "bar")
    page = visit(server, "/?view=recognise&world=open", **PHONE)
    page.locator("input[type=file]").set_input_files(as_file("a.png", photo))
    before = labels(server, photo, open_world=True)
    expect(page.locator(BEST)).to_have_text(before)
    expect(page.get_by_text("Feasibility is how plausible")).to_be_visible()

    page.get_by_role("slider").fill("1")
    after = labels(server, photo, open_world=True, min_feasibility=1)
    gone = set(before) - set(after)
    assert gone
    expect(page.locator(BEST)).to_have_text(after)
    assert gone <= set(page.locator(".removed s").all_inner_texts())
    page.get_by_role("slider").evaluate("slider => slider.closest('.panel').scrollIntoView()")
    expect(page.get_by_role("slider")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Compositions")).to_be_in_viewport(ratio=1)


def test_back_and_reload_keep_the_answer_and_a_bad_file_can_be_left(visit, either):
    photo = draw("red", "circle")
    page = visit(either, "/?view=recognise")
    page.locator("input[type=file]").set_input_files(as_file("a.png", photo))
    page.locator(BEST).first.click()
    expect(page.locator(".query")).to_be_visible()
    for step in (page.go_back, page.reload):
        step()
        expect(page.locator(BEST)).to_have_text(labels(either, photo))
        expect(page.get_by_role("img", name="a.png")).to_have_js_property("naturalWidth", 64)

    page.locator("input[type=file]").set_input_files(as_file("notes.txt", b"Text"))
    page.get_by_role("link", name="Start again").click()
    expect(page.get_by_text("Drop or paste a photo")).to_be_visible()


def test_what_lies_outside_the_list_and_the_vocabulary_is_shown(visit, short_list):
    def recognition(photo):
        return short_list.client.post("/v1/recognize", content=photo).json()

    photos = (draw(colour, shape) for colour in COLOURS for shape in OBJECTS)
    photo = next(each for each in photos if recognition(each)["outside"])
    answer = recognition(photo)
    page = visit(short_list, "/?view=recognise")
    page.locator("input[type=file]").set_input_files(as_file("a.png", photo))
    panel = page.get_by_label("Compositions")
    expect(panel).to_contain_text(f"not on the model's list: “{answer['outside']['label']}”")
    expect(panel.locator(".none b")).to_have_text(f"{answer['none']:.0%}")
    expect(page.get_by_text("not calibrated")).to_be_visible()
    page.get_by_role("button", name="Use the open world").click()
    expect(page.locator(BEST).first).to_have_text(answer["outside"]["label"])
