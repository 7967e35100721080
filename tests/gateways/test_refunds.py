"""Refunds at Stripe: slow ones, failed ones, and those whose outcome is unknown."""

from dataclasses import replace
from uuid import uuid4

import pytest
from django.core import mail

from orders import recovery
from orders.cancelling import cancel
from payments import bookkeeping, gateway_events, returns
from payments import contract as payments
from payments.gateway import RefundState, RemoteRefund
from tests.gateways.support import GOOD, send_webhooks

LAPTOP = 3_200_000
OPERATOR = {"actor": "tests", "reason": "A test."}


@pytest.fixture
def order(world, double):
    return world.buy(payment_method=GOOD)


def undo(world, order):
    cancel(order, actor="tests")
    world.run()
    return world.fresh(order)


def end_last_refund(double, status):
    double.account.end_refund(double.account.all["refund"][-1]["id"], status)


def refund_part(world, order, amount):
    returns.owe([returns.Owe(order.id, amount, "tests")])
    world.advance(5)


@pytest.mark.parametrize("fault", ["drop", "lose", "500", "500 late", "429", "delay"])
def test_no_fault_stops_a_cancellation_or_refunds_twice(world, double, order, fault):
    double.plan("create_refund", fault)
    assert undo(world, order).status == "compensating"

    world.advance(7)
    for request in list(double.delayed):
        double.arrive(request)

    assert (world.fresh(order).status, double.kept(order.id)) == ("cancelled", (LAPTOP, LAPTOP))
    assert world.findings() == []


@pytest.mark.parametrize("fault", ["lose", "500", "500 late", "delay"])
def test_a_partial_refund_is_paid_once_even_after_its_key_is_forgotten(world, double, order, fault):
    double.plan("create_refund", fault)
    refund_part(world, order, 500)
    world.advance(2 * 86400, tick=2 * 86400)
    for request in list(double.delayed):
        double.arrive(request)

    assert double.kept(order.id) == (LAPTOP, 500)
    assert payments.statement(order.id).balance.refunded == 500


def test_a_partial_refund_keeps_its_key_after_a_500_since_stripe_may_yet_make_it(
    world, double, order
):
    double.plan("create_refund", "500")
    refund_part(world, order, 500)
    world.advance(60, tick=15)

    sent = [request for request in double.requests if request.name == "create_refund"]
    assert len(sent) > 1
    assert len({request.headers["Idempotency-Key"] for request in sent}) == 1


def test_a_refund_that_is_still_running_at_stripe_is_waited_for(world, double, order):
    double.plan("create_refund", "stall")
    undo(world, order)
    world.advance(2)
    assert (double.count("create_refund"), double.kept(order.id)) == (2, (LAPTOP, 0))

    double.arrive(double.delayed[0])
    world.advance(6)
    assert (world.fresh(order).status, double.kept(order.id)) == ("cancelled", (LAPTOP, LAPTOP))


def test_a_pending_refund_keeps_the_saga_waiting(world, double, order):
    double.account.refunds_start_as = "pending"
    undo(world, order)
    world.advance(3600, tick=600)
    order = world.fresh(order)
    assert (order.status, order.needs_attention) == ("compensating", False)
    assert world.stock("LAPTOP") == (10, 0)
    assert ["your refund is coming" in letter.subject for letter in mail.outbox] == [False, True]

    end_last_refund(double, "succeeded")
    send_webhooks(double)
    world.advance(5)
    assert (world.fresh(order).status, double.count("create_refund")) == ("cancelled", 1)


def test_a_refund_that_no_saga_follows_is_shown_once_when_overdue(world, double, order):
    double.account.refunds_start_as = "pending"
    refund_part(world, order, 500)
    world.advance(47.9 * 3600, tick=8 * 3600)
    assert not world.fresh(order).needs_attention

    world.advance(3 * 3600, tick=1800)
    assert world.fresh(order).needs_attention
    assert world.events(order).count("payment.refund_pending") == 1


@pytest.fixture
def bounced(world, double, order):
    double.account.refunds_start_as = "pending"
    undo(world, order)
    end_last_refund(double, "failed")
    double.account.refunds_start_as = "succeeded"
    world.advance(600, tick=100)
    return world.fresh(order)


def test_a_pending_refund_that_fails_waits_for_an_operator(world, double, bounced):
    assert (bounced.status, bounced.needs_attention) == ("compensating", True)
    assert "expired or canceled card" in world.attention(bounced)
    assert double.count("create_refund") == 1

    refund_id = recovery.take_over_refund(bounced, amount=LAPTOP, **OPERATOR)
    recovery.record_refund(bounced, refund_id, **OPERATOR)
    world.run()
    assert (world.fresh(bounced).status, double.kept(bounced.id)) == ("cancelled", (LAPTOP, 0))
    assert world.findings() == []


def test_an_operator_can_send_a_bounced_refund_again(world, double, bounced):
    recovery.retry([bounced.id], **OPERATOR)
    world.run()

    order = world.fresh(bounced)
    assert (order.status, order.needs_attention) == ("cancelled", False)
    assert double.kept(order.id) == (LAPTOP, LAPTOP)


def test_a_cancellation_counts_a_refund_that_it_had_not_heard_of(world, double, order):
    intent = double.charges(order.id)[0]["id"]
    double.account.create_refund({"payment_intent": intent, "amount": 1000})
    undo(world, order)
    world.advance(2)

    assert (world.fresh(order).status, double.kept(order.id)) == ("cancelled", (LAPTOP, LAPTOP))
    assert world.findings() == []


def test_a_cancellation_waits_for_someone_elses_pending_refund(world, double, order):
    double.account.refunds_start_as = "pending"
    double.account.create_refund({"payment_intent": double.charges(order.id)[0]["id"]})
    undo(world, order)
    world.advance(10)
    assert world.timeline(order)[-1] == "charge undo waiting"

    end_last_refund(double, "succeeded")
    world.advance(300, tick=100)
    assert (world.fresh(order).status, double.count("create_refund")) == ("cancelled", 1)


def test_a_refund_whose_reply_was_lost_is_not_taken_for_someone_elses(world, double, order):
    double.plan("create_refund", "lose")
    undo(world, order)
    send_webhooks(double)
    gateway_events.read_due()
    world.run()

    order = world.fresh(order)
    assert (order.status, order.needs_attention) == ("cancelled", False)
    assert [refund.kind for refund in payments.statement(order.id).refunds] == ["gateway"]


@pytest.mark.parametrize("refused_first", [True, False])
def test_a_refund_that_one_call_made_and_another_was_refused_counts(order, refused_first):
    made = RemoteRefund(reference="re_1", key=uuid4(), state=RefundState.SUCCEEDED, amount=500)
    refused = replace(made, reference="", state=RefundState.FAILED)
    with bookkeeping.opened([order.id]) as (book,):
        book.add(500, id=made.key)
        book.absorb([refused, made, made] if refused_first else [made, refused, made])

    assert payments.statement(order.id).balance.refunded == 500
