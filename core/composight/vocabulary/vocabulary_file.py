"""Vocabularies from `vocabulary.yaml`, from the package, and from labels alone."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from composight.errors import InvalidInputError, VocabularyError
from composight.vocabulary.composition import Composition
from composight.vocabulary.grouping import exclusive_groups
from composight.vocabulary.names import AttributeGroup, Pick, Vocabulary, normalise
from composight.vocabulary.nesting import UNGROUPED as UNGROUPED

MAX_VOCABULARY_BYTES = 1_000_000


class _Loader(yaml.BaseLoader):
    """Reads every scalar as text, so that `no`, `on` and `08` are names."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        keys = set()
        for key, _ in node.value:
            if normalise(key.value) in keys:
                raise yaml.YAMLError(
                    f"{key.value!r} is given twice (line {key.start_mark.line + 1}); keep one."
                )
            keys.add(normalise(key.value))
        return mapping


def _name(text: str) -> str:
    if not (name := normalise(text)):
        raise ValueError("a name is empty")
    return name


def _names(value: object) -> object:
    if isinstance(value, str):
        return [name for name in value.split(",") if name.strip()]
    return value


def _groups(value: object) -> object:
    return value if isinstance(value, dict) else {UNGROUPED: value} if value else {}


def _group(value: object) -> object:
    return value if isinstance(value, dict) else {"values": value}


def _compositions(value: object) -> object:
    """`wallet: [red, black + leather]` is short for the wallet alone and with each of those."""
    if not isinstance(value, dict):
        return value
    compositions = []
    for name, listed in value.items():
        entries = _names(listed)
        for each in ["", *(entries if isinstance(entries, list) else [entries])]:
            attributes = each.split(" + ") if each and isinstance(each, str) else each
            compositions.append({"attributes": attributes, "object": name})
    return compositions


def _pick(value: object) -> object:
    return "-".join(normalise(value.replace("_", " ")).split()) if isinstance(value, str) else value


