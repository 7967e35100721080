"""The catalogue, a product and the cart."""

import re

import pytest

from catalog import contract as catalog
from catalog.models import Product
from tests.support.faults import statements


def add_many(count):
    catalog.add_products(catalog.Listing(f"N{n}", f"Nail {n:04}", 10) for n in range(count))


def test_the_catalogue_shows_prices_and_availability(buyer):
    page = buyer.open("/")

    assert "USB-C cable $250.00 In stock" in page
    assert "Wireless mouse $650.00 Only 5 left" in page
    assert "Portable drive $2,100.00 Sold out" in page
    assert not page.response.cookies


def test_pages_keep_the_search_and_list_each_product_once(buyer):
    add_many(50)

    pages = [buyer.open("/", q="nail", page=number) for number in (1, 2, 3)]

    listed = [name for page in pages for name in re.findall(r"Nail \d+", page.text)]
    assert listed == [f"Nail {n:04}" for n in range(50)]
    assert 'href="?q=nail&amp;page=2"' in pages[0].html


def test_a_broad_search_says_that_it_lists_only_the_first_matches(buyer):
    add_many(1000)

    assert "The first 960 products" in buyer.open("/", q="nail")


@pytest.mark.parametrize("page", ["0", "-1", "x", "9" * 30, "²"])
def test_a_page_that_does_not_exist_shows_one_that_does(buyer, page):
    assert "Wireless mouse" in buyer.open("/", page=page)


def test_a_page_runs_as_many_queries_however_much_it_shows(buyer):
    def queries():
        with statements() as seen:
            for url in ("/", "/?q=l", "/cart/", "/checkout/"):
                buyer.open(url)
        return len(seen)

    buyer.add("MOUSE")
    few = queries()
    add_many(100)
    buyer.add("CABLE"), buyer.add("LAMP")

    assert queries() == few


def test_a_withdrawn_product_leaves_the_shop_and_the_cart(buyer):
    buyer.add("MOUSE"), buyer.add("CABLE")
    form = buyer.review()
    mouse = Product.objects.get(sku="MOUSE")
    mouse.active = False
    mouse.save()

    assert "taken out of your cart: Wireless mouse" in buyer.send("/checkout/", form)
    assert "not on sale" in buyer.send("/cart/add/", sku="MOUSE")
    assert "Wireless mouse" not in buyer.open("/")
    assert "0 products" in buyer.open("/", q="mouse")
    assert buyer.open("/products/MOUSE/").status == 404
    assert buyer.cart == {"CABLE": 1}


def test_quantities_add_up_change_and_go(buyer):
    buyer.add("CABLE", 2)
    assert "Total $750.00" in buyer.add("CABLE")
    assert "Total $250.00" in buyer.send("/cart/set/", quantity=" 1 ")
    assert "Your cart is empty" in buyer.send("/cart/set/", quantity=0)


@pytest.mark.parametrize("quantity", ["", "-1", "1.5", "many", "9" * 30])
def test_a_bad_quantity_is_explained_and_changes_nothing(buyer, quantity):
    buyer.add("CABLE", 2)

    assert "Quantity:" in buyer.send("/cart/set/", quantity=quantity)
    assert buyer.cart == {"CABLE": 2}


def test_a_cart_too_dear_for_one_order_says_so(world, buyer):
    world.add_product("YACHT", price=99_999_999, stock=2)

    assert "An order may total at most" in buyer.add("YACHT", 2)
    assert buyer.open("/checkout/").path == "/cart/"


def test_any_sku_can_be_bought(world, buyer):
    world.add_product("0.5 l? #1 ü%20", price=100, stock=1)

    assert "Order confirmed" in buyer.buy("0.5 l? #1 ü%20")
