"""A buyer whose bank takes its time has done their part."""

import pytest

from orders.models import Order

pytestmark = pytest.mark.embedded


def debit(buyer, sku="CABLE"):
    buyer.add(sku)
    buyer.check_out()
    return buyer.choose("debit")


def test_the_page_says_what_is_happening_until_the_money_is_in(world, buyer):
    page = debit(buyer)
    assert ("Payment in progress" in page, "several days" in page, buyer.cart) == (True, True, {})

    world.advance(12)
    assert "Order confirmed" in buyer.open(page.path)


def test_it_is_neither_counted_as_unpaid_nor_replaced_by_the_next_checkout(buyer, settings):
    settings.SHOP_UNPAID_CHECKOUTS = settings.SHOP_CHECKOUT_UNITS = 1

    assert all("Payment in progress" in debit(buyer) for _ in range(3))
    assert list(Order.objects.values_list("status", flat=True)) == ["reserved"] * 3


def test_a_buyer_who_cancels_hears_that_it_will_be_refunded(world, buyer):
    path = debit(buyer).path
    assert "already on its way" in buyer.send(f"{path}cancel/")

    world.advance(12)
    assert "we have refunded" in buyer.open(path)
    assert world.findings() == []
