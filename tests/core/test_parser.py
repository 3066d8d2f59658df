import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from composight.errors import QueryError
from composight.search.parser import MAX_QUERY_LENGTH, QueryParser
from composight.search.query import Query
from composight.vocabulary import AttributeGroup, Vocabulary
from composight.vocabulary.vocabulary_file import builtin_vocabulary

ATTRIBUTES = ("red", "blue", "navy blue", "orange", "fresh", "men's", "striped", "leather")
ATTRIBUTES += ("non-stick", "écru", "红色", "लाल", "1.5", "15", "a+", "black/white")
OBJECTS = ("shirt", "t-shirt", "casual shoes", "sports shoes", "shorts", "dress", "handbag")
OBJECTS += ("orange", "knife", "acorn", "table", "衬衫", "साड़ी", "photo")
PARSER = QueryParser(
    Vocabulary(
        attribute_groups={"all": AttributeGroup(values=ATTRIBUTES)},
        object_groups={"all": OBJECTS},
        aliases={"navy": "navy blue", "sneakers": "casual shoes"},
    )
)


@pytest.mark.parametrize(
    ("text", "attributes", "object"),
    [
        ("T-Shirt, MEN’S navy  blue!", ("navy blue", "men's"), "t-shirt"),
        ("mens navy tshirts", ("navy blue", "men's"), "t-shirt"),
        ("t shirt for men", ("men's",), "t-shirt"),
        ("a photo of a casual shoe", (), "casual shoes"),
        ("sport shoes", (), "sports shoes"),
        ("red sneaker", ("red",), "casual shoes"),
        ("red photo", ("red",), "photo"),
        ("knives", (), "knife"),
        ("hand bags in red", ("red",), "handbag"),
        ("dresses with stripes", ("striped",), "dress"),
        ("shirt - red and blue", ("red", "blue"), "shirt"),
        ("leather", ("leather",), None),
        ("non stick knife", ("non-stick",), "knife"),
        ("ecru dress", ("écru",), "dress"),
        ("红色衬衫", ("红色",), "衬衫"),
        ("साड़ी लाल", ("लाल",), "साड़ी"),
        ("1.5 a+ black/white", ("1.5", "a+", "black/white"), None),
        ("15", ("15",), None),
        ("orange", (), "orange"),
        ("fresh oranges", ("fresh",), "orange"),
        ("orange fresh", ("fresh",), "orange"),
        ("handbag orange", ("orange",), "handbag"),
        ("orange and red", ("red", "orange"), None),
        ("orange orange", ("orange",), "orange"),
        ("this, but orange", ("orange",), None),
        ("this shirt, but red", ("red",), "shirt"),
        (" ?! the ", (), None),
    ],
)
def test_known_words(text, attributes, object):
    assert PARSER.parse(text) == Query(attributes, object)


@pytest.mark.parametrize(
    ("text", "attributes", "object", "other_words"),
    [
        ("Floral v-neck red dress with a hood", ("red",), "dress", ("floral", "v-neck", "hood")),
        ("short dress", (), "dress", ("short",)),
        ("a corn", (), None, ("corn",)),
        ("orange hoodie", ("orange",), None, ("hoodie",)),
        ("orange rolling", (), "orange", ("rolling",)),
        ("table knife", (), "knife", ("table",)),
        ("blue knife on a red table", ("blue",), "knife", ("red", "table")),
        ("orange on a table", (), "orange", ("table",)),
        ("漂亮衬衫", (), "衬衫", ("漂亮",)),
    ],
)
def test_other_words_are_kept_in_order(text, attributes, object, other_words):
    assert PARSER.parse(text) == Query(attributes, object, (), other_words)


@pytest.mark.parametrize(
    ("text", "attributes", "object", "excluded"),
    [
        ("shirt not striped", (), "shirt", ("striped",)),
        ("not striped shirt", (), "shirt", ("striped",)),
        ("handbag without leather", (), "handbag", ("leather",)),
        ("handbag w/o leather", (), "handbag", ("leather",)),
        ("no leather handbag", (), "handbag", ("leather",)),
        ("non-leather red handbag", ("red",), "handbag", ("leather",)),
        ("handbag not made of leather", (), "handbag", ("leather",)),
        ("-red", (), None, ("red",)),
        ("shirt -navy blue -floral striped", ("striped",), "shirt", ("navy blue", "floral")),
        ("shirt not red or blue", (), "shirt", ("red", "blue")),
        ("shirt not red/blue", (), "shirt", ("red", "blue")),
        ("not red, navy, or blue shirt", (), "shirt", ("red", "navy blue", "blue")),
        ("shirt not red, striped", ("striped",), "shirt", ("red",)),
        ("shirt, neither red nor blue", (), "shirt", ("red", "blue")),
        ("dress without stripes and long sleeves", (), "dress", ("striped", "long sleeves")),
        ("red shirt with no red buttons", ("red",), "shirt", ("red buttons",)),
        ("red, anything but a shirt", ("red",), None, ("shirt",)),
        ("shirt not", (), "shirt", ()),
    ],
)
def test_exclusions(text, attributes, object, excluded):
    assert PARSER.parse(text) == Query(attributes, object, excluded)


def test_a_contradiction_is_refused():
    with pytest.raises(QueryError, match="both asks for 'red' and excludes it"):
        PARSER.parse("red shirt -red")


def test_the_length_limit():
    assert PARSER.parse("red".ljust(MAX_QUERY_LENGTH)) == Query(("red",))
    with pytest.raises(QueryError, match=f"limit is {MAX_QUERY_LENGTH}"):
        PARSER.parse("red".ljust(MAX_QUERY_LENGTH + 1))


def test_nearest_names():
    assert PARSER.nearest("Lether") == ("leather",)
    assert PARSER.nearest("shoe") == ("shoes", "casual shoes", "sports shoes")
    assert PARSER.nearest("sneekers") == ("casual shoes",)
    assert PARSER.nearest("red") == ("red",)
    assert PARSER.nearest("xylophone") == ()


def test_every_builtin_name_parses_in_any_order():
    words, rng = builtin_vocabulary(), random.Random(0)
    parser = QueryParser(words)
    attributes = [name for name in words.attributes if name not in words.object_ids]
    for object in words.objects * 3:
        composition = words.composition(rng.sample(attributes, 2), object)
        text = " ".join(rng.sample([*composition.attributes, object], 3))
        assert parser.parse(text) == Query(words.ordered(composition.attributes), object), text
    for alias, name in words.aliases.items():
        if name in (*words.attributes, *words.objects):
            assert parser.parse(alias) in (Query((name,)), Query(object=name)), alias


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    st.lists(
        st.sampled_from([*ATTRIBUTES, *OBJECTS, "not", "-", ",", "or", "and", "without", "of"])
        | st.text(max_size=4),
        max_size=8,
    )
)
def test_any_text_gives_a_sound_query_or_a_query_error(words):
    try:
        query = PARSER.parse(" ".join(words))
    except QueryError:
        return
    assert set(query.attributes) <= set(ATTRIBUTES) - set(query.excluded)
    assert query.object in (*OBJECTS, "shoes", None)
    assert all((*query.other_words, *query.excluded))
