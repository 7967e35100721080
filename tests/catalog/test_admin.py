"""A product's stock on its own form, and a group's variants on one page."""

import pytest

from catalog import contract as catalog
from catalog.admin.stock import StockedAdmin
from catalog.models import Product, ProductGroup
from inventory import contract as inventory
from inventory.models import Movement
from tests.admin.staff import errors, hidden, login
from tests.catalog.goods import Form, change, form_of, product_form
from tests.support.faults import databases_down, statements


def delete(client, row):
    url = f"/admin/catalog/{row._meta.model_name}/{row.pk}/delete/"
    return client.post(url, hidden(client.get(url)) | {"post": "yes"})


def test_a_new_product_gets_its_stock_on_the_same_form(world, operator):
    add = Form(operator, "/admin/catalog/product/add/")
    add(sku="MUG", name="Mug", price="5", on_hand=12, categories="Home>Kitchen\n\n Sale ")

    assert world.stock("MUG") == (12, 0)
    assert Movement.objects.get(sku="MUG").actor == "staff:olga"
    assert Product.objects.get(sku="MUG").categories == ["Home > Kitchen", "Sale"]


def test_a_product_joins_a_group_that_exists(shirt, operator):
    for group in ("9" * 30, "x"):
        assert list(errors(product_form(operator, "CABLE")(group=group))) == ["group"]

    product_form(operator, "CABLE")(group=shirt.pk, options="Size: 2 m")
    product_form(operator, "CABLE")(price="1")

    assert catalog.article_of("CABLE").handle == "shirt"


def test_stock_that_was_left_alone_is_not_put_back(world, operator):
    form = product_form(operator, "CABLE")
    inventory.set_on_hand({"CABLE": 60}, actor="tests")

    assert form(name="Lead").status_code == 302
    assert world.stock("CABLE") == (60, 0)


def test_counting_is_switched_off_and_on_from_the_form(world, operator):
    product_form(operator, "DRIVE")(counted="no")
    assert world.buy({"DRIVE": 3}).status == "confirmed"

    product_form(operator, "DRIVE")(counted="yes", on_hand=2)
    assert world.buy({"DRIVE": 3}).reason_code == "out_of_stock"
    assert world.stock("DRIVE") == (2, 0)


def test_a_count_that_was_overtaken_is_queried(world, operator):
    form = product_form(operator, "CABLE")
    inventory.set_on_hand({"CABLE": 60}, actor="tests")

    assert "changed this to “60”" in errors(form(on_hand=105))["on_hand"]
    assert world.stock("CABLE") == (60, 0)


def test_a_count_below_what_is_reserved_saves_nothing(world, operator):
    world.buy({"CABLE": 3})

    assert (
        "3 of them reserved"
        in errors(product_form(operator, "CABLE")(on_hand=2, name="X"))["on_hand"]
    )
    assert Product.objects.get(sku="CABLE").name == "USB-C cable"


def test_stock_that_moves_at_the_last_instant_takes_the_form_back(world, operator, monkeypatch):
    save_stock = StockedAdmin.save_stock

    def sell_first(*args):
        monkeypatch.undo()
        world.buy({"CABLE": 3})
        save_stock(*args)

    monkeypatch.setattr(StockedAdmin, "save_stock", sell_first)

    assert (
        "3 of them reserved"
        in errors(product_form(operator, "CABLE")(on_hand=2, name="X"))["on_hand"]
    )
    assert Product.objects.get(sku="CABLE").name == "USB-C cable"


@pytest.mark.parametrize("sees", [[], ["inventory.view_stock"]])
def test_stock_takes_its_own_permission(world, sees):
    form = product_form(login(permissions=["catalog.change_product", *sees]), "CABLE")

    assert form(on_hand=1, name="Lead").status_code == 302
    assert world.stock("CABLE") == (100, 0)
    assert ("Units on hand" in form.client.get(form.url).text) == bool(sees)


def test_a_product_can_be_edited_while_inventory_is_down(world, operator):
    with databases_down("inventory"):
        assert product_form(operator, "CABLE")(name="Lead").status_code == 302


@pytest.mark.parametrize("sold", [0, 5])
def test_a_product_with_stock_or_reservations_is_not_deleted(world, operator, sold):
    if sold:
        world.buy({"MOUSE": sold})

    page = delete(operator, Product.objects.get(sku="MOUSE"))

    assert f"MOUSE has 5 on hand, {sold} of them reserved" in page.text
    assert Product.objects.filter(sku="MOUSE").exists()


