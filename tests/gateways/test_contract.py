"""What the saga relies on from any gateway. Each test runs on the sandbox and on Stripe."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from payments.gateway import GatewayError, RefundState, State, named
from payments.sandbox import ledger
from tests.gateways import support

pytestmark = pytest.mark.embedded


class Provider:
    """A gateway, its names for kinds of card, and a buyer who acts on its pages."""

    def __init__(self, name, methods, act):
        self.gateway, self.methods, self.act = named(name), methods | {"page": ""}, act

    def open(self, kind):
        self.charge = support.charge(self.methods[kind])
        later = timezone.now() + timedelta(minutes=30)
        self.reference = self.gateway.open(self.charge, expires_at=later).reference
        return self.read()

    def attempt(self, kind):
        self.open(kind)
        return self.confirm()

    def confirm(self):
        return self.gateway.confirm(self.reference, self.charge)

    def read(self):
        return self.gateway.read(self.reference)

    def cancel(self):
        return self.gateway.cancel(self.reference)

    def buyer_pays(self):
        self.act(self.reference)

    def refund(self, amount, key=None):
        return self.gateway.refund(self.reference, key=key or uuid4(), amount=amount)

    def books(self, since=None):
        return [(e.order_id, e.paid, e.refunded) for e in self.gateway.ledger(since=since)]


@pytest.fixture(params=["sandbox", "stripe"])
def provider(request, world):
    if request.param == "sandbox":
        methods = {"good": "pm_ok", "declined": "pm_declined", "challenged": "pm_3ds"}
        return Provider(
            "sandbox", methods, lambda ref: ledger.move(ref, [State.NEEDS_BUYER], State.PAID)
        )
    double = request.getfixturevalue("double")
    methods = {"good": support.GOOD, "declined": support.DECLINED, "challenged": support.CHALLENGED}
    return Provider("stripe", methods, double.account.pay)


@pytest.fixture(params=["good", "page"])
def paid(request, provider):
    provider.attempt(request.param)
    provider.buyer_pays()
    return provider


def test_opening_moves_no_money(provider):
    opened = provider.open("good")

    assert (opened.state, opened.amount, opened.currency) == (State.OPEN, 1999, "USD")
    assert opened.order_id == provider.charge.order_id
    assert provider.books() == []


def test_confirming_twice_charges_once(provider):
    assert [provider.attempt("good").state, provider.confirm().state] == [State.PAID] * 2
    assert provider.books() == [(provider.charge.order_id, 1999, 0)]


def test_a_decline_says_why_and_is_not_tried_again(provider):
    declined = provider.attempt("declined")

    assert (declined.state, "declined" in declined.message) == (State.DECLINED, True)
    assert provider.confirm().state is State.DECLINED
    assert provider.books() == []


@pytest.mark.parametrize("kind", ["page", "challenged"])
def test_a_payment_that_needs_the_buyer_waits_for_them(provider, kind):
    waiting = provider.attempt(kind)
    assert (waiting.state, waiting.action_url[:7]) == (State.NEEDS_BUYER, "http://")
    assert provider.books() == []

    provider.buyer_pays()
    done = provider.read()
    assert (done.state, done.action_url) == (State.PAID, "")
    assert (done.reference, done.order_id) == (waiting.reference, provider.charge.order_id)


def test_a_cancel_stops_a_late_confirm(provider):
    provider.open("good")

    assert [provider.cancel().state, provider.confirm().state] == [State.CANCELLED] * 2
    assert provider.books() == []


@pytest.mark.parametrize("kind", ["page", "challenged", "declined"])
def test_a_cancel_stops_the_buyer_and_can_be_repeated(provider, kind):
    provider.attempt(kind)
    first = provider.cancel()
    provider.buyer_pays()

    assert [first.state, provider.cancel().state] == [State.CANCELLED] * 2
    assert provider.books() == []


def test_a_cancel_that_is_too_late_says_so(paid):
    assert paid.cancel().state is State.PAID


def test_a_key_refunds_once_however_old(paid, world):
    first = paid.refund(500, key := uuid4())
    world.clock.shift(timedelta(days=3))

    assert (first.state, first.key, first.amount) == (RefundState.SUCCEEDED, key, 500)
    assert paid.refund(500, key) == first
    assert paid.gateway.refunds(paid.reference) == [first]
    assert paid.books() == [(paid.charge.order_id, 1999, 500)]


def test_refunds_never_pass_the_amount(paid):
    states = [paid.refund(amount).state for amount in (1000, 1000, 999, 1)]

    assert states == [RefundState.SUCCEEDED, RefundState.FAILED] * 2
    assert paid.books() == [(paid.charge.order_id, 1999, 1999)]


@pytest.mark.parametrize("kind", ["good", "page"])
def test_what_is_unpaid_cannot_be_refunded(provider, kind):
    provider.open(kind)

    assert provider.refund(1999).state is RefundState.FAILED


def test_the_ledger_keeps_to_its_window(provider, world):
    provider.attempt("good")
    world.clock.shift(3600)
    provider.attempt("good")

    assert len(provider.books()) == 2
    assert provider.books(since=timezone.now()) == [(provider.charge.order_id, 1999, 0)]


def test_an_unknown_reference_is_an_error_and_never_a_state(provider):
    with pytest.raises(GatewayError, match="pi_nobody"):
        provider.gateway.read("pi_nobody")
