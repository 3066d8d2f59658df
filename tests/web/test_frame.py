from playwright.sync_api import expect

from tests.servers import Server
from tests.shapes import draw

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}


def test_the_page_has_a_strict_policy_and_serves_only_its_own_files(server):
    page = server.client.get("/")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert (
        server.client.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304
    )
    assert server.client.get("/web/%2e%2e/app.py").status_code == 404


def test_every_view_fits_a_phone(visit, server):
    page = visit(server, "/?q=red circle", **PHONE)
    landmarks = {
        "Recognise": ".dropzone",
        "Gallery": ".card",
        "Label": ".editor",
        "Train": ".models",
        "Search": ".pill",
    }
    expect(page.locator(".hit").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for title, landmark in landmarks.items():
        page.get_by_label("Views").get_by_role("link", name=title).tap()
        expect(page.locator(landmark).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, title


def test_the_theme_follows_the_system_until_it_is_switched(visit, server):
    page = visit(server, color_scheme="dark")
    body = page.locator("body")
    dark = body.evaluate("body => getComputedStyle(body).backgroundColor")
    page.get_by_role("button", name="light and dark").click()
    page.reload()
    expect(body).not_to_have_css("background-color", dark)


def test_a_key_is_asked_for_and_an_outage_is_survived(visit, tiny_model, tmp_path):
    with Server(tmp_path / "data", tiny_model, api_keys="write:editor,read:viewer") as server:
        headers = {"Authorization": "Bearer editor"}
        server.client.put("/v1/images/a.png", content=draw("red", "bar"), headers=headers)
        page = visit(server, "/?view=gallery")
        key = page.get_by_label("API key")
        key.fill("wrong")
        key.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That key is not valid.")

        for secret, deletable in (("viewer", 0), ("editor", 1)):
            key.fill(secret)
            key.press("Enter")
            expect(page.locator(".card img")).to_have_js_property("naturalWidth", 64)
            expect(page.get_by_role("button", name="Delete")).to_have_count(deletable)
            if not deletable:
                page.get_by_role("button", name="Sign out").click()

        server.kill()
        page.get_by_role("link", name="Search").click()
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
        server.start()
        page.get_by_role("button", name="Try again").click()
        expect(page.get_by_role("img", name="a.png")).to_be_visible()
