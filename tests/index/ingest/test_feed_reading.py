import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from composight.errors import InvalidInputError
from composight_index import read_feed
from composight_index.ingest.feeds.numbers import read_amount

PRODUCTS = {
    "a.png": {"sku": "00123", "price": 1299.5, "title": "Bag; red, large", "sale": True},
    "b/b.png": {"sku": "456", "price": 5, "title": "Belt"},
}


def read(folder, text, name="feed.csv", /, **options):
    (folder / name).write_bytes(text.encode())
    return read_feed(folder / name, **options)


@pytest.mark.parametrize(
    "text",
    [
        'image,sku,price,title,sale\na.png,00123,1299.5,"Bag; red, large",true\nb/b.png,456,5,Belt',
        "\ufeffSpring list;;;;\r\n;;;;\r\nImage;SKU;Price;Title;Sale\r\n"
        'a.png;00123;1.299,50 €;"Bag; red, large";TRUE\r\n;;;;\r\nb\\b.png;456;5,00 €;Belt;\r\n',
        "sep=\t\nSKU\tImage Path\tPrice\tTitle\tSale\t\n"
        "00123\t./a.png\t$1,299.50\tBag; red, large\ttrue\t\n456\tb/b.png\t$5\t Belt \tN/A\t\n",
    ],
)
def test_a_feed_reads_alike_however_it_was_saved(tmp_path, text):
    feed = read(tmp_path, text)
    assert (feed.metadata, feed.failures, feed.notes) == (PRODUCTS, [], [])
    assert feed.describe_fields() == "sku, price (numbers), title, sale (booleans)"


def test_json_lines_keep_their_types_but_for_prices(tmp_path):
    rows = [
        {"image": "a.png", "sku": "12", "price": "19.90", "sizes": [41, 42], "old": None},
        {"image": "b.png", "sku": 13, "price": 5, "maker": {"name": "Ode"}},
    ]
    feed = read(tmp_path, "\n\n".join(map(json.dumps, rows)), "feed.jsonl")
    assert feed.metadata == {
        "a.png": {"sku": "12", "price": 19.9, "sizes": [41, 42]},
        "b.png": {"sku": 13, "price": 5, "maker": {"name": "Ode"}},
    }


def test_a_number_in_doubt_is_asked_about(tmp_path):
    text = "image;price;weight\na.png;1.299;12\n"
    with pytest.raises(InvalidInputError, match=r"row 2: price is 1\.299.*--decimal"):
        read(tmp_path, text)
    assert read(tmp_path, text, decimal=",").metadata["a.png"] == {"price": 1299, "weight": 12}
    assert read(tmp_path, text, decimal=".", text=["Weight"]).metadata["a.png"] == {
        "price": 1.299,
        "weight": "12",
    }
    assert read(tmp_path, text + "b.png;5,50;1\n").metadata["a.png"]["price"] == 1299


@pytest.mark.parametrize(
    ("first", "second", "read_as"),
    [
        ("01.03.2025", "02.03.2025", "2025-03-01"),
        ("3/1/2025", "3/31/2025", "2025-03-01"),
        ("3/1/2025", "3/2/2025", "3/1/2025"),
    ],
)
def test_dates_become_iso_unless_the_day_is_in_doubt(tmp_path, first, second, read_as):
    feed = read(tmp_path, f"image,added\na.png,{first}\nb.png,{second}\n")
    assert (feed.metadata["a.png"]["added"], len(feed.notes)) == (read_as, read_as == first)


def test_rows_of_one_photo_give_lists_and_bad_rows_fail_alone(tmp_path):
    feed = read(
        tmp_path,
        "image,size,price\na.png,41,9\na.png,42,9\n,43,9\nhttps://shop.example/b.png,44,9\n"
        "c.png,45,9,99\nd.png,46,on request\n",
    )
    assert feed.metadata == {
        "a.png": {"size": [41, 42], "price": 9},
        "d.png": {"size": 46, "price": "on request"},
    }
    assert [each.id for each in feed.failures] == ["row 4", "https://shop.example/b.png", "c.png"]
    assert "Row 7: price is 'on request'" in feed.notes[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("feed.xlsx", "PK", "CSV UTF-8"),
        ("feed.csv", "sku,price\n1,2\n", "no column named 'image'"),
        ("feed.csv", "image,price\n", "lists no photos"),
        ("feed.csv", "image,price,Price\na.png,1,2\n", "two columns named 'price'"),
        ("feed.csv", 'image,title\na.png,"Bag\nb.png,Belt\n', "row 2.*quote left open"),
        ("feed.jsonl", '{"image": "a.png"}\n{"image": "b.p', "line 2"),
    ],
)
def test_a_feed_that_cannot_be_trusted_is_refused_whole(tmp_path, name, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(tmp_path, text, name)


@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_is_read_back_in_any_notation(cents, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read_amount(f"{written} €").readings == {marks[1]: cents / 100}
