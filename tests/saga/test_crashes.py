"""Workers die, freeze and wake; messages go missing or come twice."""

from unittest import mock

import pytest

from orders.checkout import CHECKOUT, STEPS, requests
from payments.gateway import GatewayError
from payments.sandbox.models import SandboxPayment
from saga import claims
from saga.chains import engine_of
from saga.outcomes import Done
from saga.steps import Step
from tests.support.faults import Killed, databases_down, die

LEASE = 11


def test_a_frozen_worker_never_charges_a_cancelled_order(world, gateway):
    order = world.place()

    def freeze():
        requests.cancel([order.id], actor="tests")
        world.advance(LEASE)
        assert world.fresh(order).status == "cancelled"

    gateway.after["open"] = freeze
    world.run()

    assert gateway.calls["confirm"] == 0
    assert world.kept(order) == (0, 0)
    assert world.findings() == []


def test_a_confirm_that_arrives_after_the_undo_takes_no_money(world, gateway):
    order = world.place()

    def freeze():
        requests.cancel([order.id], actor="tests")
        world.advance(LEASE)

    gateway.before["confirm"] = freeze
    world.run()

    assert gateway.calls["confirm"] == 1
    assert (world.fresh(order).status, world.kept(order)) == ("cancelled", (0, 0))


def test_a_frozen_worker_that_wakes_with_an_error_changes_nothing(world, gateway):
    order = world.place()

    def freeze():
        world.advance(LEASE)
        assert world.fresh(order).status == "confirmed"
        raise GatewayError("Timed out.")

    gateway.after["confirm"] = freeze
    world.run()
    world.advance(400)

    assert (world.fresh(order).status, world.kept(order)) == ("confirmed", (order.total, 0))
    assert "charge do failed" not in world.timeline(order)


def test_a_crash_after_the_charge_and_before_our_commit_is_one_charge(world, gateway):
    gateway.after["confirm"] = die
    order = world.place()
    with pytest.raises(Killed):
        world.run()
    world.advance(LEASE)

    assert (world.fresh(order).status, world.kept(order)) == ("confirmed", (order.total, 0))
    assert gateway.calls["confirm"] == 1


def test_stock_reserved_by_a_worker_that_died_is_released(world):
    order = world.place()
    with (
        mock.patch.object(engine_of(CHECKOUT).runner, "_record", side_effect=Killed),
        pytest.raises(Killed),
    ):
        world.run()
    assert (world.fresh(order).status, world.stock("LAPTOP")) == ("pending", (9, 1))
    requests.cancel([order.id], actor="tests")
    world.advance(LEASE)

    assert (world.fresh(order).status, world.stock("LAPTOP")) == ("cancelled", (10, 0))


def test_beat_resumes_an_order_whose_ring_or_message_was_lost(world):
    order = world.place()
    world.queue.clear()
    world.beat()
    world.run_until("charge")
    world.advance(LEASE)

    assert world.fresh(order).status == "confirmed"
    assert "charge lease expired" in world.timeline(order)


def test_a_repeated_message_runs_nothing_twice(world):
    order = world.place()
    message = world.run_until("charge")
    world.queue.extend([message, message])
    world.run()

    assert world.timeline(order) == [f"{name} do done" for name in order.steps]


def test_two_sweeps_claim_a_saga_once(world):
    world.place()

    assert [len(claims.claim(CHECKOUT)) for _ in range(2)] == [1, 0]


def test_a_wake_up_during_a_step_is_acted_on_at_once(world, gateway):
    order = world.place(payment_method=None)

    def buyer_pays():
        SandboxPayment.objects.update(state="paid")
        requests.wake([order.id])

    gateway.after["open"] = buyer_pays
    world.run()

    assert world.fresh(order).status == "confirmed"


def test_an_outage_of_one_context_is_retried(world):
    with databases_down("inventory"):
        order = world.buy()
        world.advance(60)
    world.advance(15)

    assert world.fresh(order).status == "confirmed"


def test_a_failed_confirm_is_retried_and_never_undone(world):
    order = world.place()
    with mock.patch.object(CHECKOUT, "announce", side_effect=ValueError("A bug")):
        world.advance(1000)  # far past the step's deadline
        assert (world.fresh(order).status, world.fresh(order).needs_attention) == ("paid", True)
    world.advance(310)

    assert (world.fresh(order).status, world.kept(order)) == ("confirmed", (order.total, 0))


def test_a_saga_finishes_with_the_steps_that_it_started_with(world):
    earlier, seen = world.place(), []

    def wrap(ids):
        seen.extend(ids)
        return dict.fromkeys(ids, Done())

    added = Step("gift_wrap", do=wrap, undo=wrap)
    release = {"steps": [STEPS[0], added, *STEPS[1:]]}
    with (
        mock.patch.dict(vars(CHECKOUT), release),
        mock.patch.dict(CHECKOUT.by_name, gift_wrap=added),
    ):
        later = world.buy()

    assert seen == [later.id]
    assert {world.fresh(earlier).status, later.status} == {"confirmed"}


def test_a_step_that_this_release_does_not_know_waits_for_one_that_does(world):
    order = world.place()
    with mock.patch.dict(CHECKOUT.by_name):
        del CHECKOUT.by_name["create_shipment"]
        world.run()
    assert world.fresh(order).status == "paid"
    world.advance(1)

    assert world.fresh(order).status == "confirmed"
