"""A file whose headings are not Shop's."""

import io

import pytest
from django.core.management import CommandError
from openpyxl import Workbook

from tests.admin.staff import filled
from tests.imports.test_admin import staff
from tests.imports.test_stale_files import confirmed, previewed

FILE = "Preisliste\nNr.;Artikel;VK;Price;Gewicht in kg;Bestand\n007;Tasse;4,50;2,00;0,35;12\n"
MATCHES = {"Nr.": "sku", "Artikel": "name", "VK": "price", "Price": ""}
MATCHES |= {"Gewicht in kg": "weight_grams", "Bestand": "stock"}


@pytest.fixture
def ann(world):
    return staff("add_product", "change_product", "adjust_stock")


def matched(world, client, page, matches):
    shown = client.get(page)
    fields = {field.label: field.html_name for field in shown.context["matching"]}
    chosen = {fields[heading]: column for heading, column in matches.items()}
    page = client.post(page, {"kind": "products"} | filled(shown) | chosen).url
    world.run()
    return page


def test_the_commands_match_headings_by_a_flag(importer):
    refusal = importer.refusal(FILE)
    assert "The file has 'Nr.', 'Artikel', 'VK'" in refusal
    assert "--column" in refusal

    importer.both(FILE, *(f"--column={heading.upper()}={c}" for heading, c in MATCHES.items()))
    assert importer.values("name", "price", "weight_grams") == {"007": ("Tasse", 450, 350)}
    assert importer.levels() == {"007": 12}


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("Cost=prize", "'prize' is not one of"),
        ("Cost", "write the heading"),
        ("Kost=price", "no heading 'Kost'"),
    ],
)
def test_a_mistyped_match_is_refused(importer, flag, message):
    with pytest.raises(CommandError, match=message):
        importer.products("sku,name,Cost\nA,Mug,1", "--column", flag)


def test_the_page_matches_them_once_for_both_imports(world, importer, ann):
    page = matched(world, ann, previewed(world, ann, FILE.encode(), "products"), MATCHES)
    page = ann.post(page, filled(confirmed(world, ann, page))).url
    world.run()
    confirmed(world, ann, page)

    assert importer.values("name", "price", "weight_grams")["007"] == ("Tasse", 450, 350)
    assert importer.levels()["007"] == 12


def test_a_preview_can_take_in_a_column_that_it_ignored(world, ann):
    page = previewed(world, ann, b"sku,name,Cost\nMOUSE,Wireless mouse,1", "products")
    assert "0 to update" in ann.get(page).text

    assert "→ 1.00 USD" in ann.get(matched(world, ann, page, {"Cost": "price"})).text


def two_sheets():
    workbook = Workbook()
    for sheet in (workbook.active, workbook.create_sheet()):
        sheet.append(["sku", "name"])
    workbook.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "control"),
    [
        ("sku,name\nA,Café".encode("cp1252"), "Encoding"),
        (b"sku;name;price\nA;Mug;1,234", "Decimal mark"),
        (two_sheets(), "Sheet"),
        (FILE.encode(), "Columns"),
        (b"sku,name,cost\nA,Mug,1", "Columns"),
        (b"sku,price,Unit price\nA,1,1", "Columns"),
    ],
    ids=range(6),
)
def test_the_page_names_its_own_controls(world, ann, content, control):
    page = ann.get(previewed(world, ann, content, "products"))

    assert f"{control} below" in page.text
    assert f">{control}:</label>" in page.text or f">{control}</h2>" in page.text
    assert "--" not in str(page.context["upload"].report)


def test_the_report_names_every_ignored_column_and_counts_what_has_no_stock(importer):
    others = [f"Extra {n}" for n in range(60)]
    report = importer.products(f"sku,name,price,{','.join(others)}\nA,Mug,1\nB,Cup,1")

    assert f"Columns ignored: {', '.join(map(repr, others))}." in report
    assert "2 new products have no stock yet" in report
    assert "no stock" not in importer.products("sku,price\nA,2")
