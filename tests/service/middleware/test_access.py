import pytest

from composight.errors import ConfigError
from composight_service.middleware.access import is_guarded
from composight_service.openapi import describe_api
from composight_service.settings import Settings
from tests.service.answers import body, problem

KEYS = "write:writer-key, read:reader-key"
WRITER = {"authorization": "Bearer writer-key"}
READER = {"authorization": "Bearer reader-key"}


def operations():
    paths = describe_api()["paths"]
    return [(method.upper(), path.replace("{id}", "a")) for path in paths for method in paths[path]]


def test_only_the_probes_are_open_without_a_key(start):
    client = start(api_keys=KEYS)
    for method, path in operations():
        if path in ("/healthz", "/readyz"):
            assert client.get(path).status_code == 200
        elif is_guarded(path):
            assert "Bearer" in problem(client.request(method, path), 401)
    for wrong in ("Bearer", "Bearer writer", "Basic writer-key", "Bearer é".encode()):
        assert problem(client.get("/v1/model", headers={"authorization": wrong}), 401)


def test_a_read_key_cannot_write(start, photo):
    client = start(api_keys=KEYS)
    reading = ("/v1/recognize", "/v1/search", "/v1/facets", "/v1/embed", "/v1/session")
    for method, path in operations():
        status = client.request(method, path, headers=READER).status_code
        assert (status == 403) == (method != "GET" and not path.startswith(reading)), (method, path)
    body(client.put("/v1/images/a", content=photo, headers=WRITER), 201)


def test_the_cookie_stands_for_its_key_on_the_servers_own_page(start, photo):
    client = start(api_keys=KEYS)
    client.put("/v1/images/a", content=photo, headers=WRITER)
    opened = client.post("/v1/session", headers=READER)
    assert body(opened) == {"access": "read", "keys_required": True}
    cookie = opened.headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=strict" in cookie
    assert "reader-key" not in cookie

    assert client.get("/v1/thumbnails/a").status_code == 200
    assert problem(client.delete("/v1/images/a"), 403)
    assert problem(client.get("/v1/thumbnails/a", headers={"sec-fetch-site": "same-site"}), 403)
    client.delete("/v1/session")
    assert problem(client.get("/v1/thumbnails/a"), 401)


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site"},
        {"host": "other.example"},
        {"host": "127.0.0.1.other.example", "sec-fetch-site": "same-origin"},
    ],
)
def test_a_foreign_page_can_neither_read_nor_write_without_keys(client, photo, headers):
    assert "COMPOSIGHT_" in problem(client.get("/v1/images", headers=headers), 403)
    assert problem(client.post("/v1/images", files={"image": photo}, headers=headers), 403)


def test_the_servers_own_page_is_let_in(server):
    for headers in ({"origin": server.url}, {"host": "localhost:80"}, {"host": "[::1]:80"}):
        assert not body(server.client.get("/v1/session", headers=headers))["keys_required"]


def test_listed_origins_and_hosts_are_let_in(start):
    client = start(cors_origins="https://shop.example/", allowed_hosts="search.example")
    page = {"origin": "https://shop.example", "sec-fetch-site": "cross-site"}
    preflight = client.options(
        "/v1/search", headers=page | {"access-control-request-method": "POST"}
    )
    for answer in (preflight, client.get("/v1/images", headers=page)):
        assert answer.status_code == 200
        assert answer.headers["access-control-allow-origin"] == page["origin"]
    image_tag = {"referer": "https://shop.example/cart", "sec-fetch-site": "cross-site"}
    assert body(client.get("/v1/images", headers=image_tag))
    assert body(client.get("/v1/images", headers={"host": "search.example:8000"}))
    assert problem(client.get("/v1/images", headers={"origin": "https://shop.example.org"}), 403)


def test_another_address_needs_a_key_or_the_flag():
    with pytest.raises(ConfigError, match="--allow-keyless"):
        Settings.read(host="0.0.0.0").check_exposure()
    Settings.read(host="0.0.0.0", api_keys="key").check_exposure()
    Settings.read(host="0.0.0.0", allow_keyless=True).check_exposure()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("API_KEYS", "hidden:read"),
        ("API_KEYS", "read:hidden,write:hidden"),
        ("API_KEYS", "read:"),
        ("API_KEYS", " , "),
        ("REDIS_URL", "hidden"),
        ("CORS_ORIGINS", "shop.example"),
        ("MAX_QUEUE", "0"),
    ],
)
def test_a_bad_setting_is_named_without_its_value(monkeypatch, name, value):
    monkeypatch.setenv(f"COMPOSIGHT_{name}", value)
    with pytest.raises(ConfigError, match=f"COMPOSIGHT_{name}") as caught:
        Settings.read()
    assert "hidden" not in str(caught.value)
