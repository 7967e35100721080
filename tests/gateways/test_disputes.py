"""Disputes at Stripe, followed to their outcome."""

from datetime import timedelta
from typing import get_args

import pytest
import stripe

from orders import recovery
from orders.cancelling import cancel
from payments import contract as payments
from payments import gateway, gateway_events
from payments.models import Movement, Payment
from payments.stripe.objects import from_dispute
from shipping import contract as shipping
from shop.errors import Conflict
from tests.gateways.support import GOOD, send_webhooks
from tests.support.returns import make_return, refundable

SIGNED = {"actor": "tests", "reason": "A test."}
STATES = {
    "warning_needs_response": "inquiry",
    "warning_under_review": "inquiry",
    "warning_closed": "closed",
    "needs_response": "open",
    "under_review": "open",
    "appeal_needs_response": "open",
    "appeal_under_review": "open",
    "won": "won",
    "lost": "lost",
    "prevented": "closed",
}


@pytest.fixture
def order(world, double):
    world.add_product("BOOK", price=1999, stock=5)
    return world.buy({"BOOK": 1}, payment_method=GOOD)


class Bank:
    def __init__(self, world, double, order):
        self.world, self.double, self.intent = world, double, double.charges(order.id)[0]["id"]

    def opens(self, **fields):
        self.dispute = self.double.account.dispute(self.intent, **fields)["id"]
        self.is_heard()

    def decides(self, status):
        self.double.account.move_dispute(self.dispute, status)
        self.is_heard()

    def is_heard(self):
        send_webhooks(self.double, times=2)
        self.world.run()


@pytest.fixture
def bank(world, double, order):
    return Bank(world, double, order)


def balance(order):
    return payments.statement(order.id).balance


def cancelled(world, order):
    cancel(order, actor="tests")
    world.advance(5)
    return world.fresh(order)


def dispatched(world, order):
    shipping.dispatch(order.id, tracking_number="T1", actor="tests")
    world.run()


def take_back(world, order, amount):
    make_return(order, amount)
    world.run()


def test_every_status_in_the_sdks_type_has_its_meaning():
    hint = stripe.Dispute.__annotations__["status"]
    dispute = {"id": "dp_1", "amount": 1, "currency": "usd", "reason": "general"}

    found = {s: from_dispute(dispute | {"status": s}).state for s in get_args(get_args(hint)[0])}
    assert found == STATES
    paid_off = dispute | {"status": "prevented", "balance_transactions": [{"amount": -1}]}
    assert from_dispute(paid_off).state == "lost"


def test_a_charged_back_order_ends_cancelled_with_nothing_owed(world, double, order, bank):
    bank.opens()
    bank.decides("lost")
    order = cancelled(world, order)

    assert (order.status, order.needs_attention, balance(order).owed) == ("cancelled", False, 0)
    assert payments.statement(order.id).status == "charged_back"
    assert (double.count("create_refund"), world.findings()) == (0, [])


def test_a_cancellation_learns_of_a_chargeback_that_no_event_told_of(world, double, order, bank):
    double.account.dispute(bank.intent, status="lost")

    assert (cancelled(world, order).status, double.count("create_refund")) == ("cancelled", 1)
    assert world.findings() == []


def test_disputed_money_cannot_be_paid_by_hand_and_is_owed_again_if_the_shop_wins(
    world, double, order, bank
):
    bank.opens()
    assert cancelled(world, order).status == "cancelled"
    with pytest.raises(Conflict, match=r"bank has taken back 19\.99 USD"):
        recovery.take_over_refund(order, amount=1999, **SIGNED)
    assert double.count("create_refund") == 0

    bank.decides("won")
    assert (double.kept(order.id), world.fresh(order).needs_attention) == ((1999, 1999), False)
    assert (payments.statement(order.id).status, world.findings()) == ("refunded", [])


def test_a_debt_that_returns_and_cannot_be_paid_goes_to_an_operator(world, double, order, bank):
    bank.opens()
    cancelled(world, order)
    double.plan("create_refund", "400")
    bank.decides("won")

    assert "19.99 USD failed, so the buyer is still owed it" in world.attention(order)


def test_an_inquiry_withdraws_nothing_and_ends_by_itself(world, double, order, bank):
    bank.opens(status="warning_needs_response")
    assert "has withdrawn nothing" in world.attention(order)
    assert (cancelled(world, order).status, double.kept(order.id)) == ("cancelled", (1999, 1999))

    bank.decides("warning_closed")
    assert (world.fresh(order).needs_attention, world.findings()) == (False, [])


def test_only_the_rest_of_a_partly_disputed_payment_is_owed(world, double, order, bank):
    bank.opens(amount=500)
    bank.decides("lost")
    order = cancelled(world, order)
    world.advance(600, tick=100)
    assert (order.status, balance(order).owed) == ("compensating", 1499)
    assert (world.fresh(order).needs_attention, double.count("create_refund")) == (True, 1)

    recovery.record_refund(order, recovery.take_over_refund(order, amount=1499, **SIGNED), **SIGNED)
    world.run()
    order = world.fresh(order)
    assert (order.status, order.needs_attention, world.findings()) == ("cancelled", False, [])


def test_a_chargeback_after_a_refund_shows_as_overpaid(world, order, bank):
    dispatched(world, order)
    take_back(world, order, 500)
    bank.opens()
    assert "overpaid by 5.00 USD" in world.attention(order)
    assert (refundable(order), world.findings()) == (0, [])

    bank.decides("won")
    assert (world.fresh(order).needs_attention, refundable(order)) == (False, 1499)


def test_each_movement_keeps_the_day_on_which_it_was_booked(world, double, order, bank):
    dispatched(world, order)
    for happen in (
        lambda: take_back(world, order, 500),
        lambda: double.account.end_refund(double.account.all["refund"][0]["id"], "failed"),
        bank.opens,
        lambda: bank.decides("under_review"),
        lambda: bank.decides("won"),
    ):
        world.clock.shift(timedelta(days=1))
        happen()
        bank.is_heard()

    charged_at = Payment.objects.get().charged_at
    assert [
        ((m.at - charged_at).days, m.kind, m.amount) for m in Movement.objects.order_by("pk")
    ] == [
        (1, "refund", -500),
        (2, "refund", 500),
        (3, "chargeback", -1999),
        (5, "chargeback", 1999),
        (5, "refund", -500),
    ]


def test_an_older_reading_of_a_dispute_never_overwrites_a_newer(order, bank, monkeypatch):
    bank.opens(status="warning_needs_response")
    bank.double.account.move_dispute(bank.dispute, "needs_response")
    provider = gateway.named("stripe")
    read = provider.disputes

    def overtaken(reference):
        stale = read(reference)
        monkeypatch.setattr(provider, "disputes", read)
        bank.decides("won")
        return stale

    monkeypatch.setattr(provider, "disputes", overtaken)

    assert not gateway_events.refresh(Payment.objects.get())
    assert [dispute.status for dispute in payments.statement(order.id).disputes] == ["won"]


def test_the_audit_finds_a_chargeback_that_the_shop_has_not_heard_of(world, double, bank):
    double.account.dispute(bank.intent, amount=500)

    assert ["5.00 USD charged back" in finding for finding in world.findings()] == [True]
