"""An import's changes are on the History page of what it changed."""

import re
from html import unescape

from catalog import tasks
from catalog.models import ImportedChange, Product, ProductGroup
from tests.admin.staff import login
from tests.catalog.goods import product_form
from tests.imports.test_stale_files import confirmed, previewed

FILE = "sku,name,price,group,options,group name\nA,Shirt,{},shirt,Size: S,{}\n"


def history(client, row):
    page = client.get(f"/admin/catalog/{row._meta.model_name}/{row.pk}/history/").text
    return re.findall(r"<td>(.*)</td>\s*<td>(.*)</td>", unescape(page))


def test_imports_and_edits_are_listed_in_the_order_that_they_happened(world, importer):
    ann = login(superuser=True)
    importer.products(FILE.format(5, "Shirt"))
    world.advance(1)
    product_form(ann, "A")(name="Blouse")
    world.advance(1)
    confirmed(world, ann, previewed(world, ann, FILE.format(6, "Tops").encode(), "products"))

    change = "Imported from spring.csv: name 'Blouse' → 'Shirt', price 5.00 USD → 6.00 USD."
    assert history(ann, Product.objects.get(sku="A")) == [
        ("command line", "Added from upload.csv."),
        ("ann", "Changed Name."),
        ("ann", change),
    ]
    assert history(ann, ProductGroup.objects.get())[2:] == [
        ("ann", "Imported from spring.csv: name 'Shirt' → 'Tops'."),
        ("ann", f"A: {change}"),
    ]


def test_a_dry_run_or_a_refused_file_leaves_none(importer):
    importer.products(FILE.format(5, ""), "--dry-run")
    importer.refusal(FILE.format(5, "") + "B,Cap,free,,,")

    assert not ImportedChange.objects.exists()


def test_changes_are_forgotten_after_a_year(world, importer):
    def kept_after(days):
        world.clock.shift(days * 86_400)
        tasks.prune_history()
        return [each.summary[-9:] for each in ImportedChange.objects.filter(key="A")]

    importer.products(FILE.format(5, ""))
    assert kept_after(364) == ["load.csv."]
    importer.products(FILE.format(6, ""))
    assert (kept_after(2), kept_after(364)) == (["6.00 USD."], [])
