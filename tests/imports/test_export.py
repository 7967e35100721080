"""An export is read back unchanged, and no spreadsheet runs any of it."""

import csv

import pytest
from django.core.management import CommandError, call_command
from openpyxl import load_workbook

from catalog.models import Product
from inventory import contract as inventory

TEXTS = ["007", "7", "=1+1", "'=1+1", "-5", "@home", "'tis", "#N/A", '="1"', 'a;=1,"b"', "1e5"]
TEXTS += ["_x000D_", "Café 😀"]
DESCRIPTIONS = ["", "two\nlines", "bell\x07", "- a list"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("currency", ["USD", "JPY", "KWD"])
def test_an_export_rebuilds_the_catalog_exactly(importer, settings, tmp_path, suffix, currency):
    settings.SHOP_CURRENCY = currency
    for n, text in enumerate(TEXTS):
        sku, description = text.replace("/", ""), DESCRIPTIONS[n % 4]
        Product.objects.create(sku=sku, name=text, price=1234 + n, description=description)
    counts = {"007": 1200, "=1+1": 0, '="1"': 1, "Café 😀": 2}
    inventory.set_on_hand(counts, actor="tests")
    before, file = importer.catalog(), tmp_path / f"export.{suffix}"

    call_command("export_products", str(file))
    Product.objects.all().delete()
    importer.products(file.read_bytes())

    assert importer.catalog() == before
    assert {sku: level.on_hand for sku, level in inventory.levels(before).items()} == counts
    assert f"0 created, 0 updated, {len(TEXTS)} unchanged" in importer.stock(file.read_bytes())


def test_line_ends_typed_in_a_browser_are_not_a_change(importer, tmp_path):
    Product.objects.create(sku="A", name="Mug", price=1, description="two\r\nlines")
    call_command("export_products", str(file := tmp_path / "export.csv"))

    assert "0 updated, 1 unchanged" in importer.products(file.read_bytes())


def test_formulas_and_leading_zeros_are_written_as_text(world, tmp_path):
    world.add_product("007", name="=1+1", price=1999, stock=5)
    world.buy({"007": 2})
    call_command("export_products", str(tmp_path / "export.csv"))
    call_command("export_products", str(tmp_path / "export.xlsx"))

    with (tmp_path / "export.csv").open(encoding="utf-8-sig") as file:
        assert [row[:6] for row in csv.reader(file)][:2] == [
            ["sku", "name", "price", "description", "stock", "active"],
            ["007", "'=1+1", "19.99", "", "5", "yes"],
        ]
    cells = load_workbook(tmp_path / "export.xlsx").active[2]
    assert [(c.value, c.data_type) for c in cells[:3]] == [
        ("007", "s"),
        ("=1+1", "s"),
        (19.99, "n"),
    ]


@pytest.mark.embedded
def test_the_files_name_must_give_its_format(tmp_path):
    with pytest.raises(CommandError, match=r"\.csv or \.xlsx"):
        call_command("export_products", str(tmp_path / "export.pdf"))
