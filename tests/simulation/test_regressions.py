"""Plain tests of what the simulation, or reading with it in mind, has found."""

from unittest import mock

import pytest

from orders import recovery, returning
from orders.cancelling import cancel
from orders.erasure import starting
from orders.models import Erasure
from orders.pricing import Item
from payments import contract as payments
from payments.gateway import RefundState, RemoteRefund
from payments.sandbox.gateway import SandboxGateway
from promotions import contract as promotions
from promotions.models import Account
from shipping import contract as shipping
from shop.delivery import worker
from shop.errors import KeyReused
from shop.events.event import subscriber_named
from shop.privacy import Buyer
from tests.simulation.faults import Calm
from tests.simulation.people import HOME
from tests.simulation.run import Run
from tests.support.returns import make_return

SIGNED = {"actor": "ann", "reason": "Testing"}


class SlowGateway(Calm):
    def slowness(self):
        return 0.5, 0.5


@pytest.mark.embedded
def test_an_order_is_charged_though_every_gateway_call_straggles(empty_databases):
    with Run(0, SlowGateway()) as run:
        run.people.open_shop(orders=1)
        story = run.people.story(items=(Item("PEN", 1),), address=HOME, payment_method="pm_ok")
        run.people.place(story)
        run.run(10)

        assert run.fresh(story.order).status == "confirmed"


@pytest.fixture
def order(world):
    """Dispatched, with a return of 1.00 whose refund has failed and been taken over."""
    order = world.buy(payment_method="pm_refund_fails")
    shipping.dispatch(order.id, tracking_number="T1", actor="ann")
    world.run()
    take_back(world, order)
    recovery.take_over_refund(order, amount=100, **SIGNED)
    return world.fresh(order)


def take_back(world, order):
    make_return(order, 100)
    world.advance(10, tick=5)


def test_paying_one_refund_by_hand_does_not_hide_another_that_failed(world, order):
    take_back(world, order)
    recovery.record_refund(order, payments.statement(order.id).taken_over.id, **SIGNED)

    assert world.fresh(order).needs_attention


def test_a_retry_during_a_take_over_does_not_lose_the_refund(world, order):
    recovery.retry([order.id], **SIGNED)
    recovery.hand_back_refund(order, payments.statement(order.id).taken_over.id, **SIGNED)
    world.advance(10, tick=5)

    assert world.fresh(order).needs_attention


def test_a_return_revokes_points_from_an_account_that_an_erasure_has_just_renamed(world):
    order = world.buy({"MOUSE": 1})
    shipping.dispatch(order.id, tracking_number="T1", actor="ann")
    world.run()
    assert Account.objects.get().balance > 0
    buyer = Buyer(emails=[order.email], orders=[str(order.id)], aliases={"C001": "erased:1"})
    promotions.erase(buyer)

    make_return(world.fresh(order), restock={"MOUSE": 1})
    world.run()

    assert list(Account.objects.values_list("customer", "balance")) == [("erased:1", 0)]


def test_a_return_that_gives_up_after_its_order_is_cancelled_leaves_no_trace(world):
    order = world.buy({"MOUSE": 2})
    unsent = make_return(order, unsent={"MOUSE": 2})
    cancel(order, actor="ann")
    shipping.cancel_shipment([order.id])  # the order's undo gets there first
    returning.requests.cancel([unsent.id], actor="ann")
    world.advance(10, tick=5)

    (shipment,) = shipping.holdings([order.id])
    assert (shipment.status, shipment.withdrawn) == ("cancelled", {})
    assert (world.fresh(order).status, world.findings()) == ("cancelled", [])


def test_a_refund_at_the_gateway_is_followed_though_its_debt_is_paid_by_hand(world):
    order = world.buy({"MOUSE": 1}, payment_method="pm_refund_fails")
    cancel(order, actor="ann")
    world.advance(10, tick=5)
    recovery.take_over_refund(order, amount=order.total, **SIGNED)
    by_hand = payments.statement(order.id).taken_over.id
    state = RefundState.PENDING

    def refund(self, reference, *, key, amount):
        return RemoteRefund(reference="re_1", key=key, state=state, amount=amount)

    with mock.patch.object(SandboxGateway, "refund", refund):
        recovery.hand_back_refund(order, by_hand, **SIGNED)
        world.advance(10, tick=5)
        recovery.record_refund(order, by_hand, handed_back=True, **SIGNED)
        world.advance(60, tick=20)
        assert world.fresh(order).status == "cancelled"

        state = RefundState.SUCCEEDED
        world.advance(600, tick=60)

    assert payments.statement(order.id).balance.refunded == 2 * order.total
    assert "overpaid" in world.fresh(order).causes[0].message


def test_a_return_that_is_sent_again_after_an_erasure_gets_the_same_answer(world):
    order = world.buy({"MOUSE": 1})
    shipping.dispatch(order.id, tracking_number="T1", actor="ann")
    world.run()
    first = make_return(order, 100, key="rma-1")
    world.advance(10, tick=5)
    starting.erase(order.email, actor="ann")
    world.advance(10, tick=5)

    assert make_return(order, 100, key="rma-1").id == first.id
    with pytest.raises(KeyReused):
        make_return(world.buy({"MOUSE": 1}), 100, key="rma-1")


def test_a_worker_that_outlives_its_lease_cannot_bring_an_erased_customer_back(world):
    order = world.buy({"MOUSE": 1})
    shipping.dispatch(order.id, tracking_number="T1", actor="ann")
    while world.queue[0] is not worker.trigger("promotions"):
        world.step()
    subscriber = subscriber_named("promotions")
    claimed, _ = worker._claim(subscriber)
    starting.erase(order.email, actor="ann")

    with mock.patch.object(worker.trigger("promotions"), "action"):  # no other takes it up yet
        world.advance(subscriber.lease_seconds + 10, tick=5)
    subscriber.handle([each.event for each in claimed])
    world.advance(20, tick=5)

    assert Erasure.objects.get().status == "completed"
    assert not Account.objects.filter(pk=order.customer).exists()
