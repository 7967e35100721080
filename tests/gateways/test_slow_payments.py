"""Bank debits and vouchers: the buyer has left the page, and the money takes days."""

from datetime import timedelta

import pytest
from stripe import params as shapes

from orders.cancelling import cancel
from orders.checkout import CHECKOUT
from payments import contract as payments
from saga.chains import engine_of
from shipping import contract as shipping
from shop.db import clock
from tests.gateways.double.account import CUSTOMER, SAVED, ApiError
from tests.gateways.double.params import check
from tests.gateways.support import send_webhooks
from tests.support.faults import databases_down

LAPTOP, HOUR, DAY = 3_200_000, 3600, 24 * 3600


def session(order):
    return payments.statement(order.id).reference


def debit(world, double, method="sepa_debit"):
    order = world.buy(payment_method=None)
    double.account.pay_slowly(session(order), method)
    return hear(world, double, order)


def hear(world, double, order):
    send_webhooks(double)
    world.run()
    return world.fresh(order)


def wait(world, order, seconds):
    """From one of the order's due times to the next, so that none of its polls is skipped."""
    end = clock.now() + timedelta(seconds=seconds)
    while (due_at := world.fresh(order).due_at) and due_at <= end:
        world.clock.shift(due_at - clock.now())
        engine_of(CHECKOUT).notify()
        world.run()
    world.clock.shift(end - clock.now())
    return world.fresh(order)


def subjects(mailoutbox):
    return [mail.subject.split(" ", 2)[2] for mail in mailoutbox]


def test_the_page_offers_what_the_account_has_turned_on(world, double):
    order = world.buy(payment_method=None)

    assert double.account.get(session(order))["payment_method_types"] == double.account.turned_on


def test_a_debit_keeps_its_stock_for_days_on_few_reads_and_then_ships(world, double, mailoutbox):
    order = wait(world, debit(world, double), 5 * DAY)

    assert (order.status, order.awaiting, order.action_url) == ("reserved", "provider", "")
    assert (world.stock("LAPTOP"), list(shipping.holdings([order.id]))) == ((9, 1), [])
    assert double.count("read") < 50
    assert (order.needs_attention, world.findings()) == (False, [])

    double.account.clear(session(order))
    assert hear(world, double, order).status == "confirmed"
    assert subjects(mailoutbox) == ["is waiting for your payment to clear", "is confirmed"]
    assert (double.kept(order.id), world.findings()) == ((LAPTOP, 0), [])


@pytest.mark.parametrize("webhooks", [True, False])
def test_a_debit_that_fails_days_later_releases_the_stock(world, double, mailoutbox, webhooks):
    order = debit(world, double)
    type(order).objects.update(caller="visitor:1")  # who is not mailed about a decline on the page
    wait(world, order, 3 * DAY)

    double.account.clear(session(order), good=False)
    order = hear(world, double, order) if webhooks else wait(world, order, 6 * HOUR)

    assert (order.status, order.reason_code) == ("cancelled", "payment_declined")
    assert order.reason == "The payment did not go through at your bank."
    assert subjects(mailoutbox)[1:] == ["is cancelled"]
    assert "not been charged" in mailoutbox[-1].body
    assert (world.stock("LAPTOP"), world.findings()) == ((10, 0), [])


@pytest.mark.parametrize("good", [True, False])
def test_a_cancelled_debit_frees_its_stock_and_is_refunded_if_it_clears(
    world, double, mailoutbox, good
):
    cancel(order := debit(world, double), actor="tests")
    order = wait(world, order, 5 * DAY)

    assert (order.status, order.needs_attention) == ("compensating", False)
    assert (world.stock("LAPTOP"), double.count("read") < 50) == ((10, 0), True)
    assert subjects(mailoutbox)[1:] == ["is being cancelled"]

    double.account.clear(session(order), good=good)
    assert hear(world, double, order).status == "cancelled"
    assert (double.kept(order.id), world.findings()) == ((LAPTOP * good,) * 2, [])


def test_a_debit_that_never_ends_frees_its_stock_and_calls_an_operator(world, double, settings):
    settings.SHOP_PAYMENT_PROCESSING_SECONDS = 2 * DAY
    order = wait(world, debit(world, double), 2 * DAY + 1)

    assert (order.reason_code, world.stock("LAPTOP")) == ("payment_expired", (10, 0))
    assert "still processing" in world.attention(order)

    double.account.clear(session(order))
    order = hear(world, double, order)
    assert (order.status, order.needs_attention) == ("cancelled", False)
    assert double.kept(order.id) == (LAPTOP, LAPTOP)


def test_an_outage_does_not_call_a_debit_off(world, double):
    order = debit(world, double)
    with databases_down("payments"):
        wait(world, order, HOUR)
    double.account.clear(session(order))

    assert hear(world, double, order).status == "confirmed"


def test_a_voucher_outlasts_the_window_and_the_buyer_can_find_it_again(world, double):
    order = wait(world, debit(world, double, "oxxo"), DAY)
    assert (order.awaiting, "/voucher/" in order.action_url) == ("buyer", True)

    double.account.clear(session(order))
    assert hear(world, double, order).status == "confirmed"


@pytest.mark.parametrize(
    ("customer", "status"), [(CUSTOMER, "confirmed"), (None, "cancelled"), ("cus_x", "cancelled")]
)
def test_a_saved_card_is_charged_only_with_its_customer(world, double, customer, status):
    order = world.buy(payment_method=SAVED, gateway_customer=customer)

    assert (order.status, order.reason_code in ("", "payment_declined")) == (status, True)


def test_a_known_customer_gets_their_own_page(world, double):
    order = world.buy(payment_method=None, gateway_customer=CUSTOMER)

    assert double.account.get(session(order))["customer"] == CUSTOMER


@pytest.mark.parametrize(
    "wrong",
    [
        {"amount": "1.50"},
        {"capture_method": "later"},
        {"automatic_payment_methods": {"enabled": "yes"}},
        {"automatic_payment_methods": "true"},
        {"allowed_payment_method_types": ["cheque"]},
        {"metadata": {"a": {"b": "c"}}},
    ],
)
def test_the_double_refuses_a_wrong_type_or_value(wrong):
    check(right := {"amount": "100", "currency": "usd"}, shapes.PaymentIntentCreateParams)
    with pytest.raises(ApiError):
        check(right | wrong, shapes.PaymentIntentCreateParams)


def test_the_sandboxs_slow_payment_clears_after_ten_seconds(world, settings):
    settings.SHOP_PAYMENT_WINDOW_SECONDS = 2
    order = world.buy(payment_method="pm_slow")
    world.advance(9)
    assert (world.fresh(order).awaiting, world.kept(order)) == ("provider", (0, 0))

    world.advance(3)
    assert (world.fresh(order).status, world.findings()) == ("confirmed", [])
