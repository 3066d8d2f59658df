"""What the sdist, the wheel and a Docker build's context hold. Other tests see the checkout."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.needs import ROOT

PACKAGES = [marker.parent for marker in ROOT.glob("*/composight*/py.typed")]
FOLDERS = {package.parent.name for package in PACKAGES}


def build(target, source, out):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", out]
    subprocess.run(command, cwd=source, check=True)
    [built] = out.iterdir()
    return built


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    """Unpacked."""
    folder = tmp_path_factory.mktemp("unpacked")
    archive = build("sdist", ROOT, tmp_path_factory.mktemp("sdist"))
    subprocess.run(["tar", "-xf", archive, "-C", folder], check=True)
    [source] = folder.iterdir()
    return source


def test_the_wheel_holds_every_file_of_the_packages_and_no_other(sdist, tmp_path):
    with zipfile.ZipFile(build("wheel", sdist, tmp_path)) as wheel:
        packed = {Path(name) for name in wheel.namelist() if ".dist-info/" not in name}
    needed = {
        path.relative_to(package.parent)
        for package in PACKAGES
        for path in package.rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert Path("composight_service/web/index.html") in needed
    assert packed == needed


def test_the_sdist_holds_only_source_and_documents(sdist):
    documents = {"PKG-INFO", "README.md", "docs", "openapi.yaml"}
    held = {path.name for path in sdist.iterdir()}
    assert held == FOLDERS | documents | {".gitignore", "pyproject.toml"}


def test_a_docker_build_is_given_every_package():
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    given = {rule[1:] for rule in rules if rule.startswith("!")}
    assert given == FOLDERS | {"README.md", "pyproject.toml"}
