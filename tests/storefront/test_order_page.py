"""What an order's page tells its buyer, and nobody else."""

import pytest

from orders.models import Order
from payments.gateway import State
from payments.sandbox import ledger
from payments.sandbox.models import SandboxPayment
from shipping import contract as shipping


def path(order):
    return f"/orders/{order.id}/{order.secret}/"


@pytest.mark.parametrize(
    ("fields", "headline", "money"),
    [
        ({}, "Order confirmed", "You paid $32,000.00."),
        ({"payment_method": "pm_declined"}, "was declined", "You have not been charged."),
        ({"items": {"LAPTOP": 11}}, "enough in stock", "You have not been charged."),
        ({"address": {"line1": "REFUSE"}}, "cannot deliver", "we have refunded $32,000.00."),
        (
            {"address": {"line1": "REFUSE"}, "payment_method": "pm_refund_fails"},
            "cannot deliver",
            "We are refunding $32,000.00",
        ),
    ],
)
def test_it_says_what_happened_and_what_became_of_the_money(world, buyer, fields, headline, money):
    page = buyer.open(world.buy(**fields).page_url)

    assert headline in page
    assert money in page


def test_it_does_not_say_uncharged_while_the_gateway_might_have_the_money(world, gateway, buyer):
    order = world.buy(payment_method="")
    buyer.open(order.page_url)
    gateway.down = True

    page = buyer.send(f"{path(order)}cancel/")

    assert "If it went through, you will be refunded in full." in page
    assert "not been charged" not in page


def test_a_buyer_who_returns_while_the_gateway_is_down_is_not_told_to_pay(world, gateway, buyer):
    order = world.buy(payment_method="")
    gateway.down = True

    assert "If you have paid, do not pay again." in buyer.open(order.page_url)


def test_coming_back_from_the_gateway_proves_nothing(world, buyer):
    order = world.buy(payment_method="")

    page = buyer.open(order.page_url, redirect_status="succeeded")

    assert "Waiting for your payment" in page
    assert f'href="{order.action_url}"' in page.html


def test_opening_it_asks_the_gateway_but_polling_does_not(world, buyer):
    order = world.buy(payment_method="")
    ledger.move(SandboxPayment.objects.get().pk, [State.NEEDS_BUYER], State.PAID)

    assert "Waiting for your payment" in buyer.open(f"{path(order)}latest/")
    assert not world.queue
    assert "Order confirmed" in buyer.open(path(order))


def test_a_payment_that_is_clearing_is_not_replaced_by_the_next_purchase(world, buyer):
    buyer.add("MOUSE")
    buyer.check_out()
    ledger.move(SandboxPayment.objects.get().pk, [State.NEEDS_BUYER], State.PROCESSING)

    assert "no need to pay again" in buyer.open(Order.objects.get().page_url)
    buyer.buy("CABLE")
    assert (world.stock("MOUSE"), world.stock("CABLE")) == ((4, 1), (99, 1))


def test_a_buyer_can_cancel_a_confirmed_order(world, buyer):
    page = buyer.buy("MOUSE")

    page = buyer.send(f"{page.path}cancel/")

    assert "Order cancelled" in page
    assert "we have refunded $650.00" in page
    assert (world.stock("MOUSE"), buyer.cart) == ((5, 0), {})


def test_once_dispatched_it_shows_tracking_and_cannot_be_cancelled(world, buyer):
    before = buyer.buy("MOUSE")
    order = Order.objects.get()
    world.run()
    shipping.dispatch(order.id, tracking_number="1Z999", actor="tests")
    world.run()

    page = buyer.send(f"{before.path}cancel/", before)

    assert "too late to cancel" in page
    assert "Tracking number: 1Z999" in page
    assert "Cancel this order" not in page
    assert world.kept(order) == (65_000, 0)


def test_it_needs_the_secret(world, buyer):
    order, other = world.buy(), world.buy()
    own = buyer.open(other.page_url)
    wrong = f"/orders/{order.id}/{other.secret}/"

    assert {buyer.open(wrong + tail).status for tail in ("", "latest/", "pay/")} == {404}
    assert buyer.send(f"{wrong}cancel/", own).status == 404


def test_its_address_is_kept_from_caches_search_engines_and_other_sites(world, buyer):
    order = world.buy(payment_method="")

    for url in (order.page_url, f"{order.page_url}latest/", order.action_url):
        headers = buyer.open(url).response.headers
        assert "no-store" in headers["Cache-Control"]
        assert "noindex" in headers["X-Robots-Tag"]
        assert headers["Referrer-Policy"] == "same-origin"


def test_my_orders_lists_only_this_browsers_and_outlasts_its_session(shopper):
    ada, bob = shopper(), shopper()
    ada.buy("MOUSE"), bob.buy("CABLE")
    ada.client.session.flush()

    assert "Wireless mouse" in ada.open("/orders/")
    assert "USB-C cable" not in ada.page
    assert "No orders yet" in shopper().open("/orders/")


def test_an_api_only_shop_keeps_just_the_order_page_and_the_gateways(world, buyer, settings):
    settings.SHOP_STOREFRONT = False
    order = world.buy(payment_method="")

    for url in ("/", "/products/MOUSE/", "/cart/", "/checkout/", "/orders/"):
        assert buyer.open(url).status == 404
    buyer.open(order.action_url)
    page = buyer.choose("pay")
    assert "Order confirmed" in page
    assert 'href="/cart/"' not in page.html
    assert "Order cancelled" in buyer.send(f"{page.path}cancel/")
