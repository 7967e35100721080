"""Shop's own file holds every field of a product and of its group."""

import pytest
from django.core.management import CommandError

from backoffice.imports.products import ProductImport
from catalog import contract as catalog
from catalog.contract import ImageLink
from catalog.models import Image, Product, ProductGroup
from inventory.models import Movement
from tests.imports.conftest import edited
from tests.imports.test_admin import staff
from tests.imports.test_stale_files import confirmed, previewed

FILE = """\
sku,name,price,Earlier price,tax class,Weight (kg),ships,tracked,stock,categories,images,group,\
options,position,group name,group description,group description format,group images
A,Shirt,20,25,reduced,0.25,yes,yes,3,"Clothing>Tops, Food\\, drink",,shirt,Size: S; Fit: 1::2,1,\
Linen shirt,<b>Cool</b>,html,"{server}/a.jpg ""The ""front"" side""
{server}/b.jpg"
B,Shirt,21,,,,,,,,"{server}/a,b.jpg, {server}/c.jpg",shirt,Size: M,0,,,,
C,E-book,5,,exempt,,no,no,,,,,,,,,,
"""
TERMS = ("compare_at_price", "tax_class", "weight_grams", "ships", "categories")


@pytest.fixture
def file(importer, server):
    importer.both(content := FILE.replace("{server}", server.url))
    return content


def shirt(*fields):
    return tuple(catalog.stored_values(["shirt"], fields, owner="group")["shirt"].values())


