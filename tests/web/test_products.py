"""A gallery whose photos have a shop's metadata, and one with copies."""

import io
import itertools
import json

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.shapes import draw
from tests.web.photos import MARKUP
from tests.web.steps import eventually, set_label

PRICES = ".hit .price"


def stock(server):
    """Three photos each of a red bar at 10, a red cross at 20, a blue bar at 30 and so on."""
    for number, (colour, shape) in enumerate(itertools.product(("red", "blue"), ("bar", "cross"))):
        metadata = {
            "title": f"{MARKUP} {number}",
            "brand": "Acme" if shape == "bar" else "Zenith",
            "sku": f"S{number}",
            "price": 10 * number + 10,
            "currency": "EUR",
        }
        for seed in range(3):
            server.client.put(
                f"/v1/images/{number}{seed}.png",
                files={"image": draw(colour, shape, seed=seed)},
                data={"metadata": json.dumps(metadata)},
            ).raise_for_status()


def test_products_are_grouped_sorted_and_filtered_by_their_fields(visit, empty):
    stock(empty)
    page = visit(empty)
    page.get_by_role("link", name="Browse all 12 photos").click()
    total = page.get_by_label("Results").get_by_role("status")
    expect(total).to_have_text("12 matches")
    page.get_by_label("Group").select_option("sku")
    expect(total).to_have_text("4 matches, one for each sku")
    page.get_by_label("Sort").select_option("price")
    expect(page.locator(PRICES)).to_have_text(["€10.00", "€20.00", "€30.00", "€40.00"])
    expect(page.locator(".hit .title").first).to_have_text(f"{MARKUP} 0")

    page.get_by_label("Price from").fill("15")
    page.keyboard.press("Enter")
    brands = page.get_by_role("group", name="Brand").locator("label")
    expect(brands).to_have_text(["Zenith2", "Acme1"])
    page.get_by_role("checkbox", name="Zenith").click()
    expect(page.locator(PRICES)).to_have_text(["€20.00", "€40.00"])
    page.reload()
    expect(page.locator(PRICES)).to_have_text(["€20.00", "€40.00"])
    expect(brands).to_have_text(["Zenith2", "Acme1"])

    page.get_by_role("searchbox").fill("acme bar under $25")
    page.keyboard.press("Enter")
    expect(page.locator(".query .chip")).to_have_text(["bar", "“acme”", "price under 25"])
    expect(total).to_have_text("1 match, one for each sku")
    expect(page.locator(PRICES).first).to_have_text("€10.00")


def test_a_price_that_no_photo_has_is_said_to_be_ignored(visit, server):
    page = visit(server, "/?q=red bar under $25")
    expect(page.locator(".notice")).to_contain_text("The price was ignored")
    expect(page.get_by_label("Group")).to_have_count(0)


def test_the_extra_copies_are_deleted_and_a_labelled_one_stays(visit, empty):
    def groups():
        return [each["ids"] for each in empty.client.get("/v1/duplicates").json()["groups"]]

    patches = Image.fromarray(np.random.default_rng(0).integers(0, 255, (6, 6, 3), np.uint8))
    for side in (256, 192, 128):
        patches.resize((side, side), Image.Resampling.BICUBIC).save(file := io.BytesIO(), "JPEG")
        empty.client.put(f"/v1/images/{side}.jpg", content=file.getvalue()).raise_for_status()
    empty.client.put("/v1/images/other.png", content=draw("red", "bar")).raise_for_status()
    set_label(empty, "192.jpg", "red bar")

    page = visit(empty, "/?view=gallery&list=duplicates")
    expect(page.locator(".copies .file")).to_have_text(["256.jpg", "192.jpg", "128.jpg"])
    page.get_by_role("button", name="Select the 2 extra").click()
    page.get_by_label("Selection", exact=True).get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No duplicates")).to_be_visible()
    page.get_by_role("button", name="Dismiss").click()
    eventually(page, groups, [])
    page.get_by_role("link", name="Newest").click()
    expect(page.locator(".card .file")).to_have_text(["other.png", "192.jpg"])
