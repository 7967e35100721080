"""What holds for every program's export."""

import csv
import io

import pytest
from openpyxl import Workbook

from catalog.models import Image, ImportedChange
from shop.models import Alert
from tests.imports.test_admin import staff, upload
from tests.imports.test_stale_files import confirmed

every_sample = pytest.mark.parametrize("name", ["shopify", "shopify_current", "woocommerce"])
UNCHANGED = "0 created, 0 updated, 6 unchanged"


@every_sample
def test_importing_it_again_or_its_export_changes_nothing(importer, sample, name):
    assert "Products: 6 created, 0 updated, 0 unchanged" in importer.both(sample(name))
    before, history = importer.export(), ImportedChange.objects.count()

    unchecked = before.replace(b"export check", b"note")
    for file in (sample(name), before, unchecked, importer.export("xlsx")):
        output = importer.both(file)
        assert output.count(UNCHANGED) == 2
        assert "Groups of variants" not in output
        assert "Cells left alone" not in output
    assert (importer.export(), ImportedChange.objects.count()) == (before, history)


def as_workbook(rows):
    def typed(cell):
        is_number = cell.lstrip("-").replace(".", "", 1).isdecimal()
        return float(cell) if is_number else {"true": True, "false": False}.get(cell.lower(), cell)

    workbook = Workbook()
    for row in rows:
        workbook.active.append([typed(cell) for cell in row])
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def as_unicode_text(rows):
    csv.writer(file := io.StringIO(), delimiter="\t").writerows(rows)
    return file.getvalue().encode("utf-16")


def with_decimal_points(rows):
    pointed = (
        [f"{cell}.0" if cell.lstrip("-").isdecimal() else cell for cell in row] for row in rows
    )
    csv.writer(file := io.StringIO()).writerows(pointed)
    return file.getvalue()


@every_sample
@pytest.mark.embedded
@pytest.mark.parametrize("save", [as_workbook, as_unicode_text, with_decimal_points])
def test_it_reads_the_same_after_a_spreadsheet_has_saved_it(importer, sample, name, save):
    importer.both(sample(name))
    output = importer.both(save(csv.reader(io.StringIO(sample(name).lstrip("\ufeff")))))

    assert output.count(UNCHANGED) == 2
    assert "Groups of variants" not in output


@every_sample
def test_the_admin_imports_products_then_stock_and_fetches_the_images(
    world, importer, server, sample, name
):
    ann = staff("add_product", "change_product", "adjust_stock")
    page = upload(ann, sample(name).encode()).url
    world.run()
    preview = ann.get(page).text
    assert "6 to create" in preview
    assert "Backorders are not taken" in preview
    assert "6 new products have no stock yet" in preview
    assert not server.posts

    assert "6 created" in confirmed(world, ann, page).text
    page = ann.post(page, {"kind": "stock"}).url
    world.run()
    confirmed(world, ann, page)

    assert importer.both(sample(name)).count(UNCHANGED) == 2
    unready = Image.objects.exclude(state="ready").values_list("source_url", "state")
    assert list(unready) == [(f"{server.url}/missing.jpg", "failed")]
    assert "missing.jpg" in Alert.objects.get().message
    assert len(server.posts) == 4
    assert world.findings() == []
