"""CSV files as people save them."""

import pytest

from backoffice.imports.table import MAX_BYTES, MAX_ROWS

pytestmark = pytest.mark.embedded

CLEAN = 'sku,name,price,description\n007,Café mug,1234.50,"Blue, large\nand tall"\nA.1 B,Cup,2,\n'
READ = {"007": ("Café mug", 123450, "Blue, large\nand tall"), "A.1 B": ("Cup", 200, "")}

SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "mac line ends": CLEAN.replace("\n", "\r"),
    "titles": f'"Spring" prices; all in USD\nsku\n\n{CLEAN}',
    "empty rows": CLEAN.replace("A.1", "\n,,,\n  \nA.1") + "\n,,,\n",
    "headings": CLEAN.replace("sku,name,price", " SKU ,Product_Name,Price (USD)*"),
    "protected zeros": CLEAN.replace("007", '"=""007"""'),
    "semicolons": "sep=;\nsku;name;price;description\n"
    '007;Café mug;1.234,50;"Blue, large\nand tall"\nA.1 B;Cup;2,00;\n',
    "tabs and extra columns": "\tprice\tnote\tdescription\tname\tsku\n"
    '\t1234.5\tx\t"Blue, large\nand tall"\tCafé mug\t007\n\t2\t\t\tCup\tA.1 B',
    "spaces, long and short rows": "sku, name, price, description\n"
    '007 , Café mug , 1234.50, "Blue, large\nand tall",\nA.1 B, Cup, 2',
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(importer, form):
    importer.products(SAVED[form])

    assert importer.catalog() == READ


def test_another_encoding_must_be_stated(importer):
    message = importer.refusal(CLEAN.encode("cp1252"))
    assert "Line 2 is not UTF-8 text: it has the byte 0xE9" in message
    assert "--encoding" in message

    importer.products(CLEAN.encode("cp1252"), "--encoding", "cp1252")
    assert importer.catalog() == READ


def test_a_stray_byte_far_down_is_given_its_line(importer):
    rows = "".join(f"S{n},Café,1\n" for n in range(3000))
    content = f"\ufeffsku,name,price\n{rows}".encode() + b"A,Caf\xe9,1\n"

    assert "Line 3002 is not UTF-8 text: it has the byte 0xE9" in importer.refusal(content)


def test_excels_unicode_text_needs_no_option(importer):
    importer.products(SAVED["tabs and extra columns"].replace("\n", "\r\n").encode("utf-16"))

    assert importer.catalog() == READ


def test_an_unknown_encoding_is_named(importer):
    assert "'klingon' is not an encoding" in importer.refusal(CLEAN, "--encoding", "klingon")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "No header was found"),
        ("A,Mug,1\n", "No header was found"),
        ("sku,name,price,Price\nA,Mug,1,2\n", "two price columns"),
        ("sku,name,Price (€)\nA,Mug,1\n", "needs a column headed price"),
        ("sku,name,price\nA,Mug,19,99\n", "Row 2, column 4: This row has more cells"),
        ("sku,name,price,description\nA,Mug,1,\nB,Desk,1,299.00,\n", "Row 3, column 5"),
        ('sku,price,name\nA,1,Mug\nB,2,"Cup\nC,3,Jug\n', "Row 3 has a quotation mark"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "XLS file"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(importer, content, message):
    assert message in importer.refusal(content)


def test_a_file_past_a_limit_is_refused(importer):
    assert "200,000 rows" in importer.refusal("sku,name,price\n" + "A,Mug,1\n" * (MAX_ROWS + 1))
    assert "50 MB" in importer.refusal(b"\n" * (MAX_BYTES + 1))
    assert "Line 2 is longer" in importer.refusal("sku,name,price\n" + "," * 2_000_000)
