"""What several of the page's tests do and look for."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.servers import wait_until

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}


def open_view(page, title):
    page.get_by_label("Views").get_by_role("link", name=title).click()


def expect_photo(page, id):
    expect(page.locator(".stage + .file")).to_have_text(id)


def expect_words(page, *words):
    expect(page.locator(".summary .chip")).to_have_text(list(words))


def expect_hits(page, server, **query):
    """The page shows what the API answers, in its order."""
    answer = server.client.get("/v1/search", params={"top_k": 24, **query}).json()
    assert answer["results"]
    expect(page.locator(".hit .file")).to_have_text([hit["id"] for hit in answer["results"]])


def labels(server):
    return {each["id"]: each["label"] for each in server.client.get("/v1/labels").json()["labels"]}


def set_label(server, id, words, **more):
    *attributes, object = words.split()
    body = {"attributes": attributes, "object": object, **more}
    answer = server.client.put(f"/v1/labels/{id}", json=body)
    assert answer.is_success, answer.text


def eventually(page, read, wanted):
    """The page writes in the background, and its routes are served only while it is waited on."""
    try:
        wait_until(lambda: page.wait_for_timeout(1) or read() == wanted, seconds=30)
    finally:
        assert read() == wanted


@contextmanager
def held_back(page, method, pattern):
    """Such requests get to the server only after the block."""
    held = []
    page.route(pattern, lambda route: (held.append if holds(route) else go_on)(route))

    def holds(route):
        return waiting and route.request.method == method

    def go_on(route):
        route.continue_()

    waiting = True
    yield held
    waiting = False
    for route in held:
        go_on(route)
