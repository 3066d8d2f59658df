"""No order of keys, slow answer or second tab loses what someone entered."""

import pytest
from playwright.sync_api import expect

from tests.web.steps import (
    eventually,
    expect_photo,
    expect_words,
    held_back,
    labels,
    open_view,
    set_label,
)

FIRST, SECOND = "blue-bar-0.png", "green-bar-0.png"
REVIEW = "/?view=label&pass=review"


def label_two(server):
    """Returns their object."""
    objects = server.client.get("/v1/vocabulary").json()["objects"]
    thing = "bar" if "bar" in objects else "wallet"
    for id in (FIRST, SECOND):
        set_label(server, id, f"red {thing}")
    return thing


def test_a_correction_is_kept_when_the_user_moves_on(visit, either):
    thing = label_two(either)
    page = visit(either, REVIEW)
    expect_photo(page, FIRST)
    page.keyboard.press("Enter")
    expect_photo(page, SECOND)
    page.keyboard.press("ArrowLeft")
    expect_photo(page, FIRST)
    page.keyboard.type("yellow\n")
    page.keyboard.press("ArrowRight")
    expect_photo(page, SECOND)

    page.get_by_role("radio", name="green", exact=True).click()
    page.keyboard.type("blue\n\n")
    eventually(page, lambda: labels(either), {FIRST: f"yellow {thing}", SECOND: f"blue {thing}"})


def test_words_typed_during_a_slow_save_go_to_the_next_photo(visit, either):
    thing = label_two(either)
    page = visit(either, REVIEW)
    expect_photo(page, FIRST)
    with held_back(page, "PUT", "**/v1/labels/*"):
        page.keyboard.type("yellow\n\n")
        expect_photo(page, SECOND)
        page.keyboard.type("green\n")
        expect_words(page, "green", thing)
    expect(page.locator(".standing")).to_contain_text("1 of 2")
    page.keyboard.press("Enter")
    eventually(page, lambda: labels(either), {FIRST: f"yellow {thing}", SECOND: f"green {thing}"})


def test_a_second_tab_neither_strips_a_word_nor_overwrites_a_correction(visit, either):
    thing = label_two(either)
    page = visit(either, REVIEW)
    expect_photo(page, FIRST)
    page.keyboard.type("yellow\n")
    expect_words(page, "yellow", thing)
    word = {"name": "velcro", "kind": "attribute"}
    assert either.client.post("/v1/vocabulary/words", json=word).json().get("name") == "velcro"
    for id in (FIRST, SECOND):
        set_label(either, id, f"green velcro {thing}")
    theirs = labels(either)

    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text(f"Your label for {FIRST} is not saved")
    expect_words(page, "green", "velcro", thing)
    page.keyboard.press("Enter")
    expect(page.locator(".standing")).to_contain_text("1 of 2")
    assert labels(either) == theirs

    page.get_by_label("Unsaved labels").get_by_role("link", name=FIRST).click()
    expect(page.locator(".editor .notice")).to_contain_text(f"“green velcro {thing}” elsewhere")
    expect_words(page, "yellow", thing)
    page.keyboard.press("Enter")
    eventually(page, lambda: labels(either), theirs | {FIRST: f"yellow {thing}"})


def test_a_word_that_could_not_be_added_holds_the_label_back(visit, server):
    page = visit(server, f"/?view=label&id={FIRST}")
    box = page.get_by_label("Change a word")
    box.fill("a;b")
    with held_back(page, "POST", "**/v1/vocabulary/words"):
        page.get_by_role("option", name="as a new attribute").click()
        page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("';'")
    expect(box).to_have_value("a;b")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("not in the label yet")
    expect_photo(page, FIRST)
    assert labels(server) == {}


@pytest.mark.parametrize("way", ["reload", "another view"])
def test_changes_that_are_not_accepted_outlast_leaving(visit, server, way):
    page = visit(server, f"/?view=label&id={FIRST}")
    page.on("dialog", lambda dialog: dialog.accept())
    expect_photo(page, FIRST)
    page.keyboard.type("yellow small cross\n")
    expect_words(page, "yellow", "small", "cross")
    if way == "reload":
        page.reload()
    else:
        open_view(page, "Train")
        expect(page.get_by_label("Unsaved labels")).to_contain_text(FIRST)
        page.go_back()
    expect_words(page, "yellow", "small", "cross")
    assert labels(server) == {}
