"""Writes the client's models and operations from openapi.yaml. `--check` only compares them.

datamodel-code-generator writes the models. Generators of whole clients write every operation
twice, and know nothing of our pages or of images given as paths, so the operations come from here.
"""

import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml

HERE = Path(__file__).resolve().parent
API = HERE.parents[1] / "openapi.yaml"
HEADER = '"""Generated from openapi.yaml by `make clients`. Do not edit."""'
IMPORTS = """
from collections.abc import Mapping
from typing import Any, Literal

from composight_client import models
from composight_client._calls import Call, Series, nothing, pages, segment
from composight_client._methods import iteration, operation
from composight_client._uploads import ImageSource
"""
MODEL_OPTIONS = """
--input-file-type openapi --output-model-type pydantic_v2.BaseModel --target-python-version 3.11
--use-standard-collections --use-union-operator --enum-field-as-literal all --formatters builtin
--use-schema-description --use-field-description --use-single-line-docstring
"""
UNWANTED = re.compile("title|pattern|(min|max|exclusiveM).*")
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
# A cookie is of use to a browser only.
LEFT_OUT = {"open_session", "close_session"}

Schema = dict[str, Any]


@dataclass(frozen=True)
class Argument:
    name: str
    place: Literal["path", "images", "query", "body"]
    type: str
    default: str | None = None

    def __str__(self) -> str:
        return f"{self.name}: {self.type}" + (f" = {self.default}" if self.default else "")


def name_of(schema: Schema) -> str:
    name: str = schema["$ref"].rpartition("/")[2]
    return name


def annotation(schema: Schema) -> str:
    if "$ref" in schema:
        return f"models.{name_of(schema)}"
    if "anyOf" in schema:
        return " | ".join(map(annotation, schema["anyOf"]))
    if "enum" in schema:
        return f"Literal{schema['enum']}"
    if schema["type"] == "array":
        # Not a Sequence, which a lone string would pass for.
        item = annotation(schema["items"])
        return f"list[{item}] | tuple[{item}, ...]"
    return "Mapping[str, Any]" if schema["type"] == "object" else SCALARS[schema["type"]]


def argument(name: str, place: Any, schema: Schema, required: bool) -> Argument:
    if schema.get("format") == "binary":
        return Argument("image", "images", "ImageSource")
    if schema.get("items", {}).get("format") == "binary":
        return Argument("images", "images", "Mapping[str, ImageSource]")
    kind = annotation(schema)
    if required:
        return Argument(name, place, kind)
    default = schema.get("default")
    if default is None or isinstance(default, list | dict):
        return Argument(name, place, kind.removesuffix(" | None") + " | None", "None")
    return Argument(name, place, kind, repr(default))


def arguments(operation: Schema, schemas: Schema) -> list[Argument]:
    found = [
        argument(each["name"], each["in"], each["schema"], each["required"])
        for each in operation.get("parameters", [])
    ]
    if content := operation.get("requestBody", {}).get("content"):
        body = (content.get("multipart/form-data") or content["application/json"])["schema"]
        body = body["anyOf"][0] if "anyOf" in body else body
        body = schemas[name_of(body)] if "$ref" in body else body
        for name, schema in body["properties"].items():
            found.append(argument(name, "body", schema, name in body.get("required", [])))
    return found


def signature(given: list[Argument]) -> str:
    """An id, an image and the text of a query need no keyword."""
    leading = [each for each in given if each.place in ("path", "images")]
    leading += [each for each in given if each.name == "q"]
    keywords = [each for each in given if each not in leading]
    return ", ".join(map(str, ["self", *leading, *(["*", *keywords] if keywords else [])]))


def answer(operation: Schema) -> tuple[str, str]:
    """The type of the result, and the function that makes it from the body."""
    success = next(each for code, each in operation["responses"].items() if code.startswith("2"))
    content = success.get("content", {})
    if "application/json" in content:
        model = annotation(content["application/json"]["schema"])
        return model, f"{model}.model_validate_json"
    if "text/plain" in content:
        return "str", "bytes.decode"
    return ("bytes", "bytes") if content else ("None", "nothing")


