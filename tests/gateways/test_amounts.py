"""Currencies whose smallest unit at Stripe is not ours, and totals that Stripe will not take."""

import pytest

from payments import contract as payments
from payments.gateway import GatewayRefusal
from payments.stripe.amounts import from_stripe, to_stripe
from saga.outcomes import Done
from tests.gateways.support import GOOD, charge

pytestmark = pytest.mark.embedded


@pytest.mark.parametrize(
    ("currency", "ours", "theirs"),
    [
        ("USD", 1999, 1999),
        ("JPY", 500, 500),
        ("KWD", 5120, 5120),
        ("ISK", 500, 50000),
        ("UGX", 500, 50000),
        ("LYD", 5120, 512),
    ],
)
def test_an_amount_survives_a_charge_and_a_refund(double, currency, ours, theirs):
    command = charge(amount=ours, currency=currency)

    assert isinstance(payments.charge([command])[command.order_id], Done)
    assert isinstance(payments.refund([command.order_id])[command.order_id], Done)
    assert double.kept(command.order_id) == (theirs, theirs)
    assert from_stripe(theirs, currency.lower()) == ours
    assert list(payments.audit()) == []


@pytest.mark.parametrize("currency", ["KWD", "LYD"])
def test_a_thousandth_is_never_rounded_away(currency):
    with pytest.raises(GatewayRefusal, match=f"5.124 {currency} .* multiples of 0.01"):
        to_stripe(5124, currency)


@pytest.mark.parametrize("method", [GOOD, ""])
def test_a_total_that_would_need_rounding_never_reaches_stripe(double, method):
    command = charge(method, amount=5124, currency="KWD")

    assert "multiples of 0.01 KWD" in payments.charge([command])[command.order_id].detail
    assert double.requests == []


@pytest.mark.parametrize("method", [GOOD, ""])
def test_a_total_under_the_minimum_says_so(world, double, method):
    world.add_product("PIN", price=30, stock=1)
    order = world.buy({"PIN": 1}, payment_method=method)

    assert order.status == "cancelled"
    assert order.reason == "The total, 0.30 USD, is below the minimum for a card payment."
