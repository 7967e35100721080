"""Unpaid checkouts hold stock, so a visitor can open only so many, of only so much."""

import pytest
from django.core.cache import cache

from orders.models import Order
from storefront import attempts


@pytest.fixture
def hold(shopper, settings):
    """Checks out from an address with fresh cookies, and does not pay."""
    settings.SHOP_UNPAID_CHECKOUTS = 2

    def hold(address):
        buyer = shopper(address)
        buyer.add("CABLE")
        buyer.check_out()
        return buyer

    return hold


@pytest.mark.parametrize(
    ("addresses", "elsewhere"),
    [
        (["192.0.2.1", "192.0.2.1", "::ffff:192.0.2.1"], "192.0.2.2"),
        (["2001:db8::1", "2001:db8::2", "2001:db8::f:3"], "2001:db8:0:1::1"),
    ],
)
def test_neither_new_cookies_nor_an_empty_cache_lift_the_limit(world, hold, addresses, elsewhere):
    hold(addresses[0]), hold(addresses[1])
    cache.clear()

    refused = hold(addresses[2])

    assert refused.page.status == 429
    assert "the limit is 2" in refused.page
    assert (Order.objects.count(), refused.cart) == (2, {"CABLE": 1})
    assert hold(elsewhere).page.path.startswith("/sandbox/")


def test_paying_makes_room_and_trying_again_needs_none(hold):
    first, second = hold("192.0.2.1"), hold("192.0.2.1")

    assert second.check_out(line1="2 Other St").path.startswith("/sandbox/")
    first.choose("pay")
    assert hold("192.0.2.1").page.path.startswith("/sandbox/")


def test_checkouts_sent_together_cannot_all_slip_under_the_limit(world, hold, monkeypatch):
    place = attempts.place

    def after_two_others(*args, **kwargs):
        monkeypatch.setattr(attempts, "place", place)
        hold("192.0.2.1"), hold("192.0.2.1")
        return place(*args, **kwargs)

    monkeypatch.setattr(attempts, "place", after_two_others)

    assert hold("192.0.2.1").page.status == 429
    world.run()
    assert world.stock("CABLE") == (98, 2)


def test_a_cart_holds_only_so_many_units(buyer, settings):
    settings.SHOP_CHECKOUT_UNITS = 4
    buyer.add("CABLE", 3)

    assert "at most 4 items" in buyer.add("MOUSE", 2)
    assert buyer.cart == {"CABLE": 3}


def test_a_cart_over_a_lowered_limit_cannot_check_out_until_it_is_reduced(buyer, settings):
    buyer.add("CABLE", 9)
    form = buyer.review()
    settings.SHOP_CHECKOUT_UNITS = 4

    assert "at most 4 items" in buyer.send("/checkout/", form)
    assert not Order.objects.exists()
    assert "at most" not in buyer.send("/cart/set/", quantity=4)
