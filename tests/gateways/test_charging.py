"""Orders that are paid at Stripe, whatever happens to the requests."""

import re
from datetime import timedelta
from unittest import mock

import pytest

from orders.cancelling import cancel
from payments import contract as payments
from payments import gateway
from saga.outcomes import Done
from tests.gateways.support import CHALLENGED, DECLINED, GOOD, SLOW, charge
from tests.support.faults import FaultyGateway

LAPTOP = 3_200_000


def reference(order):
    return payments.statement(order.id).reference


def test_a_card_is_charged_in_two_requests(world, double):
    order = world.buy(payment_method=GOOD)

    assert (order.status, double.kept(order.id)) == ("confirmed", (LAPTOP, 0))
    assert [request.name for request in double.requests] == ["create_intent", "confirm"]
    assert world.findings() == []


@pytest.mark.parametrize("request_name", ["create_intent", "confirm"])
@pytest.mark.parametrize("fault", ["drop", "lose", "500", "500 late", "429", "locked", "stall"])
def test_no_fault_loses_the_order_or_charges_twice(world, double, request_name, fault):
    double.plan(request_name, fault)
    order = world.buy(payment_method=GOOD)
    assert order.status == "reserved"

    world.advance(7)
    for request in list(double.delayed):
        double.arrive(request)

    assert (world.fresh(order).status, double.kept(order.id)) == ("confirmed", (LAPTOP, 0))


def test_a_lost_confirm_is_settled_after_stripe_has_forgotten_its_keys(world, double):
    double.plan("confirm", "lose")
    order = world.buy(payment_method=GOOD)
    world.advance(3 * 86400, tick=3 * 86400)

    assert (world.fresh(order).status, double.kept(order.id)) == ("confirmed", (LAPTOP, 0))


def test_of_two_workers_that_each_open_an_intent_only_one_confirms(double):
    command, frozen = charge(), FaultyGateway(gateway.named("stripe"))
    frozen.after["open"] = lambda: payments.charge([command])
    double.plan("confirm", "lose")
    with mock.patch.object(gateway, "named", return_value=frozen):
        payments.charge([command])

    assert isinstance(payments.charge([command])[command.order_id], Done)
    assert (double.count("create_intent"), double.kept(command.order_id)) == (2, (1999, 0))


def test_a_confirm_that_arrives_after_the_undo_charges_nothing(world, double):
    double.plan("confirm", "delay")
    order = world.buy(payment_method=GOOD)
    cancel(order, actor="tests")
    world.run()

    assert double.arrive(double.delayed[0]).status == 400
    assert (world.fresh(order).status, double.kept(order.id)) == ("cancelled", (0, 0))


def test_a_confirm_that_arrives_just_before_the_undo_is_refunded(world, double):
    double.plan("confirm", "delay")
    order = world.buy(payment_method=GOOD)
    cancel(order, actor="tests")
    double.arrive(double.delayed[0])
    world.run()

    assert (world.fresh(order).status, double.kept(order.id)) == ("cancelled", (LAPTOP, LAPTOP))
    assert world.findings() == []


def test_a_declined_intent_is_cancelled_and_the_buyer_told_why(world, double):
    order = world.buy(payment_method=DECLINED)

    assert (order.reason_code, order.reason) == ("payment_declined", "Your card was declined.")
    assert double.account.get(reference(order))["status"] == "canceled"
    assert world.stock("LAPTOP") == (10, 0)


@pytest.mark.parametrize("method", ["pm_mistyped", "pm_used_before"])
def test_an_unusable_payment_method_is_a_decline(world, double, method):
    order = world.buy(payment_method=method)

    assert (order.status, order.reason_code) == ("cancelled", "payment_declined")
    assert order.reason == "The payment method is unknown, or cannot be used."


@pytest.mark.parametrize(("passes", "status"), [(True, "confirmed"), (False, "cancelled")])
def test_3d_secure_returns_the_buyer_to_the_order(world, double, passes, status):
    order = world.buy(payment_method=CHALLENGED)
    redirect = double.account.get(reference(order))["next_action"]["redirect_to_url"]
    assert redirect == {"url": order.action_url, "return_url": order.page_url}

    double.account.pay(reference(order), good=passes)
    world.advance(30, tick=30)

    assert world.fresh(order).status == status


def test_a_payment_that_cannot_be_cancelled_yet_holds_the_undo(world, double):
    order = world.buy(payment_method=SLOW)
    cancel(order, actor="tests")
    world.advance(10)
    assert (world.fresh(order).status, world.stock("LAPTOP")) == ("compensating", (10, 0))

    double.account.move(reference(order), "succeeded")
    world.advance(300, tick=100)
    assert (world.fresh(order).status, double.kept(order.id)) == ("cancelled", (LAPTOP, LAPTOP))


