"""The page, the order and the charge agree on the money."""

import pytest

from catalog.models import Product, ShippingMethod, TaxRate
from orders.models import Order
from payments.sandbox.models import SandboxPayment
from promotions.models import Coupon
from tests.support.shoppers import DETAILS

pytestmark = pytest.mark.embedded


@pytest.fixture
def rates(world):
    ShippingMethod.objects.create(code="post", name="Post", price=500, countries=["US", "GB"])
    ShippingMethod.objects.create(code="air", name="Air", price=2000, countries=["US"])
    TaxRate.objects.create(country="US", region="TX", percent=10, on_shipping=False)
    TaxRate.objects.create(country="GB", percent=25, included=True)


def test_a_quarter_off_19_99_is_14_99_on_the_page_the_order_and_the_charge(world, buyer):
    world.add_product("BOOK", price=1999, stock=1)
    Coupon.objects.create(code="QUARTER", percent_off=25)
    buyer.add("BOOK")

    assert "Discount (QUARTER) −$5.00" in buyer.review(coupon=" quarter ")
    assert "Total $14.99" in buyer.page
    assert "$14.99" in buyer.send("/checkout/")
    assert "Total $14.99" in buyer.choose("pay")
    assert world.kept(Order.objects.get()) == (1499, 0)


def test_a_coupon_is_spread_over_the_lines_and_the_summary_adds_up(world, buyer):
    world.add_product("A", price=6000, stock=1)
    world.add_product("B", price=4000, stock=1)
    Coupon.objects.create(code="TEN", amount_off=1000)
    buyer.add("A")

    page = buyer.buy("B", coupon="ten")

    assert "A × 1 $60.00 B × 1 $40.00 Subtotal $100.00 Discount (TEN) −$10.00" in page
    assert "Total $90.00" in page
    assert [item["discount"] for item in Order.objects.get().items] == [600, 400]


def test_a_coupon_worth_more_than_the_order_never_reaches_the_gateway(buyer):
    Coupon.objects.create(code="GIFT", amount_off=99_999)
    buyer.add("MOUSE")

    assert "Total $0.00 Place order" in buyer.review(coupon="GIFT")
    assert "Order confirmed" in buyer.send("/checkout/")
    assert "There is nothing to pay" in buyer.page
    assert not SandboxPayment.objects.exists()
    assert buyer.cart == {}


def test_an_unknown_coupon_stops_the_order_and_says_so_beside_its_field(buyer):
    buyer.add("MOUSE")

    for page in (buyer.review(coupon="NOPE"), buyer.send("/checkout/")):
        assert 'id="id_coupon_error"><li>There is no such coupon.' in page.html
        assert page.fields["coupon"] == "NOPE"
    assert not Order.objects.exists()


def test_of_ten_buyers_with_one_coupon_none_silently_pays_full_price(shopper):
    Coupon.objects.create(code="ONCE", amount_off=5000, max_uses=1)
    buyers = [shopper(f"192.0.2.{n}") for n in range(10)]
    for buyer in buyers:
        buyer.add("CABLE")
        buyer.review(coupon="ONCE")
    # All are stored before the saga runs.
    waits = [buyer.client.post("/checkout/", buyer.page.fields).url for buyer in buyers]
    first, *rest = [buyer.open(url) for buyer, url in zip(buyers, waits, strict=True)]

    assert "$200.00" in first
    assert all("Your coupon could not be used" in page for page in rest)
    buyers[0].choose("decline")
    buyers[1].check_out(coupon="ONCE")
    assert "You paid $200.00." in buyers[1].choose("pay")


def test_shipping_and_tax_are_seen_before_they_are_charged(world, buyer, rates):
    buyer.add("CABLE")
    buyer.open("/checkout/")

    page = buyer.send("/checkout/", **DETAILS)
    assert "Shipping (Post) $5.00 Tax $25.00 Total $280.00" in page
    assert "The total is now $295.00" in buyer.send("/checkout/", shipping_method="air")
    assert not Order.objects.exists()
    buyer.send("/checkout/")
    assert "Shipping (Air) $20.00 Tax $25.00 Total $295.00" in buyer.choose("pay")
    assert world.kept(Order.objects.get(shipping_method="air")) == (29_500, 0)


def test_a_new_country_drops_a_method_that_does_not_serve_it(buyer, rates):
    buyer.add("CABLE")

    page = buyer.review(country="GB", region="", postal_code="sw1a1aa", shipping_method="air")

    assert page.fields["shipping_method"] == "post"
    assert "Total $255.00 Includes tax of $51.00" in page


def test_only_countries_that_are_served_are_offered_or_accepted(buyer, rates):
    buyer.add("CABLE")

    assert "France" not in buyer.review()
    page = buyer.send("/checkout/", country="FR", postal_code="75001")
    assert 'id="id_country_error"' in page.html
    assert not Order.objects.exists()


def test_a_guest_cannot_spend_points_or_name_a_customer_or_a_card(buyer):
    buyer.add("CABLE")
    buyer.review()

    buyer.send("/checkout/", points=100, customer="C001", payment_method="pm_ok")

    order = Order.objects.get()
    assert (order.points, order.customer, order.payment_method) == (0, "", "")


@pytest.mark.parametrize(("currency", "shown"), [("JPY", "¥1,999 "), ("KWD", "KWD1.999 ")])
def test_every_page_shows_the_currencys_own_decimals(world, buyer, settings, currency, shown):
    settings.SHOP_CURRENCY = currency
    Product.objects.all().delete()
    world.add_product("TEA", price=1999, stock=9)

    pages = [buyer.open("/"), buyer.open("/products/TEA/"), buyer.add("TEA"), buyer.review()]
    pages += [buyer.send("/checkout/"), buyer.choose("pay"), buyer.open("/orders/")]

    assert [page for page in pages if shown not in page] == []
