import pytest
from hypothesis import given
from hypothesis import strategies as st

from composight.errors import QueryError
from composight.search.parser import QueryParser
from composight.vocabulary.vocabulary_file import builtin_vocabulary

PARSER = QueryParser(builtin_vocabulary(), phrases=True)


def read(text):
    query = PARSER.parse(text)
    return [" -".join([each.label, *each.excluded]) for each in query.phrases or [query]]


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("red bag and black coat", ["red bag", "black coat"]),
        ("white shirt black trousers", ["white shirt", "black trousers"]),
        ("a red hat, blue jeans & boots", ["red hat", "blue jeans", "boot"]),
        ("woman holding a cat", ["woman", "cat"]),
        ("woman riding a horse", ["riding woman", "horse"]),
        ("dog chasing cat", ["chasing dog", "cat"]),
        ("dog on a red sofa", ["dog", "red sofa"]),
        ("woman in a red dress with a bag", ["woman", "red dress", "bag"]),
        ("dress in red and shoes in black", ["red dress", "black shoe"]),
        ("hat and black and white dress", ["hat", "black white dress"]),
        ("woman with a ukulele", ["woman", "ukulele"]),
        ("red bag and black poncho", ["red bag", "black poncho"]),
        ("poncho and red bag", ["poncho", "red bag"]),
        ("an orange on a plate", ["orange", "plate"]),
        ("orange bag and orange coat", ["orange bag", "orange coat"]),
        ("black coat and bag not black", ["black coat", "bag -black"]),
        ("bag not black and a coat", ["bag -black", "coat"]),
        ("coat and non-black bag", ["coat", "bag -black"]),
        ("hat and a dress without a belt", ["hat", "dress -belt"]),
    ],
)
def test_each_thing_gets_its_own_words(text, phrases):
    assert read(text) == phrases


@pytest.mark.parametrize(
    "text",
    [
        "black and white dress",
        "shiny and red bag",
        "dress with pockets",
        "shirt with stripes",
        "bag made of leather",
        "wallet red leather",
        "dog bed",
        "wallet or belt",
        "slice of cake",
        "dress without a belt",
        "photo of a red car",
        "",
    ],
)
def test_one_thing_is_read_as_it_is_without_regions(text):
    assert PARSER.parse(text) == QueryParser(builtin_vocabulary()).parse(text)


def test_a_phrase_may_not_exclude_its_own_word():
    with pytest.raises(QueryError, match="both asks for 'red' and excludes it"):
        PARSER.parse("hat and red bag not red")


WORDS = ["red", "leather", "orange", "bag", "coat", "poncho", "shiny", "riding"]
LINKS = ["and", "with", "a", "of", "in", "on", ",", "or", "but"]


@given(st.lists(st.sampled_from(WORDS + LINKS), max_size=9))
def test_no_word_is_dropped(words):
    assert set(" ".join(read(" ".join(words))).split()) - {"or"} == set(words) & set(WORDS)