@pytest.mark.parametrize(
    "change",
    [{"amount": 100}, {"currency": "eur"}, {"metadata": {"order_id": "someone else's"}}],
)
def test_a_payment_that_is_not_the_orders_does_not_confirm_it(world, double, change):
    order = world.buy(payment_method=CHALLENGED)
    double.account.get(reference(order)).update(change)
    double.account.pay(reference(order))
    world.advance(1800, tick=150)

    order = world.fresh(order)
    assert (order.status, order.needs_attention) == ("compensating", True)
    assert re.search("is not (this payment|a payment of this shop)", world.attention(order))


def test_an_intent_that_was_changed_at_stripe_is_not_confirmed(world, double):
    double.plan("confirm", "drop")
    order = world.buy(payment_method=GOOD)
    double.account.get(reference(order))["amount"] *= 2
    world.advance(7)

    assert (double.count("confirm"), double.kept(order.id)) == (1, (0, 0))


# The hosted page


def test_the_page_is_for_the_orders_total_and_leads_back_to_it(world, double):
    order = world.buy(payment_method="")
    page = double.account.get(reference(order))

    assert (page["url"], page["amount_total"]) == (order.action_url, LAPTOP)
    assert page["success_url"] == page["cancel_url"] == order.page_url
    assert page["customer_email"] == order.email


def test_a_buyer_who_is_declined_on_the_page_may_try_another_card(world, double):
    order = world.buy(payment_method="")
    double.account.pay(reference(order), good=False)
    world.advance(30, tick=30)
    assert world.fresh(order).action_url == order.action_url

    double.account.pay(reference(order))
    world.advance(30, tick=30)
    assert (world.fresh(order).status, double.kept(order.id)) == ("confirmed", (LAPTOP, 0))
    assert payments.order_with_reference(double.charges(order.id)[0]["id"]) == order.id


def test_a_buyer_who_lingers_costs_few_reads(world, double):
    world.buy(payment_method="")
    world.advance(20, tick=2)
    assert double.count("read") == 0
    world.advance(1700, tick=20)

    assert 8 <= double.count("read") <= 12


@pytest.mark.parametrize("window", [60, 1800])
def test_the_page_closes_with_the_buyers_window(world, double, settings, window):
    settings.SHOP_PAYMENT_WINDOW_SECONDS = window
    order = world.buy(payment_method="")
    world.advance(window, tick=window / 2)

    assert world.fresh(order).reason_code == "payment_expired"
    assert not double.account.pay(reference(order))
    assert world.stock("LAPTOP") == (10, 0)


def test_a_window_longer_than_a_page_lasts_gets_a_new_page(world, double, settings):
    settings.SHOP_PAYMENT_WINDOW_SECONDS = timedelta(days=3).total_seconds()
    order = world.buy(payment_method="")
    first = reference(order)
    world.advance(60 * 3600, tick=12 * 3600)

    assert not double.account.pay(first)
    assert world.fresh(order).action_url.endswith(reference(order))
    assert double.account.pay(reference(order))
    world.advance(300, tick=300)
    assert (world.fresh(order).status, double.kept(order.id)) == ("confirmed", (LAPTOP, 0))
    assert world.findings() == []


def test_a_page_that_the_merchant_closes_ends_the_order(world, double):
    order = world.buy(payment_method="")
    double.account.expire(reference(order), {})
    world.advance(30, tick=30)

    assert world.fresh(order).reason_code == "payment_expired"


def test_a_closed_page_is_not_void_while_an_attempt_on_it_is_under_way(world, double):
    order = world.buy(payment_method="")
    double.account.pay(reference(order), good=False)
    attempt = double.account.expire(reference(order), {})["payment_intent"]
    double.account.move(attempt, "requires_action")
    cancel(order, actor="tests")
    world.run()
    assert world.fresh(order).status == "compensating"

    double.account.pay(attempt)
    world.advance(6)
    assert (world.fresh(order).status, double.kept(order.id)) == ("cancelled", (LAPTOP, LAPTOP))


def test_a_buyer_who_pays_as_the_window_closes_is_refunded(world, double):
    order = world.buy(payment_method="")
    double.plan("expire", "drop")
    world.advance(1800, tick=1800)
    assert double.account.pay(reference(order))
    world.advance(2)

    assert (world.fresh(order).status, double.kept(order.id)) == ("cancelled", (LAPTOP, LAPTOP))
    assert world.findings() == []
