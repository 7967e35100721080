"""Groups, categories and descriptions, as buyers see them."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import transaction

from catalog import contract as catalog
from catalog.models import Product, ProductGroup
from inventory import contract as inventory
from shop.db.connections import release_connections
from tests.catalog.goods import change
from tests.support.faults import statements


def choices(page):
    """Each choice's words, and the SKU that it leads to."""
    links = re.findall(r'<a href="/products/([^/]+)/#option.*?>(.*?)</a>', page.html, re.S)
    return {" ".join(re.sub("<.*?>", "", words).split()): sku for sku, words in links}


def test_a_group_has_one_tile_at_its_lowest_price(shirt, buyer):
    page = buyer.open("/")

    assert page.text.count("Linen shirt") == 1
    assert "Linen shirt From $40.00 In stock" in page
    assert 'href="/groups/shirt/"' in page.html


def test_a_group_is_sold_out_only_when_every_variant_is(shirt, buyer):
    inventory.set_on_hand({"SH-M-RED": 0, "SH-L-RED": 0}, actor="tests")
    assert "$40.00 Only 2 left" in buyer.open("/", q="linen")
    inventory.set_on_hand({"SH-S-BLUE": 0}, actor="tests")
    assert "$40.00 Sold out" in buyer.open("/", q="linen")


def test_a_groups_page_opens_on_a_variant_that_can_be_bought(shirt, buyer):
    page = buyer.open("/groups/shirt/")

    assert choices(page) == {
        "S Sold out in Red": "SH-S-RED",
        "M": "SH-M-RED",
        "L": "SH-L-RED",
        "Red": "SH-M-RED",
        "Blue Sold out in M": "SH-M-BLUE",
    }
    buyer.send("/cart/add/")
    assert buyer.cart == {"SH-M-RED": 1}


def test_a_variants_own_address_chooses_it(shirt, buyer):
    page = buyer.open("/products/SH-L-RED/")

    assert "Linen shirt $45.00 Size: L" in page
    assert choices(page)["Blue With other options"] == "SH-S-BLUE"
    assert "Add to cart" not in buyer.open("/products/SH-S-RED/")


@pytest.mark.parametrize("options", [[], [["Size", "M"], ["Colour", "Red"]], [["Fit", "Slim"]]])
def test_every_variant_can_be_reached_whatever_its_options(shirt, buyer, options):
    change("SH-L-RED", options=options)

    assert "SH-L-RED" in choices(buyer.open("/products/SH-M-RED/")).values()


def test_a_variant_that_is_off_sale_is_nowhere(shirt, buyer):
    change("SH-S-RED", active=False, price=1)

    assert "SH-S-RED" not in buyer.open("/groups/shirt/").html
    assert buyer.open("/products/SH-S-RED/").status == 404
    assert "Linen shirt From $40.00" in buyer.open("/")


def test_a_group_and_its_categories_go_with_the_last_variant_on_sale(shirt, buyer):
    for variant in shirt.variants.all():
        change(variant.sku, active=False)

    assert not re.search("Linen|Clothing", buyer.open("/").text)
    for url in ("/groups/shirt/", "/categories/clothing/", "/categories/clothing/tops/"):
        assert buyer.open(url).status == 404


@pytest.mark.parametrize("sku", ["SH-S-RED", "SH-L-RED"])
def test_a_variant_that_leaves_its_group_takes_its_tile_and_words_with_it(shirt, sku):
    def tiles(search):
        return sorted(tile.handle or tile.sku for tile in catalog.browse(search=search).tiles)

    change(sku, description="Walrus")
    change(sku, group_id=None)
    assert (tiles("linen"), tiles("walrus")) == ([sku, "shirt"], [sku])
    change(sku, group_id=shirt.pk)
    assert tiles("linen") == tiles("walrus") == ["shirt"]
    shirt.delete()
    assert catalog.browse(search="linen").count == 0


@pytest.mark.services
def test_variants_that_are_added_at_once_make_one_tile(world):
    group = ProductGroup.objects.create(handle="sock", name="Sock")

    def add(n):
        with transaction.atomic(using="catalog"):
            Product.objects.create(sku=f"SOCK{n}", name="Sock", price=1, group=group)
        release_connections()

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(add, range(24)))

    assert [catalog.browse(search=f"sock{n}").count for n in range(24)] == [1] * 24


def test_a_category_lists_what_is_in_it_and_below_it(shirt, buyer):
    change("BACKPACK", categories=["Clothing > Bags & more", "Sale"])

    assert "Clothing Sale" in buyer.open("/")
    assert "Clothing 2 products Bags & more Tops" in buyer.open("/categories/clothing/")
    assert "Commuter backpack" in buyer.open("/categories/clothing/bags-more/")
    assert "Linen" not in buyer.page
    assert "All products Clothing Tops" in buyer.open("/groups/shirt/")
    assert buyer.open("/categories/tops/").status == 404


def test_any_category_has_an_address_of_its_own(world, buyer):
    names = ["C++", "C#", "..", "50% / off?", "お茶", "<b>"]
    for sku, name in zip(["MOUSE", "CABLE", "LAMP", "DOCK", "STAND", "DRIVE"], names, strict=True):
        change(sku, categories=[name])

    urls = re.findall(r'href="(/categories/.*?)"', buyer.open("/").html)

    assert [" 1 product " in buyer.open(url) for url in urls] == [True] * len(names)


def test_an_earlier_price_is_struck_through_only_if_it_is_higher(world, buyer):
    change("CABLE", compare_at_price=30000)
    change("MOUSE", compare_at_price=100)

    assert "$250.00 Earlier price: $300.00" in buyer.open("/")
    assert buyer.page.html.count("<s ") == 1
    assert "$250.00 Earlier price: $300.00" in buyer.open("/products/CABLE/")


def test_of_equally_cheap_variants_the_first_gives_the_earlier_price(shirt, buyer):
    change("SH-S-RED", compare_at_price=6000)
    change("SH-M-BLUE", compare_at_price=5000)

    assert "$40.00 Earlier price: $60.00" in buyer.open("/")


def test_a_formatted_description_keeps_its_formatting_and_nothing_else(world, buyer):
    html = (
        '<meta charset="utf-8"><h1 style="color:red">Soft</h1><script>alert(1)</script>'
        '<ul><li onclick="x()"><a href="javascript:x()">Cotton</a></ul></div><img src=x>'
    )
    change("CABLE", description=html, description_format="html")

    page = buyer.open("/products/CABLE/").html

    shown = '<h2>Soft</h2><ul><li><a rel="noopener noreferrer">Cotton</a></li></ul></div>'
    assert f'<div class="description">{shown}' in page
    assert '<meta name="description" content="Soft Cotton">' in page


def test_a_plain_description_stays_text(world, buyer):
    change("CABLE", description="Fits <b> & <i> ports")

    assert "Fits <b> & <i> ports" in buyer.open("/products/CABLE/")


def test_pages_run_as_many_queries_however_many_variants_there_are(shirt, buyer):
    def queries():
        with statements() as seen:
            for url in ("/", "/?q=linen", "/groups/shirt/", "/categories/clothing/"):
                buyer.open(url)
            for url in ("/api/products/", "/api/product-groups/"):
                buyer.client.get(url)
        return len(seen)

    few = queries()
    for n in range(20):
        group = ProductGroup.objects.create(handle=f"g{n}", name="Linen") if n % 2 else shirt
        Product.objects.create(sku=f"A{n}", name="A", price=n, group=group, categories=["Clothing"])

    assert queries() == few
