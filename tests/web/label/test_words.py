"""Typing a label as one types a search, and looking after the words that were added."""

from playwright.sync_api import expect

from tests.web.steps import eventually, expect_photo, expect_words, labels, set_label

PHOTO = "red-bar-0.png"


def test_phrases_plurals_and_loose_spellings_are_the_known_words(visit, built_in):
    set_label(built_in, PHOTO, "red dress")
    page = visit(built_in, f"/?view=label&id={PHOTO}")
    expect_photo(page, PHOTO)
    for typed, words in (
        ("wom", ["red", "women's", "dress"]),
        ("red", ["red", "women's", "dress"]),
        ("tshirt", ["red", "women's", "t-shirt"]),
        ("mens", ["red", "men's", "t-shirt"]),
        ("not red", ["men's", "t-shirt"]),
    ):
        page.keyboard.type(f"{typed}\n")
        expect_words(page, *words)
    page.get_by_role("button", name="Remove men's").click()
    page.keyboard.type("Black leather wallets\n")
    expect_words(page, "black", "leather", "wallet")

    page.keyboard.type("footwear")
    expect(page.get_by_role("option").first).to_contain_text("a kind of footwear")
    expect(page.get_by_role("option", name="as a new")).to_have_count(0)
    assert built_in.client.get("/v1/vocabulary").json()["added"] == []


def test_an_added_word_is_seen_removed_restored_and_merged(visit, server):
    def added():
        words = server.client.get("/v1/vocabulary").json()
        return [each["name"] for each in words["added"]], words["added_aliases"]

    page = visit(server, f"/?view=label&id={PHOTO}")
    page.get_by_label("Change a word").fill("teeny crimson bars")
    page.get_by_role("option", name="add “teeny” as a new attribute").click()
    page.keyboard.press("Enter")
    eventually(page, lambda: labels(server), {PHOTO: "red teeny bar"})

    page.get_by_role("link", name="Words").click()
    page.get_by_role("button", name="Remove teeny").dblclick()
    expect(page.get_by_label("Added words")).to_contain_text("None yet")
    assert added() == ([], [])
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Same as").click()
    page.keyboard.type("small\n")
    expect(page.get_by_label("Other names")).to_contain_text("teeny means small")
    assert added() == ([], [{"alias": "teeny", "name": "small"}])
    page.goto(f"/?view=label&id={PHOTO}")
    expect_words(page, "red", "small", "bar")


def test_usual_attributes_are_offered_and_never_pass_for_the_guess(visit, server, photos):
    crosses = sorted(path.name for path in photos.glob("*cross*"))
    for id in crosses[:5]:
        set_label(server, id, "blue small cross")
    page = visit(server, "/?view=label&id=yellow-cross-0.png")
    offer = page.locator(".offers").get_by_role("button")
    expect(offer).to_have_text(["small"])
    expect_words(page, "yellow", "cross")
    offer.click()
    expect_words(page, "yellow", "small", "cross")
    expect(page.locator(".editor .caption").first).to_have_text("The model's guess · changed")


def test_a_default_needs_five_labels_and_is_marked(visit, built_in):
    client, photo = built_in.client, "/v1/labels/green-bar-0.png"
    set_label(built_in, PHOTO, "red wallet")
    page = visit(built_in, "about:blank")
    page.on("dialog", lambda dialog: dialog.accept())
    for evidence, words in ((4, ["red", "banana"]), (5, ["red", "ripeusual", "banana"])):
        bananas = [
            {"attributes": ["ripe"], "object": "banana", "box": [0, 0, 1, (place + 1) / 10]}
            for place in range(evidence)
        ]
        client.put(photo, json={"instances": bananas}).raise_for_status()
        page.goto(f"/?view=label&id={PHOTO}")
        expect_words(page, "red", "wallet")
        page.keyboard.type("banana\nred\n")
        expect(page.get_by_label("Change a word")).to_have_value("")
        expect_words(page, *words)
        page.get_by_role("button", name="Undo changes").click()
        expect_words(page, "red", "wallet")
