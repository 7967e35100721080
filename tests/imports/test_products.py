"""What importing products does to the catalog."""

from pathlib import Path
from unittest import mock

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError

from backoffice.imports import cells
from catalog.models import Product
from shop.db import bulk

SAMPLE = Path(__file__).parents[2] / "docs" / "products.csv"


def test_the_sample_file_serves_both_commands(importer, world):
    assert "6 created, 0 updated, 0 unchanged" in importer.products(SAMPLE.read_bytes())
    assert "5 created, 0 updated, 1 unchanged" in importer.stock(SAMPLE.read_bytes())

    assert importer.catalog()["00042"] == ("Notebook", 450, "Dotted, 96 pages")
    assert world.stock("DESK OAK") == (3, 0)
    assert world.findings() == []


def test_rows_update_by_sku_and_products_left_out_stay(importer):
    importer.products("sku,name,price\nA,Mug,1\nB,Cup,2\nC,Jug,3\n")
    summary = importer.products("sku,name,price\nB,Cup,2.50\nC,Jug,3.00\nD,Pot,4\n")

    assert "1 created, 1 updated, 1 unchanged" in summary
    prices = {sku: row[1] for sku, row in importer.catalog().items()}
    assert prices == {"A": 100, "B": 250, "C": 300, "D": 400}


def test_a_missing_column_keeps_its_value_and_a_blank_description_clears_it(importer):
    Product.objects.create(sku="A", name="Mug", price=1, description="Blue", active=False)

    importer.products("sku,price\nA,2\n")
    assert importer.catalog() == {"A": ("Mug", 200, "Blue")}
    importer.products("sku,description\nA,\n")
    assert importer.catalog() == {"A": ("Mug", 200, "")}
    assert not Product.objects.get().active


def test_an_active_column_decides_what_is_on_sale(importer):
    def on_sale():
        return sorted(Product.objects.filter(active=True).values_list("sku", flat=True))

    importer.products("sku,name,price,Active\nA,Mug,1,FALSE\nB,Cup,1,yes\nC,Jug,1,\nD,Pot,1,0\n")
    assert on_sale() == ["B", "C"]
    importer.products("sku,active\nA,WAHR\nB,no\nD,\n")
    assert on_sale() == ["A", "C"]
    assert "column active: 'soon' is neither yes nor no" in importer.refusal("sku,active\nA,soon")


def test_a_new_product_needs_a_name_and_a_price(importer):
    assert "Row 2, column price: 'A' is a new product" in importer.refusal("sku,name,cost\nA,Mug,1")


def test_a_dry_run_shows_the_changes_and_saves_none(importer):
    importer.products("sku,name,price\nA,Mug,1\n")
    output = importer.products("sku,name,price,colour\nA,Mug,2,red\nB,Cup,3,red\n", "--dry-run")

    assert "Row 2, A: price 1.00 USD → 2.00 USD" in output
    assert "Columns ignored: 'colour'" in output
    assert "1 created, 1 updated, 0 unchanged. Dry run" in output
    assert importer.catalog() == {"A": ("Mug", 100, "")}


def test_one_run_names_the_row_and_column_of_every_problem(importer):
    rows = ["Prices", "sku,name,price", "A,Mug,1", "", "B,,free", "a/b,Cup,1", "A,Mug,2"]
    rows += [f"C,{'x' * 201},1", "D,nul\0,1", "4.00638E+12,Cup,1"]
    summary, *problems = importer.refusal("\n".join(rows)).splitlines()

    assert summary == "The file has 7 problems. Nothing was imported."
    assert [problem.partition(":")[0] for problem in problems] == [
        "Row 5, column name",
        "Row 5, column price",
        "Row 6, column sku",
        "Row 7, column sku",
        "Row 8, column name",
        "Row 9, column name",
        "Row 10, column sku",
    ]
    assert "also in row 3" in problems[3]


def test_only_the_first_problems_are_listed(importer):
    message = importer.refusal("sku,name,price\n" + "".join(f"S{n},,1\n" for n in range(500)))

    assert "500 problems. The first 50 are listed." in message
    assert message.splitlines()[-1].startswith("Row 51,")


def test_a_failure_while_saving_undoes_the_batches_before_it(importer, monkeypatch):
    monkeypatch.setattr("catalog.importing.BATCH", 1)
    failures = [mock.DEFAULT, mock.DEFAULT, OperationalError("gone")]  # a product and its history
    with mock.patch.object(bulk, "insert_values", wraps=bulk.insert_values, side_effect=failures):
        assert "gone" in importer.refusal("sku,name,price\nA,Mug,1\nB,Cup,2\n")


def test_a_product_added_at_the_last_moment_is_not_overwritten(importer, monkeypatch):
    def add_it_too(*args):
        Product.objects.create(sku="A", name="Urn", price=1)

    monkeypatch.setattr("catalog.importing._require_as_before", add_it_too)

    assert "Someone added one of these products" in importer.refusal("sku,name,price\nA,Mug,1\n")


def test_prices_are_not_mixed_with_those_of_another_currency(importer, settings):
    importer.products("sku,name,price\nA,Mug,1\n")
    settings.SHOP_CURRENCY = "JPY"

    assert "stored prices are in USD" in importer.refusal("sku,name,price\nB,Cup,100\n")


@pytest.mark.embedded
def test_a_missing_file_is_named():
    with pytest.raises(CommandError, match=r"nowhere\.csv: No such file"):
        call_command("import_products", "nowhere.csv")


@pytest.mark.embedded
def test_the_limits_on_text_are_the_catalogs():
    limits = [Product._meta.get_field(name).max_length for name in ("name", "description")]
    assert limits == [cells.MAX_NAME, cells.MAX_DESCRIPTION]
