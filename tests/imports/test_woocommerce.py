"""WooCommerce's export."""

import csv
import io
from datetime import datetime, timedelta

import pytest
from django.utils import timezone
from openpyxl import Workbook

from catalog.models import ProductGroup
from tests.imports.conftest import edited
from tests.imports.test_admin import staff
from tests.imports.test_stale_files import confirmed, previewed


@pytest.fixture
def file(sample):
    return sample("woocommerce")


def test_variations_take_what_they_leave_blank_from_their_parent(importer, file):
    importer.both(file)

    tees = ["Clothing > Tees", "Tea & cake, etc"]
    assert importer.values("name", "group", "position", "options", "categories") == {
        "TEE-RED-S": ("Cotton tee", "tee", 0, [["Colour", "Red"], ["Size", "S"]], tees),
        "TEE-BLUE": ("Cotton tee", "tee", 1, [["Colour", "Blue"]], tees),
        "wc-20": ("Candle", "wc-11", 0, [["Scent", "Pine"]], ["Home"]),
        "MUG": ("Café mug", None, 0, [], ["Home"]),
        "wc-13": ("Album", None, 0, [], []),
        "BELT": ("Belt", None, 0, [], []),
    }
    terms = ("price", "compare_at_price", "weight_grams", "ships", "tax_class", "active")
    assert importer.values(*terms) == {
        "TEE-RED-S": (1800, 2000, 227, True, "reduced", True),
        "TEE-BLUE": (2200, None, 272, True, "standard", True),
        "wc-20": (800, None, 567, True, "standard", False),
        "MUG": (950, 1200, 340, True, "zero", True),
        "wc-13": (1500, None, 0, False, "exempt", True),
        "BELT": (124900, None, 454, True, "standard", False),
    }
    assert importer.levels() == {
        "TEE-RED-S": 4,
        "TEE-BLUE": 0,
        "MUG": 1200,
        "wc-13": None,
        "BELT": 0,
    }


def test_descriptions_keep_their_paragraphs(importer, file):
    importer.products(file)

    tee = ProductGroup.objects.get(handle="tee")
    assert (tee.description_format, tee.images.count()) == ("html", 2)
    assert tee.description == (
        "<p>Soft.</p>\n<p>Made of <b>cotton</b>.<br>\nWash cold.</p>\n<ul><li>Organic</li></ul>"
    )
    described = importer.values("description", "description_format")
    assert described["MUG"] == ("Holds 350 ml.\n\nSee C:\\new.", "text")
    assert described["TEE-BLUE"] == ("Indigo dyed.", "text")


def test_the_report_counts_what_was_not_carried_over(importer, file):
    report = importer.products(file)

    assert [line.strip() for line in report.splitlines() if line.startswith("  ")] == [
        "A SKU was made up where there was none: 2 rows (5, 12).",
        "A download's files are not delivered: 1 row (5).",
        "A grouped product was left out, though not its parts: 1 row (7).",
        "A product hidden from the catalog or from search is listed like any other: 1 row (4).",
        "A product without a price was left out: 1 row (9).",
        "A sale price has no end date here, and stays until you change it: 1 row (4).",
        "A sale that has not begun was left out: 1 row (5).",
        'A variation for "any" value of an attribute has no such option: 1 row (10).',
        "An external product was left out: 1 row (8).",
        "Attributes that no variation uses were left out: 1 row (4).",
        "Backorders are not taken, so selling stops at 0: 1 row (4).",
        "Stock below zero became 0: 1 row (10).",
        "Variations cannot share their parent's stock, so each needs its own count: 1 row (12).",
    ]
    assert "Columns ignored: 'Tags'." in report


def test_a_variation_that_lost_its_parent_is_counted(importer, file):
    report = importer.products(edited(file, 12, Parent=""))

    assert "without a variable parent was left out: 1 row (12)" in report
    assert "no variation to sell was left out: 1 row (3)" in report


@pytest.mark.parametrize(("unit", "grams"), [("kg", 1250), ("g", 1), ("oz", 35)])
def test_a_shop_that_writes_commas_has_its_weights_in_its_own_unit(importer, unit, grams):
    rows = ['simple,A,Mug,"19,99",1.250', 'simple,B,Cup,5,"1,250"']
    importer.products("\n".join([f"Type,SKU,Name,Regular price,Weight ({unit})", *rows]))

    assert importer.values("price", "weight_grams") == {"A": (1999, grams), "B": (500, grams)}


def test_a_spreadsheets_own_dates_are_read(importer, file):
    workbook = Workbook()
    for row in csv.reader(io.StringIO(file)):
        workbook.active.append([datetime.fromisoformat(c) if c == "2020-01-31" else c for c in row])
    workbook.save(content := io.BytesIO())
    importer.products(content.getvalue())

    assert importer.values("price")["BELT"] == 124900


def test_a_sale_that_ends_after_the_preview_goes_in_as_previewed(world, importer, file):
    ends = timezone.localtime() + timedelta(minutes=5)
    content = edited(file, 4, **{"Date sale price ends": f"{ends:%Y-%m-%d %H:%M:%S}"}).encode()
    page = previewed(world, ann := staff("add_product", "change_product"), content, "products")
    world.clock.shift(timedelta(minutes=10))
    confirmed(world, ann, page)

    assert importer.values("price")["MUG"] == 950


@pytest.mark.parametrize(
    ("row", "heading", "cell", "message"),
    [
        (6, "Regular price", "free", "'free' is not a price"),
        (4, "Regular price", "free", "'free' is not a price"),
        (4, "Sale price", "half", "'half' is not a price"),
        (4, "Date sale price ends", "01/02/2027", "'01/02/2027' is not a date"),
        (4, "Weight (lbs)", "-1", "'-1' is negative"),
        (3, "Weight (lbs)", "-1", "'-1' is negative"),
        (2, "Published", "soon", "'soon' is not 1, 0 or -1"),
        (10, "Parent", "id:99", "No row has the SKU or ID 'id:99'"),
    ],
)
def test_a_bad_cell_is_named_by_the_files_own_heading(importer, file, row, heading, cell, message):
    refusal = importer.refusal(edited(file, row, **{heading: cell}))

    assert "has 1 problem." in refusal
    assert f"Row {row}, column {heading}: {message}" in refusal


GERMAN = (
    "ID,Typ,Artikelnummer,Name,Veröffentlicht,Sichtbarkeit im Katalog,Kurzbeschreibung,"
    'Beschreibung,"Datum, an dem Angebotspreis beginnt","Datum, an dem Angebotspreis endet",'
    "Steuerstatus,Steuerklasse,Vorrätig?,{stock},Lieferrückstande erlaubt?,Gewicht (lbs),"
    "Angebotspreis,Regulärer Preis,Kategorien,Tags,Bilder,Übergeordnetes Produkt,Position,"
    "Attribut 1 Name,Attribut 1 Wert(e),Attribut 2 Name,Attribut 2 Wert(e)\n"
)


@pytest.mark.parametrize("stock", ["Bestand", "Lager"])
def test_german_headings_mean_what_the_english_ones_do(importer, file, stock):
    german = GERMAN.format(stock=stock) + file.partition("\n")[2]

    for run in (importer.products, importer.stock):
        assert run(german, "--dry-run") == run(file, "--dry-run")
        run(german)


def test_an_export_in_another_language_is_told_how_to_keep_its_variants(importer):
    refusal = importer.refusal("ID,Type,UGS,Nom,Tarif régulier\n1,simple,A,Tasse,5\n")

    assert "to English and export again" in refusal
