"""Browsing and ordering need only the catalog, the orders and the sessions."""

import pytest

from orders.models import Order
from promotions.models import Coupon
from storefront.outages import REST_SECONDS
from tests.support.faults import databases_down, statements

pytestmark = pytest.mark.embedded


@pytest.mark.parametrize("alias", ["inventory", "payments", "shipping", "promotions"])
def test_an_order_is_accepted_in_an_outage_and_completes_after_it(world, buyer, alias):
    with databases_down(alias):
        assert "Wireless mouse" in buyer.open("/")
        buyer.add("MOUSE")
        assert buyer.check_out().status == 200
        order = Order.objects.get()
        assert buyer.open(order.page_url).status == 200
    world.advance(30)

    buyer.open(world.fresh(order).action_url)
    assert "Order confirmed" in buyer.choose("pay")


def test_pages_leave_an_absent_inventory_alone_for_a_while(world, buyer):
    with databases_down("inventory"):
        assert "Stock is checked at checkout" in buyer.open("/")
    with statements() as seen:
        assert "Add to cart" in buyer.open("/products/DRIVE/")
    assert "inventory" not in dict(seen)

    world.clock.shift(REST_SECONDS + 1)
    assert "Sold out" in buyer.open("/products/DRIVE/")


def test_goods_leave_the_cart_when_paid_for_and_return_if_the_order_then_fails(world, buyer):
    with databases_down("shipping"):
        assert "Payment received" in buyer.buy("MOUSE", line1="REFUSE")
        assert buyer.cart == {}
    world.advance(30)

    assert buyer.cart == {"MOUSE": 1}


def test_a_coupon_that_cannot_be_checked_is_not_silently_dropped(buyer):
    Coupon.objects.create(code="TEN", percent_off=10)
    buyer.add("MOUSE")

    with databases_down("promotions"):
        assert "We cannot check coupons just now" in buyer.check_out(coupon="TEN")
    assert not Order.objects.exists()


def test_without_payments_a_failed_order_does_not_claim_to_know_about_the_money(world, buyer):
    order = world.buy(address={"line1": "REFUSE"})

    with databases_down("payments"):
        assert "If you were charged, you will be refunded" in buyer.open(order.page_url)


def test_browsing_goes_on_without_the_orders_database(buyer):
    buyer.add("MOUSE")
    buyer.check_out()

    with databases_down("orders"):
        assert "Wireless mouse" in buyer.open("/")
        assert buyer.open("/orders/").status == 503


def test_without_the_catalog_a_page_asks_the_buyer_to_come_back(buyer):
    with databases_down("catalog", "default"):
        page = buyer.open("/")

    assert page.status == 503
    assert "Please try again in a moment" in page