def test_every_column_is_read(importer, server, file):
    assert importer.values(*TERMS, "group", "options", "position") == {
        "A": (
            *(2500, "reduced", 250, True, ["Clothing > Tops", "Food, drink"]),
            *("shirt", [["Size", "S"], ["Fit", "1:2"]], 1),
        ),
        "B": (None, "standard", 0, True, [], "shirt", [["Size", "M"]], 0),
        "C": (None, "exempt", 0, False, [], None, [], 0),
    }
    assert importer.levels() == {"A": 3, "C": None}
    assert [link.url.rpartition("/")[2] for link in importer.values("images")["B"]] == [
        "a,b.jpg",
        "c.jpg",
    ]
    assert shirt("name", "description", "description_format", "images") == (
        *("Linen shirt", "<b>Cool</b>", "html"),
        [
            ImageLink(f"{server.url}/a.jpg", 'The "front" side'),
            ImageLink(f"{server.url}/b.jpg", ""),
        ],
    )
    assert [tile.name for tile in catalog.browse(search="linen").tiles] == ["Linen shirt"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_an_export_rebuilds_them_all(importer, file, suffix):
    before, export = importer.export(), importer.export(suffix)
    Product.objects.all().delete()
    ProductGroup.objects.all().delete()
    importer.products(export)

    assert importer.export() == before


def test_a_blank_clears_what_can_be_empty_and_leaves_the_rest(importer, file):
    importer.both(f"sku,{','.join(TERMS)},tracked,group,options\nA,,,,,,,,\nC,,,,,,,,")

    assert importer.values(*TERMS, "group", "options")["A"] == (
        None,
        "reduced",
        250,
        True,
        [],
        None,
        [],
    )
    assert importer.levels()["C"] is None


def test_counting_is_switched_with_its_count_and_enters_the_ledger(importer, file, world):
    assert "1 created, 2 updated" in importer.stock("sku,tracked,stock\nA,no,\nB,no,\nC,yes,7")

    assert [importer.levels()[sku] for sku in "ABC"] == [None, None, 7]
    assert list(
        Movement.objects.filter(sku="C").order_by("pk").values_list("reason", "available")
    ) == [
        ("No longer tracked", 0),
        ("Tracked from now on", 0),
        ("Imported from upload.csv", 7),
    ]
    assert world.findings() == []


def test_a_new_group_is_named_after_its_first_variant(importer):
    importer.products("sku,name,price,group,options\nA,Shirt,1,shirt,Size: S")

    assert shirt("name") == ("Shirt",)


def test_only_the_row_that_names_a_group_clears_its_cells(importer, file):
    importer.products("sku,group,options,group name,group description\nB,shirt,Size: M,,")
    assert shirt("description") == ("<b>Cool</b>",)

    assert "0 new, 1 changed" in importer.products(edited(file, 2, **{"group description": ""}))
    assert shirt("description") == ("",)


def test_an_upload_and_an_alt_text_outlive_a_file_that_lacks_them(importer, server, file):
    Image.objects.create(
        product=Product.objects.get(sku="B"), name="x.jpg", state="ready", position=9
    )
    Image.objects.filter(product__sku="B").update(alt="Typed")

    assert "0 updated" in importer.products(file)
    assert "1 updated" in importer.products(f"sku,images\nB,{server.url}/c.jpg")
    assert [link.alt for link in importer.values("images")["B"]] == ["Typed", "Typed"]


def test_headings_that_an_older_file_used_for_something_else_stay_ignored(importer):
    report = importer.products("sku,name,price,Group,Position,Weight\nA,Pen,1,Office,B-12,2 oz")

    assert "Columns ignored: 'Group', 'Position', 'Weight'." in report
    assert importer.values("group") == {"A": None}


def test_an_accent_saved_in_another_form_is_no_edit(importer):
    importer.products("sku,name,price,category\nA,Café,1,Café")

    assert "1 unchanged" in importer.products("sku,name,category\nA,Cafe\u0301,Cafe\u0301")


@pytest.mark.parametrize(
    ("row", "heading", "cell", "message"),
    [
        (2, "tax class", "7 %", "tax_class: '7 %' is not a tax class"),
        (2, "Weight (kg)", "100001", "weight_grams: A weight must be from 0 to 100,000 kg"),
        (2, "images", "a.jpg", "images: 'a.jpg' is not an image's address"),
        (2, "options", "M", "options: Write each option with its name"),
        (2, "categories", "a>" * 9, "categories: A category has at most 8 levels"),
        (2, "position", "9" * 10, "position: A position must be"),
        (2, "group", "a/b", "group: 'a/b' cannot be used"),
        (2, "group description format", "md", "group_description_format: 'md' is neither"),
        (3, "group name", "Other", "group_name: Row 2 describes the group 'shirt' too"),
        (4, "group name", "Other", "group_name: This is about a group, but the row has none"),
    ],
)
def test_a_bad_cell_is_refused(importer, file, row, heading, cell, message):
    assert f"Row {row}, column {message}" in importer.refusal(edited(file, row, **{heading: cell}))


def move_on(server):
    ProductGroup.objects.update(name="Renamed", description="New")
    Product.objects.update(compare_at_price=9900, categories=["Sale"], options=[["Cut", "Slim"]])
    catalog.link_images("product", {"B": []})
    catalog.link_images("group", {"shirt": [ImageLink(f"{server.url}/new.jpg")]})


def test_an_old_export_puts_none_of_them_back(importer, server, file):
    export = importer.export()
    move_on(server)
    importer.stock("sku,tracked\nA,no\nC,yes")
    now = importer.export()
    importer.both(export)
    assert importer.export() == now

    refusal = importer.refusal(edited(export, 2, group_name="Mine", categories="Mine"))
    assert "group shirt now has 'Renamed'" in refusal
    assert "A now has 'Sale'" in refusal


def test_a_row_copied_to_add_a_variant_leaves_its_group_as_it_is_now(importer, server, file):
    export = importer.export()
    move_on(server)

    assert "1 created" in importer.products(edited(export, 2, sku="D"))
    assert shirt("name", "description") == ("Renamed", "New")


def test_a_group_is_written_only_as_it_was_previewed(world, importer, server, file):
    ann = staff("add_product", "change_product")
    renaming = edited(file, 2, **{"group name": "Mine"}).encode()
    first, second = (previewed(world, ann, renaming, "products") for _ in range(2))
    ProductGroup.objects.update(description="New")

    confirmed(world, ann, first)
    assert shirt("name", "description") == ("Mine", "New")
    move_on(server)
    assert "changed since the preview. group shirt now has" in confirmed(world, ann, second).text


@pytest.mark.parametrize(
    ("row", "cells", "message"),
    [(2, {"group name": "Mine"}, "group shirt"), (3, {"images": "{server}/z.jpg"}, "B")],
)
def test_a_change_between_the_check_and_the_save_is_kept(
    importer, server, file, monkeypatch, row, cells, message
):
    def overtaken(self, save=ProductImport.save, **notes):
        move_on(server)
        save(self, **notes)

    monkeypatch.setattr(ProductImport, "save", overtaken)
    with pytest.raises(CommandError, match=f"Someone changed {message} while"):
        importer.products(edited(file, row, **cells).replace("{server}", server.url))

    assert (shirt("name"), importer.values("images")["B"]) == (("Renamed",), [])
