import pytest

from composight.errors import UnknownWordError, VocabularyError
from composight.vocabulary.vocabulary_file import dump_vocabulary, read_vocabulary

WORDS = """\
attributes:
  colour: {pick: one, values: [blue, navy blue, red]}
  pattern: {pick: at-most-one, values: [plain, striped]}
  material: [leather, faux leather]
objects:
  footwear: [sneakers, casual shoes, formal shoes, boots]
  food: [dog, hot dog]
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "vocabulary.yaml").write_text(text)
        return read_vocabulary(tmp_path / "vocabulary.yaml")

    return read


@pytest.mark.parametrize(
    ("parent", "kind", "members"),
    [
        ("blue", "attribute", ("blue", "navy blue")),
        ("pattern", "attribute", ("striped",)),
        ("leather", "attribute", ("leather",)),
        ("shoes", "object", ("casual shoes", "formal shoes")),
        ("footwear", "object", ("sneakers", "casual shoes", "formal shoes", "boots")),
        ("dog", "object", ("dog",)),
    ],
)
def test_groups_and_names_imply_parents(read, parent, kind, members):
    assert read(WORDS).members(parent, kind) == members


def test_declared_nesting_replaces_what_is_implied_and_is_written_out_again(read):
    declared = "nesting: {blue: [], shoes: [sneakers, formal shoes], goods: [shoes, food]}\n"
    vocabulary = read(WORDS + declared + "aliases: {kicks: shoes}")

    assert vocabulary.members("blue", "attribute") == ("blue",)
    assert vocabulary.members("kicks", "object") == ("sneakers", "formal shoes")
    assert set(vocabulary.parents("sneakers", "object")) == {"shoes", "footwear", "goods"}
    assert read(dump_vocabulary(vocabulary)) == vocabulary


def test_an_added_name_joins_its_parents(read):
    wider = read(WORDS).with_word("sky blue", "attribute", "colour")

    assert wider.parents("sky blue", "attribute") == ("blue", "colour")


def test_a_label_needs_a_name_and_is_told_the_choices(read):
    with pytest.raises(UnknownWordError, match="such as casual shoes, formal shoes"):
        read(WORDS).composition([], "shoes")


@pytest.mark.parametrize(
    ("nesting", "cause"),
    [
        ("{a: [b], b: [a]}", "nested inside itself"),
        ("{shoes: [clogs]}", "'clogs' is nested in 'shoes', but is not in the vocabulary"),
        ("{things: [red, boots]}", "all attributes or all objects"),
    ],
)
def test_unsound_nesting_is_refused(read, nesting, cause):
    with pytest.raises(VocabularyError, match=cause):
        read(f"{WORDS}nesting: {nesting}")
