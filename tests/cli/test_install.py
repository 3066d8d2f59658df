"""Start-up, the extras, devices and `doctor`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from composight.vectors.flat_index import index_device
from composight_cli.opening import builtin_folder

no_gpu = pytest.mark.skipif(index_device("auto") == "cuda", reason="this machine has a GPU")


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_start_up_imports_nothing_heavy():
    loaded = python("import sys, composight_cli.main; print(*sys.modules)").stdout.split()
    assert "typer" in loaded
    assert not {"fastapi", "numpy", "pydantic", "sqlalchemy", "torch"} & set(loaded)


def test_blas_is_told_not_to_spin_unless_the_user_says_otherwise(monkeypatch):
    code = "import os, composight_cli.main; print(os.environ['OPENBLAS_THREAD_TIMEOUT'])"
    monkeypatch.delenv("OPENBLAS_THREAD_TIMEOUT", raising=False)
    assert python(code).stdout == "20\n"
    monkeypatch.setenv("OPENBLAS_THREAD_TIMEOUT", "28")
    assert python(code).stdout == "28\n"


@pytest.mark.usefixtures("run")
def test_a_papers_method_without_torch_names_the_extra():
    result = python(
        "import sys; sys.modules['torch'] = None; from composight_cli.main import main;"
        "main(['train', 'labels.csv', '--method', 'graph', '--out', 'model'])"
    )
    assert result.returncode == 1
    assert "composight[train]" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.usefixtures("run")
def test_a_model_is_made_and_evaluated_without_the_train_extra(shapes, tiny_backbone):
    os.environ["COMPOSIGHT_CACHE"] = "cache"
    commands = [
        ["init", "--vocabulary", str(shapes), "--backbone", str(tiny_backbone), "--out", "model"],
        ["evaluate", str(shapes), "--model", "model", "--report", "report.html"],
    ]
    result = python(
        "import sys, contextlib\n"
        "sys.modules.update(dict.fromkeys(['torch', 'transformers', 'timm', 'onnxscript']))\n"
        "from composight_cli.main import main\n"
        f"for command in {commands}:\n"
        "    with contextlib.suppress(SystemExit): main(command)"
    )
    assert Path("report.html").exists(), result.stderr


def test_the_cached_built_in_model_is_used_without_a_model_option(
    run, photos, tiny_model, tmp_path
):
    os.environ["COMPOSIGHT_CACHE"] = str(tmp_path / "cache")
    shutil.copytree(tiny_model, builtin_folder())
    assert run("tag", photos).out == run("tag", photos, "--model", tiny_model).out
    assert run("index", photos).out.startswith("3 added")


@no_gpu
@pytest.mark.parametrize(
    "command", [("serve", "--port", 0), ("tag", "photos"), ("index", "photos")]
)
@pytest.mark.usefixtures("photos")
def test_cuda_is_refused_rather_than_replaced(run, tiny_model, command):
    assert "CUDA" in run(*command, "--model", tiny_model, "--device", "cuda", code=1).err


@no_gpu
def test_doctor_fails_only_for_what_was_asked_for(run, photos, tiny_model, tmp_path):
    def verdicts(*arguments, code):
        lines = run("doctor", *arguments, code=code).out.splitlines()
        return {line[6:].split("  ")[0]: line.split()[0] for line in lines}

    run("index", photos, "--model", tiny_model)
    sound = verdicts(code=0)
    assert (sound["Gallery"], sound["Model"], sound["Index on the GPU"]) == ("ok", "ok", "skip")
    assert verdicts("--device", "cuda", code=1)["Encoder on the GPU"] == "FAIL"
    shutil.copytree(tiny_model, tmp_path / "damaged")
    (tmp_path / "damaged" / "backbone" / "image.onnx").write_bytes(b"damaged")
    assert verdicts("--model", "damaged", code=1)["Model"] == "FAIL"


@pytest.mark.parametrize(
    "pair", [("faiss-cpu", "faiss-gpu"), ("nvidia-cudnn-cu12", "nvidia-cudnn-cu13")]
)
def test_doctor_finds_packages_that_overwrite_each_other(run, pair, tmp_path, monkeypatch):
    for name in pair:
        record = tmp_path / f"{name.replace('-', '_')}-1.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    os.environ["COMPOSIGHT_CACHE"] = str(tmp_path / "cache")
    assert f"{pair[0]} 1 and {pair[1]} 1 overwrite each other" in run("doctor", code=1).out


@pytest.mark.gpu
@pytest.mark.skipif(index_device("auto") != "cuda", reason="there is no CUDA GPU")
def test_doctor_finds_that_the_gpu_agrees_with_the_cpu(run, tiny_model):
    assert "tags the same" in run("doctor", "--model", tiny_model, "--device", "cuda").out
