"""The Python client as it is shipped: generated, built, typed and documented."""

import shutil
import subprocess
import sys

import pytest

from tests.needs import ROOT

CLIENT = ROOT / "clients" / "python"


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_it_is_in_step_with_openapi_yaml():
    result = python(CLIENT / "generate.py", "--check")
    assert result.returncode == 0, result.stderr


def test_a_change_to_the_api_fails_that_check(tmp_path):
    shutil.copytree(CLIENT, tmp_path / "clients" / "python")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    api = (ROOT / "openapi.yaml").read_text()
    (tmp_path / "openapi.yaml").write_text(api.replace("gallery_size", "image_count"))
    result = python(tmp_path / "clients" / "python" / "generate.py", "--check")
    assert "models.py is out of step" in result.stderr
    assert result.returncode == 1


def test_its_wheel_works_without_the_server_packages(server, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=CLIENT,
        check=True,
    )
    [wheel] = tmp_path.glob("*.whl")
    code = (
        f"import sys; sys.path.insert(0, {str(wheel)!r});"
        "sys.modules.update(dict.fromkeys(['composight', 'numpy', 'PIL', 'yaml']));"
        "import composight_client, importlib.resources;"
        "print((importlib.resources.files(composight_client) / 'py.typed').is_file());"
        f"print(composight_client.Client({server.url!r}).check_health().status)"
    )
    result = python("-I", "-c", code)
    assert result.stdout.split() == ["True", "ok"], result.stderr


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        (
            "docs/guides/clients.md",
            ["green circle", "2026/notes.jpg", "[('bags/18.jpg', 'added')]", "404"],
        ),
        ("clients/python/README.md", ["one.png"]),
    ],
)
def test_the_examples_run(examples, capsys, page, printed):
    exec(examples(page, "python"), {})
    output = capsys.readouterr().out
    assert [text for text in printed if text not in output] == []
