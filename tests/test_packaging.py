"""What the sdist, the wheel and a Docker build's context hold. Other tests see the checkout."""

import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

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


def extra(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return [Requirement(line) for line in project["optional-dependencies"][name]]


def test_no_extra_that_goes_with_gpu_brings_a_cpu_build():
    waiting = [each for name in ("dev", "heic", "scale", "train") for each in extra(name)]
    brought = set()
    while waiting:
        name = canonicalize_name(waiting.pop().name)
        if name not in brought:
            brought.add(name)
            for installed in metadata.distributions(name=name):
                needs = map(Requirement, installed.requires or ())
                waiting += [r for r in needs if not r.marker or r.marker.evaluate({"extra": ""})]
    assert "grpcio" in brought
    assert not brought & {"faiss-cpu", "onnxruntime"}


def test_the_gpu_extra_has_cuda_kernels_for_opset_21():
    [runtime] = [each for each in extra("gpu") if each.name == "onnxruntime-gpu"]
    assert list(runtime.specifier.filter(["1.23.2", "1.24.1"])) == ["1.24.1"]


def test_compose_gives_milvuss_etcd_compaction_and_a_quota():
    compose = yaml.safe_load((ROOT / "compose.yaml").read_text())
    milvus = compose["services"]["milvus"]
    mounted = {each["target"]: compose["configs"][each["source"]] for each in milvus["configs"]}
    etcd = yaml.safe_load(mounted[milvus["environment"]["ETCD_CONFIG_PATH"]]["content"])
    assert etcd["auto-compaction-mode"] == "revision"
    assert etcd["auto-compaction-retention"].isdigit()  # etcd wants a string here.
    assert etcd["quota-backend-bytes"] > 2 << 30
