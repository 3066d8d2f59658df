"""The Python client's methods against openapi.yaml, with a mock in the server's place."""

import asyncio
import email.policy
import inspect
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, get_args

import httpx
import pytest
import yaml
from pydantic import TypeAdapter

from composight_client import AsyncClient, Client, models
from tests.needs import ROOT

API = yaml.safe_load((ROOT / "openapi.yaml").read_bytes())
# A cookie is of use to a browser only.
LEFT_OUT = {"open_session", "close_session"}
OPERATIONS = {
    operation["operationId"]: {"verb": verb.upper(), "path": path, **operation}
    for path, verbs in API["paths"].items()
    for verb, operation in verbs.items()
    if operation["operationId"] not in LEFT_OUT
}
ITERATORS = {
    "iter_search": "search",
    "iter_search_structured": "search_structured",
    "iter_images": "list_images",
    "iter_labels": "list_labels",
    "iter_feasibility": "get_feasibility",
}
POSITIONAL = ("id", "image", "images", "q")

both_clients = pytest.mark.parametrize("client_type", [Client, AsyncClient])


@dataclass(frozen=True)
class Field:
    """Something that a request carries. `value` is a sample, and never the default."""

    name: str
    place: str
    required: bool
    default: Any
    value: Any


def model_name(schema):
    return schema["$ref"].rpartition("/")[2]


def resolved(schema):
    schema = schema.get("anyOf", [schema])[0]
    return API["components"]["schemas"][model_name(schema)] if "$ref" in schema else schema


def sample(schema, name):
    default, schema = schema.get("default"), resolved(schema)
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[-1]
    if "properties" in schema:
        return {field: sample(own, field) for field, own in schema["properties"].items()}
    if schema.get("type") == "array":
        return [sample(schema["items"], name)]
    if schema.get("type") == "object":
        values = schema.get("additionalProperties")
        return {name: sample(values, name) if isinstance(values, dict) else 1}
    if "format" in schema:
        return {"binary": b"pixels", "date-time": "2020-01-02T03:04:05Z"}[schema["format"]]
    return {"boolean": not default, "integer": 7, "number": 0.25}.get(schema.get("type"), name)


def fields_of(operation):
    found = [
        (each["name"].replace("-", "_"), each["in"], each["required"], each["schema"])
        for each in operation.get("parameters", [])
    ]
    content = operation.get("requestBody", {}).get("content", {})
    if place := next((t for t in ("multipart/form-data", "application/json") if t in content), ""):
        body = resolved(content[place]["schema"])
        required = body.get("required", [])
        found += [(name, place, name in required, own) for name, own in body["properties"].items()]
    for name, place, required, schema in found:
        value, default = sample(schema, name), schema.get("default")
        if value == [b"pixels"]:
            name, value = "images", {"one.png": b"one", "two.png": b"two"}
        elif (name, place) == ("box", "query"):
            value = [0.25, 0.5]
        elif (name, place) == ("filter", "query"):
            value = {"metadata": {"sale": None}}
        # An empty list or mapping is left to the server.
        yield Field(name, place, required, None if default in ([], {}) else default, value)


def answer_of(operation):
    """The type that the method returns, a response, and what the method makes of it."""
    status, success = next(each for each in operation["responses"].items() if each[0][0] == "2")
    content, status = success.get("content", {}), int(status)
    if "application/json" in content:
        schema = content["application/json"]["schema"]
        model, body = getattr(models, model_name(schema)), sample(schema, "answer")
        body |= {end: None if end == "next" else False for end in ("next", "more") if end in body}
        return model, httpx.Response(status, json=body), model.model_validate(body)
    if "text/plain" in content:
        return str, httpx.Response(status, text="é"), "é"
    if content:
        return bytes, httpx.Response(status, content=b"\xff"), b"\xff"
    return None, httpx.Response(status), None


def exchange(client_type, name, arguments, response):
    """The one request that a method sends, and its result. That of an iterator is a list."""
    requests = []
    transport = httpx.MockTransport(lambda request: requests.append(request) or response)
    client = client_type(transport=transport, trust_env=False)
    result = getattr(client, name)(**arguments)

    async def finish():
        return [item async for item in result] if name in ITERATORS else await result

    if client_type is AsyncClient:
        result = asyncio.run(finish())
    elif name in ITERATORS:
        result = list(result)
    [request] = requests
    return request, result


def carried(request):
    """The values in a request's query and body, by place and name."""
    query = request.url.params
    found = {("query", name): query.get_list(name) for name in query}
    if condition := request.headers.get("if-none-match"):
        found["header", "if_none_match"] = condition
    header = request.headers.get("content-type", "")
    place = header.partition(";")[0]
    if place == "application/json":
        found |= {(place, name): value for name, value in json.loads(request.content).items()}
    elif place:
        form = f"Content-Type: {header}\r\n\r\n".encode() + request.content
        for part in email.message_from_bytes(form, policy=email.policy.HTTP).iter_parts():
            name, data = part.get_param("name", header="content-disposition"), part.get_payload()
            if file := part.get_filename():
                found.setdefault((place, name), {})[file] = data.encode()
            else:
                found[place, name] = json.loads(data)
    return found


