import pytest
from playwright.sync_api import expect

from tests.browser import chromium
from tests.servers import Server
from tests.shapes import COLOURS, VOCABULARY, draw
from tests.web.photos import write_photos

# These limits only keep a broken test from hanging.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright holds this thread's event loop, which other tests need."""
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("photos"))


@pytest.fixture(scope="session")
def _trained(tiny_model, photos, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), tiny_model, folder=photos) as running:
        assert running.wait_for_indexing()["state"] == "done"
        yield running


@pytest.fixture(scope="session")
def _built_in(built, tiny_backbone, tmp_path_factory):
    def make(out):
        from composight_training.pipeline.zero_shot import init_model

        init_model(out, backbone=tiny_backbone)

    with Server(tmp_path_factory.mktemp("data"), built("built-in", make)) as running:
        for colour in COLOURS:
            image = draw(colour, "bar")
            running.client.put(f"/v1/images/{colour}-bar-0.png", content=image).raise_for_status()
        yield running


@pytest.fixture(scope="session")
def short_list(built, tiny_backbone, tmp_path_factory):
    """A model without labels, whose closed world has two of the shapes' compositions."""

    def make(out):
        from composight_training.pipeline.zero_shot import init_model

        words = tmp_path_factory.mktemp("words") / "vocabulary.yaml"
        words.write_text(VOCABULARY + "compositions: {circle: [red], bar: [green]}")
        init_model(out, words, backbone=tiny_backbone)

    with Server(tmp_path_factory.mktemp("data"), built("short-list", make)) as running:
        yield running


@pytest.fixture(scope="session")
def _empty(tiny_model, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), tiny_model) as running:
        yield running


def _without_additions(server):
    yield server
    client = server.client
    for label in client.get("/v1/labels").json()["labels"]:
        client.delete(label["thumbnail_url"].replace("thumbnails", "labels", 1)).raise_for_status()
    words = client.get("/v1/vocabulary").json()
    saved = client.get("/v1/compositions?saved=true").json()["compositions"]
    for path, entries, key in (
        ("compositions", saved, ("attributes", "object")),
        ("vocabulary/aliases", words["added_aliases"], ("alias",)),
        ("vocabulary/words", words["added"], ("name", "kind")),
    ):
        for entry in entries:
            body = {name: entry[name] for name in key}
            client.request("DELETE", f"/v1/{path}", json=body).raise_for_status()


@pytest.fixture
def server(_trained):
    """A trained model and 36 photos. Labels and words that a test adds are removed after it."""
    yield from _without_additions(_trained)


@pytest.fixture
def built_in(_built_in):
    """The built-in model, made on the tiny backbone, so that its guesses are arbitrary."""
    yield from _without_additions(_built_in)


@pytest.fixture(params=["server", "built_in"], ids=["trained", "built-in"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def empty(_empty):
    yield from _without_additions(_empty)
    for image in _empty.client.get("/v1/images").json()["images"]:
        _empty.client.delete(image["url"].replace("files", "images", 1)).raise_for_status()


@pytest.fixture
def visit(browser):
    """Opens a page. A script error, a breach of the policy or another host fails the test."""
    contexts, faults = [], []

    def visit(server, path="/", **options):
        # Without a GPU, an animated progress bar takes a core from the work that it waits for.
        options = {"base_url": server.url, "reduced_motion": "reduce"} | options
        contexts.append(context := browser.new_context(**options))
        page = context.new_page()

        def on_console(message):
            if message.type == "error" and not message.text.startswith("Failed to load resource"):
                faults.append(message.text)

        def on_request(request):
            if not request.url.removeprefix("blob:").startswith(server.url):
                faults.append(request.url)

        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", on_console)
        page.on("request", on_request)
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
