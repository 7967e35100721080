"""The audit against Stripe's lists."""

from datetime import timedelta
from uuid import UUID, uuid4

import pytest
from django.utils import timezone

from orders.models import Order
from payments import contract as payments
from payments import gateway, returns
from payments.models import GatewayEvent
from tests.gateways.support import GOOD, send_webhooks


def findings(**window):
    return [str(finding) for finding in payments.audit(**window)]


def pay_outside_the_saga(double, metadata):
    params = {"amount": 900, "currency": "usd", "payment_method": GOOD, "confirm": "true"}
    return double.account.create_intent(params | {"metadata": metadata})


@pytest.fixture
def intent(world, double):
    return double.charges(world.buy(payment_method=GOOD).id)[0]


def test_a_second_charge_is_found_behind_pages_of_other_peoples(double, intent):
    second = pay_outside_the_saga(double, intent["metadata"])
    for _ in range(120):
        pay_outside_the_saga(double, {})
        pay_outside_the_saga(double, {"shop_id": str(uuid4()), "order_id": str(uuid4())})
    double.plan("list_payment_intent", None, "429", "lose")

    assert findings() == [
        f"Order {intent['metadata']['order_id']}: the gateway holds 9.00 USD under "
        f"{second['id']}, which is not a payment that we know"
    ]
    assert double.count("list_payment_intent") == 3 + 2


def test_our_payments_are_still_ours_after_a_new_address_and_keys(double, intent, settings):
    pay_outside_the_saga(double, intent["metadata"] | {"order_id": str(uuid4())})
    settings.SHOP_BASE_URL, settings.SECRET_KEY = "https://moved.example", "another"
    settings.SHOP_STRIPE_SECRET_KEY = double.api.key = "sk_test_rolled"
    gateway.named.cache_clear()

    assert ["not a payment that we know" in finding for finding in findings()] == [True]


def test_a_charge_that_stripe_does_not_show_is_found(intent):
    intent.update(status="canceled", amount_received=0)

    assert ["the gateway shows 0.00 USD paid" in finding for finding in findings()] == [True]


def test_a_payment_that_stripe_has_never_heard_of_is_named(double, intent):
    double.account.all["payment_intent"].clear()
    del double.account.objects[intent["id"]]

    assert findings() == [
        f"Order {intent['metadata']['order_id']}: the gateway has no payment {intent['id']}"
    ]


def test_a_refund_that_we_have_not_heard_of_is_found_within_the_window(world, double, intent):
    double.account.create_refund({"payment_intent": intent["id"], "amount": 1000})
    world.clock.shift(timedelta(days=10))

    assert ["10.00 USD refunded" in finding for finding in findings()] == [True]
    assert findings(since=timezone.now() - timedelta(days=7)) == []


def test_a_pending_refund_may_have_ended_either_way_but_hides_nothing_else(world, double, intent):
    double.account.refunds_start_as = "pending"
    returns.owe([returns.Owe(UUID(intent["metadata"]["order_id"]), 500, "tests")])
    world.advance(5)
    for status in ("pending", "succeeded", "failed"):
        double.account.end_refund(double.account.all["refund"][0]["id"], status)
        assert findings() == []

    double.account.create_refund({"payment_intent": intent["id"], "amount": 1000})
    assert ["10.00 USD refunded" in finding for finding in findings()] == [True]


def test_a_page_that_was_paid_a_moment_ago_is_no_finding(world, double):
    order = world.buy(payment_method="")
    double.account.pay(payments.statement(order.id).reference)
    assert findings() == []

    world.advance(30, tick=30)
    double.requests.clear()
    assert findings() == []
    assert [request.name for request in double.requests] == [
        "list_refund",
        "list_dispute",
        "list_payment_intent",
    ]


def test_other_softwares_fractional_refund_does_not_stop_the_audit(world, double, intent):
    params = {"amount": 500_000, "currency": "huf", "payment_method": GOOD, "confirm": "true"}
    theirs = double.account.create_intent(params)
    double.account.create_refund({"payment_intent": theirs["id"], "amount": 123_450})
    double.account.dispute(theirs["id"], amount=50)
    send_webhooks(double)
    world.run()

    assert findings() == []
    assert not GatewayEvent.objects.exclude(read_at=None).exists()


def test_a_fractional_refund_of_our_payment_is_flagged_and_rounded_up(world, double):
    order = world.place({"MOUSE": 1}, payment_method=GOOD)
    Order.objects.update(currency="HUF")
    world.run()
    intent = double.charges(order.id)[0]["id"]
    double.account.create_refund({"payment_intent": intent, "amount": 123_450})
    send_webhooks(double)
    world.run()

    assert "it is 1234.50 HUF, which counts here as 1235 HUF" in world.attention(order)
    assert findings() == []


def test_an_audit_that_cannot_reach_stripe_does_not_pass(double, intent):
    double.weather = lambda request: "drop"

    assert findings() == ["Gateway stripe: its ledger could not be read: Stripe did not answer."]
