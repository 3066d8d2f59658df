"""Writes the client's models from openapi.yaml. `--check` only compares them."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).resolve().parent
API = HERE.parents[1] / "openapi.yaml"
MODELS = HERE / "composight_client" / "models.py"
HEADER = '"""Generated from openapi.yaml by `make clients`. Do not edit."""'
MODEL_OPTIONS = """
--input-file-type openapi --output-model-type pydantic_v2.BaseModel --target-python-version 3.11
--use-standard-collections --use-union-operator --enum-field-as-literal all --formatters builtin
--use-schema-description --use-field-description --use-single-line-docstring
"""
UNWANTED = re.compile("title|pattern|(min|max|exclusiveM).*")
# Fields that a released server does not send, and what the client then takes them to be.
LATER_FIELDS: dict[tuple[str, str], object] = {
    ("IndexingStatus", "unsupported"): {},
    ("Label", "instances"): [],
    ("LabelTask", "regions"): [],
    ("LabelTask", "single"): True,
}

Schema = dict[str, Any]


def run(module: str, *options: str, text: str = "") -> str:
    command = [sys.executable, "-m", module, *options]
    return subprocess.check_output(command, input=text, encoding="utf-8", cwd=HERE)


def plain(node: Schema) -> Schema:
    """Limits are the server's to enforce, and may change. A field of such a name stays."""
    return {k: v for k, v in node.items() if not UNWANTED.fullmatch(k) or isinstance(v, dict)}


def models() -> str:
    api = json.loads(json.dumps(yaml.safe_load(API.read_bytes())), object_hook=plain)
    for (name, field), default in LATER_FIELDS.items():
        schema = api["components"]["schemas"][name]
        schema["required"] = [each for each in schema["required"] if each != field]
        schema["properties"][field]["default"] = default
    options = ["--custom-file-header", HEADER, *MODEL_OPTIONS.split()]
    return run("datamodel_code_generator", *options, text=json.dumps(api))


def main(check: bool) -> None:
    source = models()
    for step in (["check", "--fix-only", "--quiet"], ["format"]):
        source = run("ruff", *step, "--stdin-filename", str(MODELS), text=source)
    if not check:
        MODELS.write_text(source, encoding="utf-8")
    elif MODELS.read_text(encoding="utf-8") != source:
        sys.exit(f"{MODELS} is out of step with openapi.yaml. Run `make clients`.")


if __name__ == "__main__":
    main(check="--check" in sys.argv)
