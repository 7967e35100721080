"""Threads that really run at once, on PostgreSQL."""

from functools import partial

import pytest

from orders.delivery import correct_address
from saga import Done
from shipping import contract as shipping
from shop.errors import Rejected
from shop.values.addresses import Address
from tests.saga.test_races import at_once
from tests.shipping.warehouse import later, shipment, statuses, withdraw

pytestmark = pytest.mark.services

ROUNDS = range(8)


def succeeds(function, *args, **kwargs):
    def attempt():
        try:
            function(*args, **kwargs)
        except Rejected:
            return False
        return True

    return attempt


def sends(order, number="T", **fields):
    return succeeds(shipping.dispatch, order.id, tracking_number=number, actor="t", **fields)


def moves(order, line1="2 Side St"):
    return succeeds(correct_address, order, Address(**order.address | {"line1": line1}), actor="t")


def test_units_are_dispatched_or_withdrawn_and_never_both(world):
    for _ in ROUNDS:
        order = world.buy({"A": 1, "B": 1})
        sent, answer = at_once(sends(order, units={"A": 1}), partial(withdraw, order, A=1))

        assert sent != isinstance(answer, Done)
        assert (shipment(order).sent | shipment(order).withdrawn) == {"A": 1}


def test_packers_at_once_send_each_unit_once(world):
    order = world.buy({"A": 3})
    at_once(*(sends(order, f"T{n // 2}", units={"A": 1}) for n in range(8)))

    parcels = shipment(order).parcels
    assert [each.number for each in parcels] == [1, 2, 3]
    assert len({each.tracking_number for each in parcels}) == 3
    assert (later(world), world.stock("A")) == ([], (7, 0))


@pytest.mark.parametrize("with_label", [False, True])
def test_a_correction_or_a_parcel_with_the_old_address_wins(world, with_label):
    for _ in ROUNDS:
        order = world.buy({"A": 1})
        parcel = sends(order, to=order.address)
        if with_label:
            shipping.request_label(order.id, actor="t")
            world.run()
            parcel = sends(order, shipping.label_holdings([order.id])[0].tracking_number)
        sent, moved = at_once(parcel, moves(order))
        world.run()

        assert sent != moved
        assert world.fresh(order).address["line1"] == ("1 Main St" if sent else "2 Side St")
        assert statuses(order) == ["used" if sent else "voided"] * with_label
    assert later(world) == []


def test_corrections_at_once_end_the_same_on_both_sides(world, order):
    assert all(at_once(*(moves(order, f"{n} Side St") for n in range(3))))

    assert world.fresh(order).address == shipment(order).address


@pytest.mark.parametrize("keys", ["aaaa", "abcd"])
def test_requests_at_once_buy_one_label(world, order, keys):
    at_once(*(succeeds(shipping.request_label, order.id, actor="t", key=key) for key in keys))
    world.run()

    assert statuses(order) == ["ready"]
