"""Nothing that was typed or chosen is lost in silence, and nothing that is sold out is left out."""

from django.core.files.uploadedfile import SimpleUploadedFile

from catalog.models import Product
from tests.admin.staff import filled, send

SOLD_OUT = "/admin/inventory/stock/?sold_out=yes"


def test_a_form_that_comes_back_says_which_files_to_choose_again(ann):
    url = f"/admin/catalog/product/{Product.objects.get(sku='MOUSE').pk}/change/"
    photo = SimpleUploadedFile("mouse.png", b"-")
    reply = ann.post(url, filled(ann.get(url)) | {"price": "dear", "images-0-upload": photo})

    assert "Nothing was saved, so choose “mouse.png” again" in reply.text


def test_sold_out_lists_products_that_never_had_stock(world, ann):
    world.add_product("GONE", price=100, stock=1, name="Last one")
    world.buy({"GONE": 1})
    Product.objects.create(sku="NEW", name="Just in", price=100)
    Product.objects.create(sku="OFF", name="Not on sale", price=100, active=False)
    page = ann.get(SOLD_OUT)

    assert "Last one" in page.text
    assert "1 product has never had stock" in page.text
    assert page.context["never_stocked"] == [("NEW", "Just in")]
    assert "Just in" not in ann.get(f"{SOLD_OUT}&q=gone").text

    send(ann, "/admin/inventory/stock/do/adjust_any/", sku="NEW", change="3", reason="Arrived.")
    assert "Just in" not in ann.get(SOLD_OUT).text
