from playwright.sync_api import expect

from tests.servers import Server, wait_until
from tests.shapes import draw
from tests.web.photos import as_file
from tests.web.steps import PHONE, expect_photo, open_view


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


def test_the_focus_never_hides_under_the_header(visit, server):
    page = visit(server, "/?q=red", viewport={"width": 900, "height": 500})
    page.get_by_role("link", name="Next").focus()
    for _ in range(30):
        page.keyboard.press("Shift+Tab")
        top = page.evaluate("document.activeElement.getBoundingClientRect().top")
        assert top >= 58


def test_the_controls_follow_the_key_and_work_outlasts_an_outage(visit, tiny_model, tmp_path):
    def sign_in(secret):
        page.get_by_label("API key").fill(secret)
        page.keyboard.press("Enter")

    with Server(tmp_path / "data", tiny_model, api_keys="write:editor,read:viewer") as server:
        client = server.client
        client.headers["Authorization"] = "Bearer editor"
        client.put("/v1/images/a.png", content=draw("red", "bar")).raise_for_status()
        page = visit(server, "/?view=gallery")
        sign_in("wrong")
        expect(page.get_by_role("alert")).to_have_text("That key is not valid.")
        sign_in("editor")
        expect(page.get_by_role("button", name="Delete")).to_have_count(1)

        page.context.clear_cookies()
        page.get_by_label("Filter by name").fill("a")
        sign_in("viewer")
        expect(page.get_by_text("Read-only")).to_be_visible()
        expect(page.locator(".card img")).to_have_js_property("naturalWidth", 64)
        expect(page.locator("main").locator(".dropzone, .select, .card .round")).to_have_count(0)
        page.get_by_role("button", name="Sign out").click()
        sign_in("editor")

        open_view(page, "Label")
        expect_photo(page, "a.png")
        server.kill()
        page.keyboard.press("Enter")
        expect(page.locator("#outage")).to_contain_text("not answering")
        expect(page.get_by_label("Unsaved labels")).to_contain_text("1 accepted label")
        open_view(page, "Gallery")
        page.get_by_label("Add photos").set_input_files(as_file("b.png", draw("blue", "bar")))
        open_view(page, "Search")
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
        expect(page.get_by_label("Uploads")).to_contain_text("once the server is back")

        server.start()
        expect(page.get_by_role("img", name="a.png")).to_be_visible()
        expect(page.locator("#outage")).to_be_empty()
        expect(page.get_by_label("Uploads")).to_contain_text("1 photo added")
        expect(page.get_by_label("Unsaved labels")).to_be_hidden()
        wait_until(lambda: client.get("/v1/labels/a.png").is_success)
