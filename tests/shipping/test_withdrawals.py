"""Units that have not left can be taken off a shipment, once, and put back."""

from uuid import uuid4

from saga import Done, Refused
from shipping import contract as shipping
from shipping import holds
from tests.shipping.warehouse import dispatch, later, published, shipment, withdraw
from tests.support.returns import make_return


def test_taking_off_all_that_is_left_completes_the_shipment(api, order):
    dispatch(api, order, A=1)
    return_id = uuid4()
    answers = [withdraw(order, return_id, A=1, B=1) for _ in range(2)]

    assert answers == [Done("Taken off the shipment.")] * 2
    now = shipment(order)
    assert (now.status, now.sent, now.unsent) == ("dispatched", {"A": 1}, {})
    assert now.withdrawn == {"A": 1, "B": 1}
    assert dispatch(api, order, "T2").status_code == 409


def test_units_that_have_gone_are_refused_with_what_is_left(api, order):
    dispatch(api, order, A=1)

    why = "Not enough A is left to send: 2 wanted, 1 left."
    assert withdraw(order, A=2, B=1) == Refused("already_dispatched", why)
    assert shipment(order).unsent == {"A": 1, "B": 1}


def test_returns_in_one_cohort_cannot_take_the_same_unit(order):
    commands = [shipping.Withdraw(uuid4(), order.id, {"B": 1}) for _ in range(2)]

    assert list(map(type, shipping.withdraw_units(commands).values())) == [Done, Refused]


def test_a_shipment_with_nothing_left_and_no_parcel_is_cancelled_once(order):
    withdraw(order, A=2, B=1)
    assert shipment(order).status == "cancelled"

    shipping.cancel_shipment([order.id])
    assert len(published("shipment.cancelled")) == 1


def test_the_undo_reopens_a_shipment_under_its_holds_and_refuses_a_late_do(order):
    shipping.hold(order.id, actor="tests", reason="Fraud?")
    done, late = uuid4(), uuid4()
    withdraw(order, done, A=2, B=1)
    for _ in range(2):
        shipping.restore_units([done, late])

    assert isinstance(withdraw(order, late, A=1), Refused)
    assert (shipment(order).status, shipment(order).unsent) == ("on_hold", {"A": 2, "B": 1})


def test_goods_that_do_not_ship_are_handed_over_once_no_parcel_will_leave(world):
    order = world.buy({"A": 1, "VOUCHER": 3})
    withdraw(order, VOUCHER=1)
    withdraw(order, A=1)
    world.run()

    assert (shipment(order).status, shipment(order).sent) == ("dispatched", {"VOUCHER": 2})
    assert world.fresh(order).delivery_status == "dispatched"
    assert isinstance(withdraw(order, VOUCHER=1), Refused)


def test_a_hold_keeps_goods_that_do_not_ship_until_it_is_released(world):
    order = world.buy({"A": 1, "VOUCHER": 3})
    shipping.hold(order.id, actor="tests", reason="Fraud?")
    make_return(order, unsent={"A": 1})
    assert later(world) == []
    assert (shipment(order).status, shipment(order).sent) == ("on_hold", {})
    assert "order.dispatched" not in world.events(order)

    seen = [hold.pk for hold in holds.standing(order.id)]
    shipping.release(order.id, seen=seen, actor="tests", reason="It is honest")
    assert later(world) == []
    assert (shipment(order).status, shipment(order).sent) == ("dispatched", {"VOUCHER": 3})
    assert world.events(order).count("order.dispatched") == 1
