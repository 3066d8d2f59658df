import pytest
from playwright.sync_api import expect

from tests.browser import chromium
from tests.servers import Server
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
def server(tiny_model, photos, tmp_path_factory):
    """For the tests that leave its gallery as they found it."""
    with Server(tmp_path_factory.mktemp("data"), tiny_model, folder=photos) as running:
        assert running.wait_for_indexing()["state"] == "done"
        yield running


@pytest.fixture
def visit(browser):
    """Opens a page. A script error, a breach of the policy or another host fails the test."""
    contexts, faults = [], []

    def visit(server, path="/", **options):
        # Without a GPU, an animated progress bar takes a core from the work that it waits for.
        options = {"base_url": server.url, "reduced_motion": "reduce"} | options
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()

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
