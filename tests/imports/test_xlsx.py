"""Workbooks, whose cells have types, formats and formulas."""

import subprocess
import sys
from datetime import date
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from tests.support.live import LiveShop

pytestmark = pytest.mark.embedded

HEADER = ["SKU", "Name", "Price", "Description"]
SHEET = "xl/worksheets/sheet1.xml"


def workbook(*rows, formats=(), **other_sheets):
    book = Workbook()
    for title, content in {"Sheet": rows, **other_sheets}.items():
        sheet = book[title] if title in book else book.create_sheet(title)
        for row in content:
            sheet.append(row)
    for place, number_format in formats:
        book.active[place].number_format = number_format
    book.save(file := BytesIO())
    return file.getvalue()


def edited(content, *replacements):
    """With its XML as another program would have written it."""
    with ZipFile(BytesIO(content)) as old, ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as new:
        parts = {name: old.read(name) for name in old.namelist()}
        for name, before, after in replacements:
            assert before in parts[name]
            parts[name] = parts[name].replace(before, after)
        for name, xml in parts.items():
            new.writestr(name, xml)
    return file.getvalue()


def test_numbers_are_read_as_the_spreadsheet_shows_them(importer):
    rows = [[4006381333931, 1984, 19.990000000000002], [42, "Cup", 2], [1.1, "Jug", "1.234,50"]]
    formats = [("A5", "00000"), ("A6", "0.00")]
    importer.products(workbook(["Spring prices"], [], HEADER, *rows, formats=formats))

    assert importer.catalog() == {
        "4006381333931": ("1984", 1999, ""),
        "00042": ("Cup", 200, ""),
        "1.10": ("Jug", 123450, ""),
    }


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1234567890123456789, "Mug", 1], "sku: A spreadsheet keeps only 15 digits"),
        ([date(2026, 3, 1), "Mug", 1], "sku: The spreadsheet holds the date"),
        (["A", "#N/A", 1], "name: The spreadsheet holds the error #N/A"),
        (["A", "Mug", True], "price: The spreadsheet holds the truth value"),
        (["A", "Mug", 1.234], "price: 1.234 cannot be a price"),
        (["A", "Mug", -1], "price: -1 cannot be a price"),
        (["A", "Mug", 1, "=B2"], "description: This formula has no saved result"),
        (["=X2", "=Y2", "=Z2"], "sku: This formula has no saved result"),
    ],
)
def test_a_cell_without_a_usable_value_is_named(importer, row, message):
    assert f"Row 2, column {message}" in importer.refusal(workbook(HEADER, row))


def test_a_formula_gives_its_saved_result_but_not_a_placeholder(importer):
    book = workbook(HEADER, ["A", "Mug", "=1+1"])
    assert "no saved result" in importer.refusal(edited(book, (SHEET, b"<v />", b"<v>0</v>")))

    importer.products(edited(book, (SHEET, b"<v />", b"<v>2</v>")))
    assert importer.catalog() == {"A": ("Mug", 200, "")}


def test_rows_beyond_a_sheets_stated_size_are_read(importer):
    book = workbook(HEADER, ["A", "Mug", 1], ["B", "Cup", 2])

    assert "2 created" in importer.products(edited(book, (SHEET, b'"A1:D3"', b'"A1:B2"')))


def test_the_sheet_is_the_one_with_the_columns_or_the_one_named(importer):
    book = workbook(["Notes"], Old=[HEADER, ["A", "Mug", 1]], Counts=[["sku", "stock"], ["A", 4]])
    assert "1 created" in importer.products(book)
    assert "1 created" in importer.stock(book)

    book = workbook(HEADER, ["A", "Mug", 2], New=[HEADER, ["A", "Mug", 3]])
    assert "Several sheets have these columns: 'Sheet', 'New'" in importer.refusal(book)
    assert "no sheet 'Newer'" in importer.refusal(book, "--sheet", "Newer")
    importer.products(book, "--sheet", "New")
    assert importer.catalog()["A"][1] == 300


def test_a_damaged_workbook_is_refused_whole(importer):
    book = workbook(HEADER, ["A", "Mug", 1])

    assert "damaged" in importer.refusal(book[:-100])
    assert "damaged" in importer.refusal(edited(book, (SHEET, b"</sheetData>", b"<row")))


def test_a_workbook_past_a_limit_is_refused_before_it_is_parsed(importer, monkeypatch):
    monkeypatch.delattr("backoffice.imports.xlsx_files.load_workbook")
    book, end = workbook(HEADER), b"</sheetData>"

    long = edited(book, (SHEET, end, b"<row><c><v>1</v></c></row>" * 200_001 + end))
    assert "200,000 rows" in importer.refusal(long)
    assert "unpacks to more" in importer.refusal(edited(book, (SHEET, end, b" " * 2**24 + end)))


@pytest.mark.embedded
def test_a_web_process_loads_neither_openpyxl_nor_pillow_until_it_needs_them(tmp_path):
    code = "import sys, shop.wsgi, shop.urls; print({'openpyxl', 'PIL'} & set(sys.modules))"
    environment = LiveShop(tmp_path).environment
    run = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)

    assert run.stdout.strip() == b"set()", run.stderr