def test_nor_is_it_deleted_through_its_group(shirt, operator):
    assert "SH-M-RED has 9 on hand" in delete(operator, shirt).text
    assert "SH-M-RED has 9 on hand" in form_of(operator, shirt)(variants_1_DELETE="on").text
    assert shirt.variants.count() == 5

    form_of(operator, shirt)(variants_0_DELETE="on")
    assert shirt.variants.count() == 4
    inventory.set_on_hand({variant.sku: 0 for variant in shirt.variants.all()}, actor="tests")
    delete(operator, shirt)
    assert catalog.browse(search="linen").count == 0


def test_a_group_is_edited_with_its_prices_and_stock(world, shirt, operator):
    change("SH-L-RED", name="Linen shirt, long", tax_class="reduced")
    form = form_of(operator, shirt)

    reply = form(
        **{"name": "Flax shirt", "categories": "Summer"},
        **{"variants_0_price": "39", "variants_0_on_hand": 7, "variants_TOTAL_FORMS": 6},
        **{"variants_5_sku": "SH-XL", "variants_5_options": "Size: XL ;Colour:Red"},
        **{"variants_5_price": "50", "variants_5_on_hand": 3, "variants_5_active": "on"},
    )

    assert reply.status_code == 302
    first, _, long, _, _, new = shirt.variants.order_by("pk")
    assert (first.name, first.price, world.stock(first.sku)) == ("Flax shirt", 3900, (7, 0))
    assert (long.name, long.tax_class, long.categories) == (
        "Linen shirt, long",
        "reduced",
        ["Summer"],
    )
    assert (new.name, new.options) == ("Flax shirt", [["Size", "XL"], ["Colour", "Red"]])
    assert world.stock("SH-XL") == (3, 0)
    assert [tile.name for tile in catalog.browse(category="summer").tiles] == ["Flax shirt"]


def test_variants_are_made_from_lists_of_values(world, operator):
    world.add_product("TEE-S-RED", price=1, stock=0)
    add = Form(operator, "/admin/catalog/productgroup/add/")
    typed = {"name": "Tee", "handle": "tee", "new_options": "Size: S, M\r\nColour: Red, Sky blue,"}

    assert list(errors(add(**typed))) == ["new_price"]
    assert list(errors(add(**typed | {"new_options": "S, M"}))) == ["new_options"]
    add(**typed, new_price="20")
    group = ProductGroup.objects.get()
    form_of(operator, group)(new_options="size: m, L\nColour: Red", new_price="22")

    assert list(group.variants.order_by("pk").values_list("sku", "price")) == [
        *[(sku, 2000) for sku in ("TEE-S-RED-2", "TEE-S-SKY-BLUE", "TEE-M-RED", "TEE-M-SKY-BLUE")],
        ("TEE-L-RED", 2200),
    ]
    assert len(catalog.article("tee").offers) == 5
    assert catalog.browse(search="tee-l-red").count == 1


def test_options_with_punctuation_survive_an_edit(shirt, operator):
    options = [["Ratio: wide", "16:9; matt"]]
    change("SH-S-RED", options=options)

    form_of(operator, shirt)(variants_0_price="1")

    assert Product.objects.values_list("price", "options").get(sku="SH-S-RED") == (100, options)


def test_a_large_group_is_edited_a_page_at_a_time(shirt, operator):
    sizes = ", ".join(map(str, range(95)))
    form_of(operator, shirt)(new_options=f"Size: {sizes}", new_price="1")
    url = form_of(operator, shirt).url

    with statements() as seen:
        form = Form(operator, f"{url}?variants=2")
    Product.objects.get(sku="SH-S-RED").delete()  # which moves every row up by one

    assert len(seen) < 20
    assert form(variants_0_price="9", variants_39_price="9").status_code == 302
    assert [p.sku for p in shirt.variants.filter(price=900).order_by("pk")] == [
        "SHIRT-35",
        "SHIRT-74",
    ]


def test_a_viewer_reads_a_group_in_words(shirt):
    viewer = login("Viewers")
    page = viewer.get(form_of(viewer, shirt).url).text

    assert all(f"<p>{text}</p>" in page for text in ("Size: M; Colour: Red", "$45.00", "9"))
    assert "Clothing &gt; Tops" in viewer.get(product_form(viewer, "SH-M-RED").url).text


def test_a_groups_tile_is_made_again_as_often_for_five_changed_variants_as_for_one(shirt, operator):
    def remade(count, price):
        send = form_of(operator, shirt)
        with statements() as seen:
            send(**{f"variants_{n}_price": price for n in range(count)})
        assert shirt.variants.filter(price=100 * price).count() == count
        return sum('FROM "catalog_tile"' in sql for _, sql in seen)

    assert remade(5, price=7) == remade(1, price=8)
