"""A visitor can hold only so much stock, guess so many coupons, and try so many cards."""

import pytest
from django.core.cache import cache
from django.urls import reverse

from orders.models import Order
from promotions.models import Coupon
from shop.models import Alert
from storefront import attempts, limits
from tests.support.world import body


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


def test_one_network_holds_only_so_many_units_of_a_product(world, shopper, settings):
    settings.SHOP_CHECKOUT_UNITS = 10

    def hold(sku, units, address="192.0.2.1"):
        buyer = shopper(address)
        buyer.add(sku, units)
        return buyer.check_out()

    hold("CABLE", 7)
    refused = hold("CABLE", 4)

    assert (refused.status, "at most 10 of" in refused) == (429, True)
    for page in (hold("CABLE", 3), hold("MOUSE", 4), hold("CABLE", 10, "192.0.2.2")):
        assert page.path.startswith("/sandbox/")
    assert world.stock("CABLE") == (80, 20)


@pytest.fixture
def with_cart(shopper):
    def with_cart(address="192.0.2.1"):
        buyer = shopper(address)
        buyer.add("CABLE")
        return buyer

    return with_cart


def guess(buyer, *codes):
    return [buyer.review(coupon=code).status for code in codes]


def test_a_visitor_who_guesses_coupons_is_stopped_before_the_neighbours_are(world, with_cart):
    Coupon.objects.create(code="TEN", percent_off=10)
    guesser, most = with_cart(), limits.WRONG_CODES.visitor

    assert guess(guesser, *range(most + 2), "TEN") == [200] * most + [429] * 3
    assert "Too many codes" in guesser.page
    assert guesser.check_out(coupon="").path.startswith("/sandbox/")
    assert guess(with_cart(), "TNE", "TEN") == [200, 200]
    world.clock.shift(3601)
    assert guess(guesser, "TEN") == [200]


def test_only_different_wrong_codes_count_against_a_network(with_cart, monkeypatch):
    monkeypatch.setattr(limits, "WRONG_CODES", limits.Hourly(visitor=2, network=3))
    for code in ("A", "B", "C", "D"):
        Coupon.objects.create(code=code, percent_off=10)
    honest = with_cart()
    assert guess(honest, "A", "b", "C", "typo", "Typo ", "typo") == [200] * 6

    assert [guess(with_cart(), code) for code in "XYZD"] == [[200], [200], [429], [429]]
    cache.clear()
    assert guess(with_cart(), "D") == [429]
    assert guess(with_cart("192.0.2.2"), "D") == [200]
    assert honest.check_out(coupon="A").path.startswith("/sandbox/")
    assert Order.objects.get().coupon == "A"


def end_with(choice, buyer):
    """The status of the checkout, which ends with this choice if it reaches the gateway."""
    page = buyer.check_out()
    if page.status == 200:
        buyer.choose(choice)
    return page.status


def test_a_visitor_who_tests_cards_is_stopped_with_one_alert(world, with_cart):
    tester, most = with_cart(), limits.DECLINES.visitor

    assert [end_with("decline", tester) for _ in range(most + 2)] == [200] * most + [429] * 2
    assert "Too many payments have been declined" in tester.page
    assert (Alert.objects.get().kind, Order.objects.count()) == ("card_testing", most)
    assert end_with("pay", with_cart()) == 200
    world.clock.shift(3601)
    assert end_with("pay", tester) == 200


def test_a_network_earns_declines_by_paying_and_its_customers_pass(with_cart, monkeypatch):
    monkeypatch.setattr(limits, "DECLINES", limits.Hourly(visitor=2, network=2))
    customer = with_cart()
    end_with("pay", customer)

    assert [end_with("decline", with_cart()) for _ in range(4)] == [200, 200, 200, 429]
    assert end_with("pay", with_cart("192.0.2.2")) == 200
    customer.add("CABLE")
    assert end_with("pay", customer) == 200


def test_a_visitor_cannot_open_payment_pages_without_end(with_cart, monkeypatch):
    monkeypatch.setattr(limits, "ABANDONMENTS", limits.Hourly(visitor=3, network=100))
    buyer = with_cart()

    statuses = [buyer.check_out(line1=f"{number} Main St").status for number in range(4)]

    assert statuses == [200, 200, 200, 429]
    assert "left unpaid" in buyer.page


def test_reloads_prompt_the_gateway_only_so_often(world, gateway, with_cart):
    buyer = with_cart()
    paying = buyer.check_out()
    order = Order.objects.get()
    page, before = reverse("storefront:order", args=[order.id, order.secret]), gateway.calls.total()

    assert {buyer.open(page).status for _ in range(20)} == {200}
    assert gateway.calls.total() - before == limits.PROMPTS_A_MINUTE
    buyer.choose("pay", paying)
    world.advance(31)
    assert world.fresh(order).status == "confirmed"


def test_the_api_is_bound_by_none_of_them(world, api):
    for number in range(limits.DECLINES.network + 1):
        world.buy({"CABLE": 1}, payment_method="pm_declined")
        assert api.post("/api/quotes/", body(coupon=f"GUESS{number}")).status_code == 400

    assert world.buy({"CABLE": 60}).status == "confirmed"
