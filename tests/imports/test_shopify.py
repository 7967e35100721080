"""Shopify's export, in both spellings of its header."""

import pytest
from django.db.models import F

from catalog import contract as catalog
from catalog.contract import ImageLink
from catalog.models import Image
from tests.imports.conftest import edited

both_spellings = pytest.mark.parametrize("name", ["shopify", "shopify_current"])
HEADER = "Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price\n"
RED = "linen-shirt_sm_red_ce4c44a4"


@both_spellings
def test_variants_take_their_products_title_option_names_and_status(importer, sample, name):
    importer.both(sample(name))

    shirt = ("Linen shirt", "linen-shirt", True)
    assert importer.values("name", "group", "active", "position", "options") == {
        "0042": (*shirt, 0, [["Size", "S"], ["Colour", "Sky blue"]]),
        "LS M.2": (*shirt, 1, [["Size", "M"], ["Colour", "Sky blue"]]),
        RED: (*shirt, 2, [["Size", "S/M"], ["Colour", "Red"]]),
        "cafe-mug": ("Café mug", None, True, 0, []),
        "GIFT": ("Gift card", None, True, 0, []),
        "SCARF-1": ("Wool scarf", None, False, 0, []),
    }
    tops = ["Shirts", "Apparel > Tops"]
    terms = ("price", "compare_at_price", "weight_grams", "ships", "tax_class", "categories")
    assert importer.values(*terms) == {
        "0042": (3990, 4990, 180, True, "standard", tops),
        "LS M.2": (3990, None, 227, True, "standard", tops),
        RED: (124900, None, 200, True, "standard", tops),
        "cafe-mug": (1200, None, 350, True, "standard", ["Home > Food, Drink"]),
        "GIFT": (0, None, 0, False, "exempt", ["Gifts"]),
        "SCARF-1": (2500, None, 90, True, "standard", ["Scarves"]),
    }
    counted = {"0042": 1200, "LS M.2": 0, RED: 0, "SCARF-1": 5}
    assert importer.levels() == counted | {"cafe-mug": None, "GIFT": None}


@both_spellings
def test_a_group_gets_the_description_and_the_images_in_order(importer, sample, server, name):
    importer.products(sample(name))

    front, back, missing = (f"{server.url}/{each}.jpg" for each in ("front", "back", "missing"))
    assert catalog.image_links("group", ["linen-shirt"])["linen-shirt"] == [
        ImageLink(front, 'The "front"'),
        ImageLink(back, ""),
        ImageLink(missing, ""),
    ]
    assert {sku: links for sku, links in importer.values("images").items() if links} == {
        "LS M.2": [ImageLink(front, 'The "front"')],
        "cafe-mug": [ImageLink(f"{server.url}/mug.jpg", "")],
    }
    Image.objects.update(state="ready", name=F("source_url"))
    assert [each.name for each in catalog.offers(["LS M.2"])["LS M.2"].pictures] == [
        front,
        back,
        missing,
    ]
    shown = catalog.article("linen-shirt").description.html
    assert shown.strip() == "<p>Cool, and <b>light</b>.</p>"


@both_spellings
def test_the_report_counts_what_was_not_carried_over(importer, sample, name):
    report = importer.products(sample(name))

    assert [line.strip() for line in report.splitlines() if line.startswith("  ")] == [
        "A SKU was made up where there was none: 2 rows (4, 6).",
        "A gift card is an ordinary product here, and issues no code: 1 row (7).",
        "A quantity was left out where Shopify does not track the stock: 1 row (6).",
        "A slash in a SKU became a hyphen: 1 row (8).",
        "Backorders are not taken, so selling stops at 0: 1 row (3).",
        "Stock below zero became 0: 1 row (3).",
    ]
    assert "Read as an export from Shopify" in report
    assert "Columns ignored: 'Vendor', '" in report
    assert "Groups of variants: 1 new, 0 changed" in report


def test_each_row_gets_a_sku_of_its_own_whatever_the_order(importer):
    rows = ["boot,Boot,Size,10.5,,1", "boot,,,105,,2", "cap,Cap,Size,S,CAP,3", "cap,,,M,CAP,4"]
    rows += ["boot-105,Other,Title,Default Title,,5"]
    rows += [f"{'x' * 80}{n},Long,Title,Default Title,,{n}" for n in (6, 7)]
    assert "several rows share" in importer.products(HEADER + "\n".join(rows))
    prices = importer.values("price")

    assert "0 created" in importer.products(HEADER + "\n".join(rows[1::2] + rows[::2]))
    assert importer.values("price") == prices
    assert sorted(prices.values()) == [100, 200, 300, 400, 500, 600, 700]


def test_what_is_too_long_or_no_address_is_fitted_and_counted(importer, server):
    body = '<img src=""data:,' + "A" * 200_000 + '"">'
    rows = [f'a,{"N" * 255},"{body}",1,a.jpg', *(f"a,,,,{server.url}/{n}" for n in range(51))]
    report = importer.products(
        "\n".join(["Handle,Title,Body (HTML),Variant Price,Image Src", *rows])
    )

    ((name, description, images),) = importer.values("name", "description", "images").values()
    assert (len(name), len(description), len(images)) == (200, 30_000, 50)
    for note in ("name was cut", "description was cut", "Pictures", "web address", "first 50"):
        assert note in report


def test_a_product_that_is_not_published_is_off_sale(importer, sample):
    importer.products(edited(sample("shopify"), 2, Published="FALSE"))

    assert importer.values("active")["LS M.2"] is False


def test_a_file_without_quantities_says_so_and_leaves_the_counts(importer, sample):
    importer.both(sample("shopify"))
    report = importer.stock(sample("shopify").replace("Variant Inventory Qty", "Other"))

    assert "several locations: 4 rows" in report
    assert importer.levels()["0042"] == 1200


@pytest.mark.parametrize(
    ("row", "heading", "cell", "message"),
    [
        (3, "Variant Price", "free", "'free' is not a price"),
        (3, "Variant Price", "", "This cell is blank"),
        (3, "Variant Grams", "heavy", "'heavy' is not a weight"),
        (3, "Variant Taxable", "maybe", "'maybe' is not yes or no"),
        (3, "Variant SKU", "4.00638E+12", "A spreadsheet has shortened"),
        (3, "Handle", "", "This cell is blank"),
        (6, "Title", "", "This cell is blank"),
        (6, "Status", "live", "'live' is not active, draft or archived"),
    ],
)
def test_a_bad_cell_is_named_by_the_files_own_heading(
    importer, sample, row, heading, cell, message
):
    refusal = importer.refusal(edited(sample("shopify"), row, **{heading: cell}))

    assert f"Row {row}, column {heading}: {message}" in refusal


def test_a_file_cut_down_to_prices_changes_nothing_else(importer, sample):
    importer.products(sample("shopify"))
    before = importer.values("group", "options", "position", "name", "active")

    assert "1 updated" in importer.products(
        "Handle,Variant SKU,Variant Price\nlinen-shirt,LS M.2,5"
    )
    assert importer.values("group", "options", "position", "name", "active") == before


def test_a_row_given_twice_is_refused(importer):
    assert "also in row 2" in importer.refusal(HEADER + "cap,Cap,Size,S,CAP,3\n" * 2)


def test_another_file_with_a_handle_is_read_by_its_skus(importer):
    importer.products("handle,sku,name,price\nlong,A,Pan,1\nlong,B,Pot,2\n")

    assert importer.values("name", "group") == {"A": ("Pan", None), "B": ("Pot", None)}