def call(verb: str, path: str, operation: Schema, given: list[Argument]) -> str:
    url = "f" + repr(re.sub(r"{(\w+)}", r"{segment(\1)}", path)) if "{" in path else repr(path)
    parts = [repr(verb.upper()), url, answer(operation)[1]]
    for place in ("query", "body"):
        if names := [each.name for each in given if each.place == place]:
            parts.append(f"{place}={{{', '.join(f'{name!r}: {name}' for name in names)}}}")
    for each in given:
        if each.place == "images":
            parts.append("images=images" if each.name == "images" else "images={'image': image}")
    return f"Call({', '.join(parts)})"


def method(
    decorator: str, name: str, given: list[Argument], kind: str, text: str, body: str
) -> str:
    docstring = "\n    ".join(textwrap.wrap(text, 86))
    definition = f"def {name}({signature(given)}) -> {kind}:"
    return f'@{decorator}\n{definition}\n    """{docstring}"""\n    return {body}\n'


def methods(verb: str, path: str, operation: Schema, schemas: Schema) -> Iterator[str]:
    name, given, kind = (
        operation["operationId"],
        arguments(operation, schemas),
        answer(operation)[0],
    )
    text = operation.get("description") or operation["summary"]
    yield method(
        "operation", name, given, f"Call[{kind}]", text, call(verb, path, operation, given)
    )
    fields = schemas.get(kind.removeprefix("models."), {}).get("properties", {})
    if verb == "get" and {"next", "more"} & set(fields):
        [items] = [field for field, schema in fields.items() if schema.get("type") == "array"]
        [size] = [each.name for each in given if each.name in ("limit", "top_k")]
        given = [each for each in given if each.name not in ("after", "offset", "facets")]
        first = call(verb, path, operation, given).replace(f": {size}", ": page_size")
        given = [each for each in given if each.name != size]
        yield method(
            "iteration",
            f"iter_{re.sub('^(list|get)_', '', name)}",
            [*given, Argument("page_size", "query", "int", "100")],
            f"Series[{annotation(fields[items]['items'])}]",
            f"The `{items}` of every page of `{name}`. Each page is fetched when it is reached.",
            f"pages({first}, {items!r})",
        )


def operations() -> str:
    api = yaml.safe_load(API.read_bytes())
    found = [
        text
        for path, verbs in api["paths"].items()
        for verb, operation in verbs.items()
        if operation["operationId"] not in LEFT_OUT
        for text in methods(verb, path, operation, api["components"]["schemas"])
    ]
    body = textwrap.indent("\n".join(found), "    ")
    return f"{HEADER}\n{IMPORTS}\n\nclass Operations:\n{body}"


def run(module: str, *options: str, text: str = "") -> str:
    command = [sys.executable, "-m", module, *options]
    return subprocess.check_output(command, input=text, encoding="utf-8", cwd=HERE)


def plain(node: Schema) -> Schema:
    """Limits are the server's to enforce, and may change. A field of such a name stays."""
    return {k: v for k, v in node.items() if not UNWANTED.fullmatch(k) or isinstance(v, dict)}


def models() -> str:
    api = json.loads(json.dumps(yaml.safe_load(API.read_bytes())), object_hook=plain)
    options = ["--custom-file-header", HEADER, *MODEL_OPTIONS.split()]
    return run("datamodel_code_generator", *options, text=json.dumps(api))


def main(check: bool) -> None:
    for name, source in (("models.py", models()), ("_operations.py", operations())):
        path = HERE / "composight_client" / name
        for step in (["check", "--fix-only", "--quiet"], ["format"]):
            source = run("ruff", *step, "--stdin-filename", str(path), text=source)
        if not check:
            path.write_text(source, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != source:
            sys.exit(f"{path} is out of step with openapi.yaml. Run `make clients`.")


if __name__ == "__main__":
    main(check="--check" in sys.argv)
