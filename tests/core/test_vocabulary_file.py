import random
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from composight.errors import VocabularyError
from composight.files.spreadsheet import plain_cell, safe_cell
from composight.vocabulary.composition import Composition
from composight.vocabulary.vocabulary_file import (
    builtin_vocabulary,
    dump_vocabulary,
    infer_vocabulary,
    read_vocabulary,
)

CLEAN = """\
attributes:
  colour: {pick: at-most-one, values: [red, navy blue], applies_to: [bags]}
objects:
  bags: [wallet, tote]
aliases: {navy: navy blue}
compositions:
  - {attributes: [navy], object: wallet}
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "vocabulary.yaml").write_bytes(text.encode(encoding))
        return read_vocabulary(tmp_path / "vocabulary.yaml")

    return read


def test_every_section_is_read(read):
    vocabulary = read(CLEAN)
    colour = vocabulary.attribute_groups["colour"]
    assert (colour.pick, colour.applies_to) == ("at-most-one", ("bags",))
    assert vocabulary.attributes == ("red", "navy blue")
    assert vocabulary.objects == ("wallet", "tote")
    assert vocabulary.compositions == (Composition(("navy blue",), "wallet"),)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace("wallet", "Wallet").replace("objects", "Objects"), "utf-8"),
        (CLEAN.replace("at-most-one", "At most one").replace("[bags]", "bags"), "utf-8"),
        (CLEAN.replace("[wallet, tote]", "wallet, tote"), "utf-8"),
    ],
)
def test_a_file_as_people_write_it_reads_like_a_clean_one(read, text, encoding):
    assert read(text, encoding) == read(CLEAN)


def test_plain_lists_hold_names_that_yaml_would_take_for_other_things(read):
    vocabulary = read("attributes: [no, on, 08, 1.50]\nobjects: [null, 2024-01-01]\naliases:\n")
    assert vocabulary.attributes == ("no", "on", "08", "1.50")
    assert vocabulary.objects == ("null", "2024-01-01")
    assert read(dump_vocabulary(vocabulary)) == vocabulary


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no objects"),
        ("- wallet", "must have the sections"),
        ("objects:\n  a: [x]\n  A: [y]", r"'A' is given twice \(line 3\)"),
        ("objects: [x", "not valid YAML.*line 1"),
        ("objects: [x, X]", "'x' is listed twice"),
        ("objects: [x, '']", "item 2: a name is empty"),
        ("objects: [{x: y}]", "expected one name"),
        ("object: [x]", "object: unknown key; use attributes, objects"),
        (CLEAN.replace("values", "value"), "colour > value: unknown key; use pick, values"),
        (CLEAN.replace("at-most-one", "two"), "colour > pick"),
        (CLEAN.replace("[bags]", "[shoes]"), "'shoes', which is not an object group"),
        (CLEAN.replace("[navy]", "[rde]"), "'rde' is not a known attribute.*red"),
        pytest.param("[" * 600, "not valid YAML", id="deep"),
        pytest.param("#" * 1_000_001, "over the limit", id="large"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(read, text, cause):
    with pytest.raises(VocabularyError, match=f"vocabulary.yaml.*{cause}"):
        read(text)


def test_an_unreadable_file_is_refused(read, tmp_path):
    with pytest.raises(VocabularyError, match="cannot be read"):
        read_vocabulary(tmp_path / "absent.yaml")
    with pytest.raises(VocabularyError, match="save it as UTF-8"):
        read("objects: [café]", "cp1252")


def test_a_dump_reads_back(read):
    for vocabulary in (read(CLEAN), builtin_vocabulary()):
        assert read(dump_vocabulary(vocabulary)) == vocabulary


def test_the_builtin_vocabulary_rules_out_the_absurd():
    words = builtin_vocabulary()
    table = words.applicable()

    def applies(pair):
        attribute, object = pair.split()
        return table[words.attribute_ids[attribute], words.object_ids[object]]

    assert all(map(applies, ["spoiled banana", "leather wallet", "wooden chair", "rusty car"]))
    assert not any(map(applies, ["ripe dog", "leather banana", "sleeping car", "sliced shirt"]))
    assert not set(words.aliases) & {*words.attributes, *words.objects}


def groups(compositions):
    found = infer_vocabulary(compositions).attribute_groups
    return {name: (group.pick, set(group.values)) for name, group in found.items()}


def test_single_attributes_make_one_group():
    pairs = [Composition(("wet",), "dog"), Composition(("ancient",), "town")]
    assert groups(pairs) == {"group 1": ("one", {"wet", "ancient"})}
    assert groups([*pairs, Composition((), "dog")])["group 1"][0] == "at-most-one"
    assert groups([Composition((), "dog")]) == {}


def test_attributes_that_miss_each_other_by_chance_are_not_grouped():
    colours = {"red", "blue", "green", "black"}
    labels = [
        Composition((colour, *audience), object)
        for colour, audience, object in product(colours, [(), ("his",), ("hers",)], "abcdef")
    ]
    labels += [Composition(("red", "shiny"), "a"), Composition(("blue", "hooded"), "b")]
    assert groups(labels) == {
        "colour": ("one", colours),
        "group 2": ("at-most-one", {"his", "hers"}),
        "other": ("any", {"shiny", "hooded"}),
    }


def test_many_independent_attributes_are_not_grouped():
    rng, names = random.Random(0), [f"a{i}" for i in range(200)]
    labels = [Composition(tuple(rng.sample(names, 2)), f"o{i % 50}") for i in range(3000)]
    assert groups(labels) == {"other": ("any", set(names))}


@pytest.mark.parametrize("seed", range(20))
def test_inferred_groups_allow_every_label_in_any_order(seed):
    rng = random.Random(seed)
    labels = [
        Composition(tuple(rng.sample("abcdefghijkl", rng.randint(0, 3))), rng.choice("xyz"))
        for _ in range(rng.randint(1, 60))
    ]
    allowed = {"one": {1}, "at-most-one": {0, 1}, "any": {0, 1, 2, 3}}
    for pick, values in groups(labels).values():
        assert {len(values & set(each.attributes)) for each in labels} <= allowed[pick]
    assert infer_vocabulary(labels) == infer_vocabulary(reversed(labels))


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("'=+-@\t\r a", max_size=4))
def test_a_safe_cell_is_no_formula_and_can_be_undone(text):
    assert not safe_cell(text).startswith(tuple("=+-@\t\r"))
    assert plain_cell(safe_cell(text)) == text
