"""Importing a later export keeps what staff have set here, where the file cannot say as much."""

import pytest

from catalog.models import Product, ProductGroup
from tests.imports.conftest import edited

SHOPIFY = (
    "Handle,Title,Type,Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Grams,"
    "Variant Taxable\nbook,Book,Books,Title,Default Title,BOOK,9.00,0.0,true\n"
)
WOOCOMMERCE = (
    "Type,SKU,Name,Regular price,Parent,Attribute 1 name,Attribute 1 value(s),{}\n"
    "simple,BOOK,Book,9.00,,,,{}\n"
)


def woocommerce(heading="Tags", cell=""):
    return WOOCOMMERCE.format(heading, cell)


def again(importer, file, field, set_here, *, later=None):
    importer.products(file)
    change = f'sku,{field}\nBOOK,"{set_here}"\n'
    assert "1 updated" in importer.products(change)
    importer.products(later or file)
    return importer.values(field)["BOOK"]


@pytest.mark.parametrize(
    ("taxable", "set_here", "result"),
    [
        ("true", "reduced", "reduced"),
        ("true", "zero", "zero"),
        ("true", "exempt", "standard"),
        ("", "exempt", "exempt"),
        ("false", "zero", "zero"),
        ("false", "reduced", "exempt"),
    ],
)
def test_shopify_says_only_whether_a_product_is_taxed(importer, taxable, set_here, result):
    file = edited(SHOPIFY, 2, **{"Variant Taxable": taxable})

    assert again(importer, file, "tax_class", set_here) == result


@pytest.mark.parametrize(
    ("heading", "cell", "set_here", "result"),
    [
        ("Tax status", "taxable", "reduced", "reduced"),
        ("Tax status", "taxable", "exempt", "standard"),
        ("Tax class", "", "exempt", "exempt"),
        ("Tax class", "", "reduced", "standard"),
        ("Tax class,Tax status", ",taxable", "exempt", "standard"),
    ],
)
def test_woocommerce_may_lack_either_column_of_tax(importer, heading, cell, set_here, result):
    assert again(importer, woocommerce(heading, cell), "tax_class", set_here) == result


@pytest.mark.parametrize(("grams", "result"), [("0.0", 300), ("250", 250)])
def test_shopifys_weight_of_nothing_is_no_weight(importer, grams, result):
    file = edited(SHOPIFY, 2, **{"Variant Grams": grams})

    assert again(importer, file, "weight_grams", 300) == result


@pytest.mark.parametrize(
    ("kind", "result"), [("Books", ["Books", "Sale"]), ("", ["Books", "Sale"]), ("Maps", ["Maps"])]
)
def test_shopifys_export_lacks_the_collections_that_became_categories(importer, kind, result):
    later = edited(SHOPIFY, 2, Type=kind)

    assert again(importer, SHOPIFY, "categories", "Books, Sale", later=later) == result


@pytest.mark.parametrize("file", [SHOPIFY, woocommerce()], ids=["shopify", "woocommerce"])
def test_a_product_stays_in_a_group_that_was_made_here(importer, file):
    importer.products(file)
    importer.products("sku,group,options,position\nBOOK,editions,Cover: Soft,3\n")
    importer.products(file.replace("9.00", "8.00"))

    assert importer.values("group", "options", "position", "price") == {
        "BOOK": ("editions", [["Cover", "Soft"]], 3, 800)
    }


@pytest.mark.parametrize(("file", "handle"), [(SHOPIFY, "book"), (woocommerce(), "BOOK")])
def test_a_product_that_has_lost_its_variants_there_leaves_its_group(importer, file, handle):
    importer.products(f"sku,name,price,group,options\nBOOK,Book,9,{handle},Cover: Soft\n")
    importer.products(file)

    assert importer.values("group", "options") == {"BOOK": (None, [])}


def test_variations_keep_their_order_if_the_file_has_no_positions(importer):
    file = woocommerce().partition("\n")[0] + "\nvariable,tee,Tee,,,Size,S,\n"
    file += "".join(f"variation,{size},Tee,5,tee,Size,{size},\n" for size in "MS")
    importer.products(file)
    Product.objects.filter(sku="M").update(position=7)
    importer.products(file)

    assert importer.values("position") == {"M": 7, "S": 1}


@pytest.mark.parametrize(("heading", "grouped"), [("Image Src", True), ("Variant Image", False)])
def test_pictures_stay_if_the_file_lacks_the_column_that_holds_them(
    importer, server, heading, grouped
):
    file = SHOPIFY.replace("Variant Taxable", heading).replace("true", "")
    file = file.replace("Title,Default Title", "Cover,Soft") if grouped else file
    kept = again(importer, file, "images", f"{server.url}/own.jpg")

    assert ([link.url for link in kept], ProductGroup.objects.exists()) == (
        [f"{server.url}/own.jpg"],
        grouped,
    )
