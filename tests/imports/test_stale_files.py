"""The shop moves on while a file is edited or a preview is read."""

import csv
import io

import pytest
from django.core.management import CommandError, call_command
from openpyxl import load_workbook

from backoffice.imports.columns import COLUMNS
from backoffice.imports.products import ProductImport
from backoffice.imports.stock import StockImport
from catalog.models import Product, UploadContent
from shipping import contract as shipping
from tests.admin.staff import filled
from tests.imports.test_admin import staff, upload


@pytest.fixture
def ann(world):
    world.add_product("MUG", price=500, stock=15)
    return staff("add_product", "change_product", "adjust_stock")


@pytest.fixture(params=["csv", "xlsx"])
def export(request, ann, tmp_path):
    """Exports now. Calling the result edits MUG's cells, and gives the file's bytes."""
    call_command("export_products", str(path := tmp_path / f"export.{request.param}"))

    def edit_csv(cells):
        rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
        writer = csv.DictWriter(text := io.StringIO(), rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | cells if row["sku"] == "MUG" else row for row in reversed(rows))
        return text.getvalue().encode()

    def edit_xlsx(cells):
        workbook = load_workbook(path)
        headings, *rows = workbook.active.rows
        mug = next(row for row in rows if row[0].value == "MUG")
        for heading, cell in zip(headings, mug, strict=True):
            cell.value = cells.get(heading.value, cell.value)
        workbook.save(content := io.BytesIO())
        return content.getvalue()

    return lambda **cells: (edit_csv if request.param == "csv" else edit_xlsx)(cells)


def send_off(world, units):
    shipping.dispatch(world.buy({"MUG": units}).id, tracking_number="T1", actor="tests")
    world.run()


def change_mug(**values):
    Product.objects.filter(sku="MUG").update(**values)


def mug(*fields):
    return Product.objects.values_list(*fields).get(sku="MUG")


def previewed(world, client, content, kind):
    page = upload(client, content, kind).url
    world.run()
    return page


def confirmed(world, client, page):
    client.post(f"{page}confirm/")
    world.run()
    return client.get(page)


def test_a_row_that_the_preview_called_unchanged_is_never_written(world, ann):
    page = previewed(world, ann, b"sku,stock\nMUG,15\nCABLE,90", "stock")
    send_off(world, 2)
    confirmed(world, ann, page)

    assert (world.stock("MUG"), world.stock("CABLE")) == ((13, 0), (90, 0))


def test_nor_is_a_cell_that_it_did_not_list(world, ann):
    page = previewed(world, ann, b"sku,name,price\nMUG,Big mug,5", "products")
    change_mug(price=700)
    confirmed(world, ann, page)

    assert mug("name", "price") == ("Big mug", 700)


def test_a_count_that_has_been_overtaken_stops_the_import_and_is_shown_again(world, ann):
    page = previewed(world, ann, b"sku,stock\nMUG,14\nCABLE,90\nMOUSE,5", "stock")
    send_off(world, 2)
    world.add_product("MOUSE", price=1, stock=4)

    refusal = confirmed(world, ann, page)
    assert (world.stock("MUG"), world.stock("CABLE")) == ((13, 0), (100, 0))
    assert "changed since the preview. MUG now has 13" in refusal.text

    page = ann.post(page, filled(refusal)).url
    world.run()
    assert "stock 13 → 14" in ann.get(page).text
    confirmed(world, ann, page)
    assert [world.stock(sku)[0] for sku in ("MUG", "CABLE", "MOUSE")] == [14, 90, 4]


@pytest.mark.parametrize(
    ("meanwhile", "message"),
    [
        (lambda: change_mug(price=700), "MUG now has 7.00 USD"),
        (lambda: Product.objects.create(sku="JUG", name="Urn", price=1), "JUG was added after"),
        (lambda: change_mug(sku="GONE"), "MUG was deleted after"),
    ],
)
def test_a_product_that_has_changed_since_the_preview_stops_it(
    world, ann, importer, meanwhile, message
):
    page = previewed(world, ann, b"sku,name,price\nMUG,Mug,6\nJUG,Jug,9", "products")
    meanwhile()
    before = importer.catalog()

    assert message in confirmed(world, ann, page).text
    assert importer.catalog() == before


def test_a_preview_that_is_not_on_record_is_never_imported(world, ann):
    page = previewed(world, ann, b"sku,stock\nMUG,15\nCABLE,90", "stock")
    UploadContent.objects.update(plan=None)  # as release 0.1.0 left them
    send_off(world, 2)

    assert "check the file again" in confirmed(world, ann, page).text
    assert (world.stock("MUG"), world.stock("CABLE")) == ((13, 0), (100, 0))


def test_editing_an_exports_prices_leaves_its_stock_alone(world, ann, export):
    send_off(world, 4)
    page = previewed(world, ann, export(price="6.5"), "products")
    page = ann.post(page, filled(confirmed(world, ann, page))).url
    world.run()

    assert "Cells left alone: 1." in ann.get(page).text
    confirmed(world, ann, page)
    assert (mug("price"), world.stock("MUG")) == ((650,), (11, 0))


def test_the_commands_write_only_the_cells_that_were_edited(world, importer, export):
    change_mug(price=700, active=False, description="New")
    world.add_product("CABLE", price=1, stock=4)
    file = export(name="Big mug", stock=20)

    assert "1 updated" in importer.products(file)
    assert "1 updated" in importer.stock(file)
    assert mug("name", "price", "active", "description") == ("Big mug", 700, False, "New")
    assert (world.stock("MUG"), world.stock("CABLE")) == ((20, 0), (4, 0))


def test_a_cell_that_changed_on_both_sides_is_refused_until_its_check_is_emptied(
    world, importer, export
):
    send_off(world, 4)

    assert "since the export: MUG now has 11" in importer.refusal(
        export(stock=20), command="import_stock"
    )
    importer.stock(export(stock=20, **{"export check": ""}))
    assert world.stock("MUG") == (20, 0)


@pytest.mark.parametrize("check", ["k00000000 s00000000", "k1f"])
def test_another_rows_check_or_a_damaged_one_is_refused(world, importer, export, check):
    send_off(world, 4)
    refusal = importer.refusal(export(**{"export check": check}), command="import_stock")

    assert "column export check: This is not what the export gave MUG" in refusal


def test_a_spreadsheets_own_truth_values_are_read(importer, export):
    importer.products(export(active=False))

    assert mug("active") == (False,)


@pytest.mark.parametrize(
    ("work", "meanwhile", "message"),
    [
        (StockImport, lambda world: send_off(world, 2), "had 15 on hand, and now has 13"),
        (ProductImport, lambda world: change_mug(price=700), "Someone changed MUG"),
    ],
)
def test_a_change_between_the_check_and_the_save_is_not_overwritten(
    world, ann, importer, monkeypatch, work, meanwhile, message
):
    def overtaken(self, save=work.save, **notes):
        meanwhile(world)
        save(self, **notes)

    monkeypatch.setattr(work, "save", overtaken)
    with pytest.raises(CommandError, match=message):
        importer.run(f"import_{work.label.lower()}", "sku,price,stock\nMUG,6,14\nCABLE,1,1")

    assert (importer.catalog()["CABLE"][1] != 100, world.stock("CABLE")) == (True, (100, 0))


@pytest.mark.embedded
def test_no_two_columns_share_a_letter():
    assert len({column.letter for column in COLUMNS.values()}) == len(COLUMNS)
