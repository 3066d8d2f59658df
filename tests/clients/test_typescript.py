"""The TypeScript client, packed as for npm and used from a project of its own."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.browser import chromium
from tests.needs import ROOT, missing, program
from tests.shapes import draw

CLIENT = ROOT / "clients" / "typescript"
MODULES = CLIENT / "node_modules"
PAGE = """<input type="file"><script type="importmap">{"imports": {
  "composight-client": "/modules/composight-client/dist/index.js",
  "openapi-fetch": "/modules/openapi-fetch/dist/index.mjs"}}</script>"""
IN_THE_PAGE = """async () => {
  const { createClient } = await import("composight-client");
  const image = document.querySelector("input").files[0];
  const { data } = await createClient().POST("/v1/recognize", { body: { image } });
  return data.predictions[0].label;
}"""


def run(name, *arguments, cwd=None, code=0, **variables):
    if not MODULES.is_dir():
        missing("the TypeScript client's packages are not installed; run `make clients`")
    command, env = [program(name), *arguments], os.environ | variables
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert result.returncode == code, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A node_modules with the packed client and its one dependency."""
    folder = tmp_path_factory.mktemp("installed")
    run("npm", "pack", "--offline", "--pack-destination", folder, cwd=CLIENT)
    shutil.unpack_archive(next(folder.glob("*.tgz")), folder, filter="data")
    (folder := folder / "node_modules").mkdir()
    (folder.parent / "package").rename(folder / "composight-client")
    for name in ("openapi-fetch", "@types"):
        (folder / name).symlink_to(MODULES / name)
    return folder


def test_it_is_in_step_with_openapi_yaml():
    assert run("node", CLIENT / "generate.js", "--check") == ""


def test_a_change_to_the_api_fails_that_check(tmp_path):
    copy = tmp_path / "clients" / "typescript"
    shutil.copytree(CLIENT, copy, ignore=shutil.ignore_patterns("node_modules"))
    (copy / "node_modules").symlink_to(MODULES)
    api = (ROOT / "openapi.yaml").read_text()
    (tmp_path / "openapi.yaml").write_text(api.replace("/v1/facets:", "/v1/counts:"))
    assert "out of step" in run("node", copy / "generate.js", "--check", code=1)


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (CLIENT / "package-lock.json").read_text()


def test_its_tests_and_the_examples_compile_and_run_in_node(installed, examples, server, guarded):
    Path("node_modules").symlink_to(installed)
    Path("docs.mts").write_text(examples("docs/guides/clients.md", "ts"))
    Path("readme.mts").write_text(examples("clients/typescript/README.md", "ts"))
    shutil.copy(Path(__file__).with_name("client.test.ts"), "tests.mts")
    options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"]
    run("node", MODULES / "typescript/bin/tsc", *options, *Path().glob("*.mts"))

    printed = ["green circle", "[ 'bags/17.jpg' ]", "bags/17.jpg", "2", "image/jpeg"]
    assert run("node", "docs.mjs", FORCE_COLOR="0").splitlines() == printed
    assert "bags/17.jpg" in run("node", "readme.mjs")
    run("node", "tests.mjs", SERVER=server.url, GUARDED=guarded.url)


def test_it_uploads_a_picked_file_in_a_browser(installed, server):
    def module(route):
        route.fulfill(path=installed / route.request.url.partition("/modules/")[2])

    photo = {"name": "photo.png", "mimeType": "image/png", "buffer": draw("green", "circle")}
    with chromium() as browser:
        page = browser.new_page()
        page.route("**/modules/**", module)
        page.route("**/shop", lambda route: route.fulfill(body=PAGE, content_type="text/html"))
        page.goto(f"{server.url}/shop")
        page.set_input_files("input", photo)
        assert page.evaluate(IN_THE_PAGE) == "green circle"


def test_it_works_behind_a_proxy_with_a_root_path(installed, proxied, tmp_path):
    (tmp_path / "node_modules").symlink_to(installed)
    (tmp_path / "photo.png").write_bytes(draw("green", "circle"))
    (tmp_path / "put.mjs").write_text(
        """import { openAsBlob } from "node:fs";
        import { createClient } from "composight-client";
        const client = createClient({ baseUrl: process.env.SERVER });
        const [params, image] = [{ path: { id: "a//50%.png" } }, await openAsBlob("photo.png")];
        const { data } = await client.PUT("/v1/images/{id}", { params, body: { image } });
        console.log(data.id, (await fetch(new URL(data.url, process.env.SERVER))).status);"""
    )
    assert run("node", "put.mjs", cwd=tmp_path, SERVER=proxied, NO_COLOR="1") == "a//50%.png 200\n"
