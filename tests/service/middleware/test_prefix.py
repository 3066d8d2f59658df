"""The root path and the public URL. tests/web and tests/clients see them through nginx."""

import re

import pytest

from composight.errors import ConfigError
from composight_service.schemas.training import Comparison
from composight_service.settings import Settings
from tests.service.answers import body, problem
from tests.service.wire import ask, status


def test_urls_in_answers_have_the_root_path_whether_or_not_it_was_stripped(start, photo):
    client = start(root_path="shop/photos/")
    for root in ("/shop/photos", ""):
        answers = [
            client.put(f"{root}/v1/images/a b", content=photo),
            client.post(f"{root}/v1/images", files={"image": ("c", photo)}),
            client.put(f"{root}/v1/labels/a b", json={"object": "bar"}),
            *(
                client.get(f"{root}/v1/{path}")
                for path in ("search?q=red", "images", "label-queue")
            ),
            client.get(f"{root}/"),
            client.get(f"{root}/docs"),
        ]
        for answer in answers:
            urls = re.findall(r"""(?:url":"|url: '|href="|src=")(/[^"']*)""", answer.text)
            assert urls, answer.url
            assert all(
                url.startswith("/shop/photos/") and client.get(url).is_success for url in urls
            )
        job = client.post(f"{root}/v1/jobs", files={"image": ("c", photo)})
        assert job.headers["location"] == f"/shop/photos/v1/jobs/{job.json()['id']}"
        assert body(client.get(f"{root}/openapi.json"))["servers"] == [{"url": "/shop/photos"}]
    assert client.get("/shop/photos").text == client.get("/").text


def test_a_stored_comparison_follows_the_root_path(start, tmp_path):
    accuracy = {"model": "m", "compositions": 1, "objects": 1, "attributes": 1}
    one = {"id": "a", "thumbnail_url": "/v1/thumbnails/a", "label": "", "current": "", "new": ""}
    stored = Comparison(
        trained_on=1, held_out=1, current=accuracy, new=accuracy, differences=[one], notes=[]
    )
    client = start(root_path="/photos")
    (tmp_path / "data/training").mkdir(exist_ok=True)
    (tmp_path / "data/training/comparison.json").write_text(stored.model_dump_json())
    [difference] = body(client.get("/v1/training"))["comparison"]["differences"]
    assert difference["thumbnail_url"] == "/photos/v1/thumbnails/a"


def test_no_spelling_of_a_path_gets_past_the_key_check(start):
    client = start(root_path="/photos", api_keys="read:reader")
    roots = ("", "/photos", "/photos/photos", "/photos/", "//photos", "/%70hotos", "/photos/web/..")
    for root in roots:
        for path in ("/v1/images", "%2Fv1/images", "v1/images", "/metrics", "/metrics%0A"):
            with ask(client, f"GET {root}{path}") as connection:
                assert status(connection) in (400, 401, 404), root + path
    client.headers["authorization"] = "Bearer reader"
    assert body(client.post("/photos/v1/search", json={"q": "red"}))
    assert problem(client.delete("/photos/v1/images/a"), 403)
    assert "1 MB" in problem(client.post("/photos/v1/search", content=bytes(1_000_001)), 413)


def test_the_cookie_is_for_the_root_path_and_outranks_another_servers(start):
    client = start(public_url="https://shop.example/photos", api_keys="secret")
    opened = client.post("/v1/session", headers={"authorization": "Bearer secret"})
    cookie, *attributes = opened.headers["set-cookie"].split("; ")
    assert {"Path=/photos", "Secure"} <= set(attributes)
    both = {"cookie": f"{cookie}; composight_session=0123"}
    assert "Path=/photos;" in client.delete("/v1/session", headers=both).headers["set-cookie"]


def test_the_public_origin_is_the_pages_own_and_no_other_is(start, client, photo):
    page = {"origin": "http://shop.example"}
    refusal = problem(client.put("/v1/images/a", content=photo, headers=page), 403)
    assert "COMPOSIGHT_PUBLIC_URL" in refusal

    proxied = start(public_url="http://Shop.example:80/photos/")
    body(proxied.put("/photos/v1/images/a", content=photo, headers=page), 201)
    body(proxied.get("/v1/images", headers={"host": "shop.example"}))
    for foreign in (
        {"origin": "https://shop.example"},
        {"origin": "http://shop.example:81"},
        {"origin": "http://shop.example.org"},
        {"origin": "null"},
        {"origin": "http://other.example", "x-forwarded-host": "other.example"},
        page | {"sec-fetch-site": "cross-site"},
    ):
        assert problem(proxied.delete("/photos/v1/images/a", headers=foreign), 403)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *(
            ("ROOT_PATH", {"root_path": each})
            for each in ('/a"b', "/a/../b", "/a//b", "/v1", "/web")
        ),
        ("ROOT_PATH", {"root_path": "/a", "public_url": "http://shop.example/b"}),
        ("PUBLIC_URL", {"public_url": "shop.example/photos"}),
        ("PUBLIC_URL", {"public_url": "http://shop.example/?view=gallery"}),
        ("PUBLIC_URL", {"public_url": "http://shop.example/docs"}),
    ],
)
def test_an_address_that_cannot_work_is_refused(name, settings):
    with pytest.raises(ConfigError, match=f"COMPOSIGHT_{name}"):
        Settings.read(**settings)
