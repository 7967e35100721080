"""Cancelling, at every point up to dispatch."""

import pytest

from orders.checkout import requests
from shipping import contract as shipping
from shipping.models import Shipment
from shop.errors import Conflict
from tests.support.faults import databases_down


def cancel(api, order):
    return api.post(f"/api/orders/{order.id}/cancel/").status_code


def assert_undone(world, order):
    order = world.fresh(order)
    paid, refunded = world.kept(order)
    assert (order.status, order.reason_code) == ("cancelled", "cancelled_on_request")
    assert (paid - refunded, world.stock("LAPTOP")) == (0, (10, 0))
    assert world.findings() == []


@pytest.mark.parametrize("step", ["reserve_stock", "charge", "create_shipment"])
def test_a_request_between_steps_stops_the_next_one(world, api, step):
    order = world.place()
    world.queue.append(world.run_until(step))
    assert cancel(api, order) == 202
    world.run()

    assert_undone(world, order)
    assert f"{step} do done" not in world.timeline(order)
    assert "order.confirmed" not in world.events(order)


def test_a_request_during_a_step_is_acted_on_straight_after_it(world, api, gateway):
    order = world.place()
    gateway.after["confirm"] = lambda: cancel(api, order)
    world.run()

    assert_undone(world, order)
    assert world.kept(order) == (order.total, order.total)
    assert not Shipment.objects.exists()


def test_a_confirmed_order_is_cancelled_and_repeats_are_accepted(world, api):
    order = world.buy()
    assert [cancel(api, order), cancel(api, order)] == [202, 202]
    world.run()

    assert cancel(api, order) == 202
    assert_undone(world, order)
    assert Shipment.objects.get().status == "cancelled"
    with pytest.raises(Conflict):
        shipping.dispatch(order.id, tracking_number="T", actor="tests")


def test_nothing_is_refunded_until_the_shipment_is_cancelled(world, api):
    order = world.buy()
    with databases_down("shipping"):
        assert cancel(api, order) == 202
        world.advance(700)
        stuck = world.fresh(order)
        assert (stuck.status, stuck.needs_attention) == ("confirmed", True)
        assert (world.kept(order), world.stock("LAPTOP")) == ((order.total, 0), (9, 1))
    world.advance(300)

    assert_undone(world, order)
    assert not world.fresh(order).needs_attention


def test_a_dispatched_order_cannot_be_cancelled(world, api):
    order = world.buy()
    shipping.dispatch(order.id, tracking_number="T", actor="tests")

    assert cancel(api, order) == 409  # even before the order has heard of it
    world.run()
    assert cancel(api, order) == 409


def test_a_request_that_the_parcel_overtakes_is_dropped(world):
    order = world.buy()
    requests.cancel([order.id], actor="tests")
    shipping.dispatch(order.id, tracking_number="T", actor="tests")
    world.run()

    assert (world.fresh(order).status, world.kept(order)) == ("confirmed", (order.total, 0))
    assert "create_shipment cancel dropped" in world.timeline(order)
    assert world.findings() == []