_Name = Annotated[str, AfterValidator(_name)]
_Names = Annotated[tuple[_Name, ...], BeforeValidator(_names)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class _Group(_Section):
    pick: Annotated[Pick, BeforeValidator(_pick)] = "any"
    values: _Names
    applies_to: _Names = ()


class _Composition(_Section):
    attributes: _Names = ()
    object: _Name


class VocabularyFile(_Section):
    """A file as it was written. Beside labels, it need not be a whole vocabulary."""

    attributes: Annotated[
        dict[_Name, Annotated[_Group, BeforeValidator(_group)]], BeforeValidator(_groups)
    ] = {}
    objects: Annotated[dict[_Name, _Names], BeforeValidator(_groups)] = {}
    aliases: dict[_Name, _Name] = {}
    nesting: dict[_Name, _Names] = {}
    compositions: Annotated[tuple[_Composition, ...], BeforeValidator(_compositions)] = ()

    @classmethod
    def read(cls, path: Path) -> "VocabularyFile":
        try:
            if path.stat().st_size > MAX_VOCABULARY_BYTES:
                raise VocabularyError(
                    f"{path} is over the limit of {MAX_VOCABULARY_BYTES:,} bytes."
                )
            with path.open("rb") as file:
                document = yaml.load(file, _Loader) or {}
        except OSError as error:
            raise VocabularyError(f"{path} cannot be read: {error.strerror}.") from error
        except yaml.reader.ReaderError as error:
            raise VocabularyError(f"{path} is not UTF-8 text; save it as UTF-8.") from error
        except (yaml.YAMLError, RecursionError) as error:
            cause = " ".join(str(error).replace(f'in "{path}",', "at").split())
            raise VocabularyError(f"{path} is not valid YAML: {cause}") from error
        if not isinstance(document, dict):
            raise VocabularyError(f"{path} must have the sections `attributes:` and `objects:`.")
        try:
            return cls.model_validate({normalise(k): v for k, v in document.items() if v})
        except ValidationError as error:
            raise VocabularyError(f"{path}: {_explain(error)}") from error

    def attribute_groups(self) -> dict[str, AttributeGroup]:
        return {
            name: AttributeGroup(
                pick=group.pick, values=group.values, applies_to=group.applies_to or None
            )
            for name, group in self.attributes.items()
            if group.values
        }

    def complete(
        self,
        path: Path,
        attribute_groups: dict[str, AttributeGroup],
        object_groups: dict[str, tuple[str, ...]],
    ) -> Vocabulary:
        """These groups with the file's other sections. `path` is for messages."""
        try:
            words = Vocabulary(
                attribute_groups=attribute_groups,
                object_groups=object_groups,
                aliases=self.aliases,
                nesting=self.nesting,
            )
            listed = (words.composition(each.attributes, each.object) for each in self.compositions)
            return words.model_copy(update={"compositions": tuple(dict.fromkeys(listed))})
        except InvalidInputError as error:
            raise VocabularyError(f"{path}: {error}") from error


def _explain(error: ValidationError) -> str:
    # A misspelt key also makes the right one missing, and is the more useful of the two.
    fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place = " > ".join(f"item {p + 1}" if isinstance(p, int) else p for p in fault["loc"])
    inner = {"attributes": _Group.model_fields, "compositions": _Composition.model_fields}
    keys = inner.get(str(fault["loc"][0]), VocabularyFile.model_fields)
    cause = {
        "extra_forbidden": f"unknown key; use {', '.join(keys)}",
        "string_type": "expected one name",
        "tuple_type": "expected a list",
        "dict_type": "expected `key: value` lines",
        "model_type": "expected {attributes: [...], object: ...}",
    }.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    if isinstance(fault["input"], dict) and fault["type"] in ("string_type", "tuple_type"):
        cause += ". Put words that stand for others under `nesting:`"
    return f"{place}: {cause}."


def read_vocabulary(path: str | os.PathLike[str]) -> Vocabulary:
    file = VocabularyFile.read(Path(path))
    return file.complete(Path(path), file.attribute_groups(), file.objects)


@cache
def builtin_vocabulary() -> Vocabulary:
    """Everyday objects and attributes, for the model that needs no labels."""
    return read_vocabulary(Path(__file__).with_name("builtin_vocabulary.yaml"))


def infer_vocabulary(compositions: Iterable[Composition]) -> Vocabulary:
    """The words of these compositions, with the attribute groups that they give evidence of."""
    distinct = set(compositions)
    homes = {
        value: name
        for name, group in builtin_vocabulary().attribute_groups.items()
        for value in group.values
    }
    groups: dict[str, AttributeGroup] = {}
    for number, group in enumerate(exclusive_groups(distinct), 1):
        # People read group names in facets, so a group of mostly colours is called "colour".
        name, votes = Counter(homes.get(value) for value in group.values).most_common(1)[0]
        if name is None or name in groups or 2 * votes <= len(group.values):
            name = f"group {number}"
        groups[name] = group
    loose = {name for each in distinct for name in each.attributes}
    loose -= {name for group in groups.values() for name in group.values}
    if loose:
        groups[UNGROUPED] = AttributeGroup(values=tuple(sorted(loose)))
    objects = tuple(sorted({each.object for each in distinct}))
    return Vocabulary(attribute_groups=groups, object_groups={UNGROUPED: objects})


def dump_vocabulary(vocabulary: Vocabulary) -> str:
    """YAML that `read_vocabulary` reads as the same vocabulary."""
    document = {
        "attributes": {
            name: group.model_dump(mode="json", exclude_none=True)
            for name, group in vocabulary.attribute_groups.items()
        },
        "objects": {name: list(names) for name, names in vocabulary.object_groups.items()},
        "aliases": vocabulary.aliases,
        "nesting": {name: list(names) for name, names in vocabulary.nesting.items()},
        "compositions": [
            {"attributes": list(each.attributes), "object": each.object}
            for each in vocabulary.compositions
        ],
    }
    sections = {name: section for name, section in document.items() if section}
    return yaml.safe_dump(sections, sort_keys=False, allow_unicode=True, default_flow_style=None)