def as_carried(field, value):
    if field.place == "query":
        value = ",".join(map(str, value)) if field.name == "box" else value
        value = json.dumps(value, separators=(",", ":")) if field.name == "filter" else value
        return field.name, httpx.QueryParams({field.name: value}).get_list(field.name)
    if field.name in ("image", "images"):
        return "image", value if field.name == "images" else {"image": value}
    return field.name, value


def check_signature(method, fields):
    _, *parameters = inspect.signature(method).parameters.values()
    assert {each.name: each.default for each in parameters} == {
        each.name: inspect.Parameter.empty if each.required else each.default
        for each in fields.values()
    }
    positional = [each.name for each in parameters if each.kind != each.KEYWORD_ONLY]
    assert positional == [name for name in POSITIONAL if name in fields]
    for each in parameters:
        if each.name not in ("image", "images"):
            value, adapter = fields[each.name].value, TypeAdapter(each.annotation)
            typed = adapter.validate_json(json.dumps(value), strict=True)
            assert adapter.dump_python(typed) == value


def check_requests(client_type, name, operation, fields, response, expected):
    """Gives the optional arguments one at a time, so that two which are swapped show."""
    required = {key: each.value for key, each in fields.items() if each.required}
    for more in ({}, *({key: each.value} for key, each in fields.items() if not each.required)):
        arguments = required | more
        request, result = exchange(client_type, name, arguments, response)
        wanted = {}
        for key, each in fields.items():
            if each.place != "path" and (value := arguments.get(key, each.default)) is not None:
                sent_as, value = as_carried(each, value)
                wanted[each.place, sent_as] = value
        assert request.method == operation["verb"]
        assert request.url.path == operation["path"].format(**arguments)
        assert carried(request) == wanted
        assert (type(result), result) == (type(expected), expected)


def check_method(client_type, name, operation):
    method, fields = getattr(client_type, name), {f.name: f for f in fields_of(operation)}
    returned, response, expected = answer_of(operation)
    check_signature(method, fields)
    assert inspect.signature(method).return_annotation is returned
    check_requests(client_type, name, operation, fields, response, expected)


@both_clients
def test_each_operation_has_a_method_and_each_method_an_operation(client_type):
    others = {"watch_job", "upload_folder", "close" if client_type is Client else "aclose"}
    public = {name for name in dir(client_type) if not name.startswith("_")}
    assert public == {*OPERATIONS, *ITERATORS, *others}


@both_clients
@pytest.mark.parametrize("name", OPERATIONS)
def test_a_method_takes_sends_and_returns_what_its_operation_says(client_type, name):
    check_method(client_type, name, OPERATIONS[name])


@both_clients
@pytest.mark.parametrize("name", ITERATORS)
def test_an_iterator_asks_as_its_operation_does_and_yields_the_items(client_type, name):
    operation = OPERATIONS[ITERATORS[name]]
    fields = {}
    for each in fields_of(operation):
        if each.name in ("limit", "top_k"):
            fields["page_size"] = replace(each, default=100)
        elif each.name not in ("after", "offset", "facets", "facet_by"):
            fields[each.name] = each
    _, response, page = answer_of(operation)
    [items] = [value for key, value in page if isinstance(value, list) and key != "warnings"]
    method = getattr(client_type, name)
    check_signature(method, {key: replace(each, name=key) for key, each in fields.items()})
    returned = inspect.signature(method).return_annotation
    assert (returned.__origin__, get_args(returned)) == (Iterator, (type(items[0]),))
    check_requests(client_type, name, operation, fields, response, items)


@pytest.mark.parametrize(
    "drift",
    [
        lambda call: {"method": "POST"},
        lambda call: {"path": call.path.replace("labels", "images")},
        lambda call: {"answer": bytes},
        lambda call: {"query": call.body, "body": None},
        lambda call: {"body": call.body | {"attributes": None}},
        lambda call: {"body": call.body | {"reviewed": not call.body["confirmed"]}},
        lambda call: {"body": call.body | {"note": "unasked"}},
    ],
    ids=["verb", "path", "answer", "place", "lost field", "wrong value", "extra field"],
)
def test_a_method_that_has_drifted_breaks_the_contract(drift):
    class Drifted(Client):
        def _send(self, call):
            return super()._send(replace(call, **drift(call)))

    with pytest.raises(AssertionError):
        check_method(Drifted, "set_label", OPERATIONS["set_label"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"name": "offset"', '"name": "skip"'),
        ('"default": 20', '"default": 50'),
        ("schemas/LabelQueue", "schemas/LabelPage"),
    ],
)
def test_an_operation_that_has_changed_breaks_the_contract(old, new):
    changed = json.loads(json.dumps(OPERATIONS["get_label_queue"]).replace(old, new))
    with pytest.raises(AssertionError):
        check_method(Client, "get_label_queue", changed)


@both_clients
def test_a_server_that_does_not_count_unsupported_pictures_is_understood(client_type):
    status = answer_of(OPERATIONS["get_model"])[1].json()
    del status["indexing"]["unsupported"]
    _, result = exchange(client_type, "get_model", {}, httpx.Response(200, json=status))
    assert result.indexing.unsupported == {}
