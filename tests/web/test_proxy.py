"""The page in a browser, behind a real nginx."""

from contextlib import ExitStack
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.browser import chromium
from tests.nginx import Nginx, documented_lines
from tests.servers import Server
from tests.shapes import draw
from tests.web.photos import as_file

# To 127.0.0.1 a browser sends Sec-Fetch-Site even over HTTP. To another name it does not.
HOST = "shop.test"
STRIPPING = "location /photos/ { proxy_pass http://127.0.0.1:8000/; }"


@pytest.fixture(scope="module")
def browser():
    with chromium(f"--host-resolver-rules=MAP {HOST} 127.0.0.1", "--no-proxy-server") as running:
        yield running


@pytest.fixture
def proxied(tiny_model, tmp_path):
    with ExitStack() as stack:

        def proxied(lines, **settings):
            nginx = stack.enter_context(Nginx())
            nginx.url = f"http://{HOST}:{nginx.port}"
            server = Server(tmp_path / "data", tiny_model, **settings)
            server.command += ["--public-url", f"{nginx.url}/photos"]
            nginx.serve(lines, stack.enter_context(server).url)
            return nginx

        yield proxied


def open_gallery(visit, nginx):
    """The page, and the list that gains each URL that fails or is outside the root path."""
    page, faults = visit(nginx, "about:blank"), []

    def on_response(response):
        outside = not response.url.removeprefix("blob:").startswith(f"{nginx.url}/photos")
        if not response.url.startswith("blob:") and (outside or response.status in (403, 404)):
            faults.append(response.url)

    page.on("response", on_response)
    page.goto("/photos?view=gallery")
    return page, faults


def test_the_documented_lines_serve_the_whole_page(visit, proxied):
    nginx = proxied(documented_lines(), api_keys="secret")
    page, faults = open_gallery(visit, nginx)
    page.get_by_label("API key").fill("secret")
    page.keyboard.press("Enter")
    name, large = "50%2F #1? é.png", draw("red", "bar") + bytes(1_500_000)
    page.get_by_label("Add photos").set_input_files(as_file(name, large))
    expect(page.locator(".card img")).to_have_js_property("naturalWidth", 64)
    assert [cookie["path"] for cookie in page.context.cookies()] == ["/photos"]

    page.locator(".card .tile").click()
    expect(page.get_by_role("dialog").locator("img")).to_have_js_property("naturalWidth", 64)
    assert page.locator("a[href^='/']:not([href^='/photos/'])").count() == 0
    page.get_by_role("link", name="More like this").click()
    expect(page.locator(".query img")).to_have_js_property("naturalWidth", 64)

    page.get_by_label("Views").get_by_role("link", name="Label").click()
    expect(page.locator(".summary .chip")).to_have_text(["red", "bar"])
    page.keyboard.press("Enter")
    with page.expect_download() as download:
        page.locator("a[download]").click()
    with ZipFile(download.value.path()) as archive:
        assert name in archive.read("labels.csv").decode()

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()
    page.goto("/photos/docs")
    page.get_by_role("button", name="/healthz").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".request-url pre")).to_have_text(f"{nginx.url}/photos/healthz")
    assert faults == []


def test_the_page_writes_behind_a_bare_proxy_that_strips_the_path(visit, proxied):
    page, faults = open_gallery(visit, proxied(STRIPPING))
    with page.expect_request(lambda request: request.method == "PUT") as sent:
        page.get_by_label("Add photos").set_input_files(as_file("a.png", draw("red", "bar")))
    expect(page.locator(".card img")).to_have_js_property("naturalWidth", 64)
    assert "sec-fetch-site" not in sent.value.all_headers()
    assert faults == []
