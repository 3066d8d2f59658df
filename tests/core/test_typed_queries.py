"""Queries as shoppers type them: with choices, prices, slips, and in other languages."""

import csv
from pathlib import Path

import pytest

from composight.errors import QueryError
from composight.search import translation
from composight.search.parser import QueryParser
from composight.search.query import MAX_ALTERNATIVES, PriceRange, Query
from composight.vocabulary import AttributeGroup, Vocabulary

COLOURS = ("black", "white", "red", "blue", "navy blue", "green", "pink")
PARSER = QueryParser(
    Vocabulary(
        attribute_groups={
            "colour": AttributeGroup(pick="one", values=COLOURS),
            "audience": AttributeGroup(pick="at-most-one", values=("men's", "women's")),
            "pattern": AttributeGroup(pick="at-most-one", values=("striped", "checked")),
            "detail": AttributeGroup(values=("leather",)),
        },
        object_groups={
            "clothing": ("shirt", "t-shirt", "dress", "socks", "tie"),
            "footwear": ("casual shoes", "sports shoes", "heels"),
            "other": ("handbag", "wallet", "belt", "watch", "cat", "sofa", "bicycle", "doughnut"),
        },
        aliases={"donut": "doughnut"},
    )
)


def read(text):
    query = PARSER.parse(text)
    return " -".join([query.label, *query.excluded])


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("red or blue shirt", "red shirt or blue shirt"),
        ("shirt in red, blue or green", "red shirt or blue shirt or green shirt"),
        ("wallet or belt", "wallet or belt"),
        ("black wallet or belt", "black wallet or black belt"),
        ("wallet or belt in black", "black wallet or black belt"),
        ("red shirt or blue dress", "red shirt or blue dress"),
        ("leather or striped belt", "leather belt or striped belt"),
        ("red/blue shirt not striped", "red shirt or blue shirt -striped"),
        ("men's and women's watches", "men's watch or women's watch"),
        ("black and white dress", "black white dress"),
    ],
)
def test_alternatives_share_the_words_around_them(text, meant):
    assert read(text) == meant


def test_alternatives_have_a_limit():
    with pytest.raises(QueryError, match=f"21 alternatives; the limit is {MAX_ALTERNATIVES}"):
        PARSER.parse(f"{' or '.join(COLOURS)} shirt or dress or belt")


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("watch under $50", PriceRange(lt=50)),
        ("watch less than 30 dollars", PriceRange(lt=30)),
        ("up to £1,299.99 watch", PriceRange(lte=1299.99)),
        ("watch $20-$50", PriceRange(gte=20, lte=50)),
        ("watch between 20 and 40", PriceRange(gte=20, lte=40)),
        ("watch over 100 and under 200", PriceRange(gt=100, lt=200)),
        ("watch 50 euros or less", PriceRange(lte=50)),
        ("watch around $100", PriceRange(gte=80, lte=120)),
        ("Uhr unter 49,99 €", PriceRange(lt=49.99)),
        ("reloj por menos de 50 euros", PriceRange(lt=50)),
    ],
)
def test_a_price_is_taken_out_of_the_words(text, price):
    assert PARSER.parse(text) == Query(object="watch", price=price)


@pytest.mark.parametrize("text", ["shirt for kids under 5", "cat over 2 kg", "belt size 30-32"])
def test_other_numbers_are_no_price(text):
    assert PARSER.parse(text).price is None


def test_limits_that_no_price_meets_are_refused():
    with pytest.raises(QueryError, match="both over 50 and under 20"):
        PARSER.parse("watch over $50 under $20")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("no show socks", "no show socks"),
        ("no-iron shirt", "no iron shirt"),
        ("no tie shoes", "no tie shoes"),
        ("i hate mondays t-shirt", "hate mondays t-shirt"),
        ("i don't want black handbag", "handbag -black"),
        ("i dont want heels", " -heels"),
        ("I hate pink, show me dresses", "dress -pink"),
        ("dress that shouldn't be black", "dress -black"),
        ("shirt, no stripes", "shirt -striped"),
    ],
)
def test_a_negation_excludes_only_where_it_is_sure(text, meant):
    assert read(text) == meant


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("gato no sofá", "sofa cat"),
        ("camisa sin rayas", "shirt -striped"),
        ("no quiero bolso negro", "handbag -black"),
        ("schwarze Handtasche", "black handbag"),
        ("Damenuhr ohne Leder", "women's watch -leather"),
        ("sac à main en cuir noir", "black leather handbag"),
        ("chemise sans rayures", "shirt -striped"),
        ("vestidos vermelhos", "red dress"),
        ("rock t-shirt", "rock t-shirt"),
    ],
)
def test_four_languages_are_read_as_english(text, meant):
    assert read(text) == meant


def test_the_dictionary_is_whole():
    with Path(translation.__file__).with_name("dictionary.csv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert [row for row in rows if len(row) != len(header) or row[0] not in "an"] == []


@pytest.mark.parametrize(
    ("text", "meant", "corrections"),
    [
        ("hanbag", "handbag", {"hanbag": "handbag"}),
        ("blak walets", "black wallet", {"blak": "black", "walets": "wallet"}),
        ("causal shoes", "casual shoes", {"causal": "casual"}),
        ("reddress", "red dress", {"reddress": "red dress"}),
        ("vlue tie", "blue tie", {"vlue": "blue"}),
        ("bule tie", "blue tie", {"bule": "blue"}),
        ("whit ebelt", "white belt", {"whit ebelt": "white belt"}),
        ("Nike shoes", "nike shoes", {}),
        ("witch dress", "witch dress", {}),
    ],
)
def test_a_slip_is_corrected_and_a_real_word_is_not(text, meant, corrections):
    query = PARSER.parse(text)

    assert (query.label, query.corrections) == (meant, corrections)
    assert not any(PARSER.suggestions(query.other_words).values())


def test_a_word_before_an_object_is_not_corrected_to_another():
    assert (read("belta"), read("Belta watch")) == ("belt", "belta watch")


def test_a_word_of_the_gallerys_own_text_is_kept():
    assert PARSER.parse("walet", keep={"walet"}.__contains__) == Query(other_words=("walet",))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("shoes", Query(object="shoes")),
        ("footwear not heels", Query(object="footwear", excluded=("heels",))),
        ("shirt without a pattern", Query(object="shirt", excluded=("pattern",))),
        ("striped pattern shirt", Query(("striped",), "shirt")),
        ("blue navy blue shirt", Query(("navy blue",), "shirt")),
    ],
)
def test_parents_and_groups_are_words(text, meant):
    assert PARSER.parse(text) == meant
