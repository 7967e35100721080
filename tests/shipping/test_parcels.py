"""A shipment leaves in parcels, and stock leaves with each."""

import pytest

from inventory import contract as inventory
from inventory.models import Reservation
from shipping import contract as shipping
from shipping.models import Hold, OutboxEvent, Parcel, Shipment
from shop.models import Delivery
from tests.shipping.warehouse import buy_label, dispatch, later, published, shipment, url


def units(lines):
    return {line["sku"]: line["quantity"] for line in lines}


def test_stock_is_consumed_parcel_by_parcel(world, api, order):
    shown = dispatch(api, order, A=1).json()
    assert (shown["status"], units(shown["unsent"])) == ("partly_dispatched", {"A": 1, "B": 1})
    assert later(world) == []
    assert (world.stock("A"), world.stock("B")) == ((8, 1), (9, 1))
    assert api.post(f"/api/orders/{order.id}/cancel/").status_code == 409

    shown = dispatch(api, order, "T2").json()
    assert (shown["status"], shown["unsent"], shown["tracking_number"]) == ("dispatched", [], "T1")
    assert [(p["number"], p["tracking_number"], units(p["items"])) for p in shown["parcels"]] == [
        (1, "T1", {"A": 1}),
        (2, "T2", {"A": 1, "B": 1}),
    ]
    assert later(world) == []
    assert (world.stock("A"), world.stock("B")) == ((8, 0), (9, 0))
    assert {e["parcel"]: e["complete"] for e in published("shipment.dispatched")} == {
        1: False,
        2: True,
    }
    assert world.events(order).count("order.dispatched") == 1


def test_a_repeated_request_or_event_sends_nothing_twice(world, api, order):
    first, again = (dispatch(api, order, A=1) for _ in range(2))
    world.run()
    Delivery.objects.update(status="pending")
    world.advance(3)

    assert (again.status_code, again.json()) == (200, first.json())
    assert world.stock("A") == (8, 1)


@pytest.mark.parametrize(
    ("items", "status", "says"),
    [
        ([{"sku": "A", "quantity": 2}], 409, "2 wanted, 1 left"),
        ([{"sku": "A", "quantity": 1}] * 2, 409, "2 wanted, 1 left"),
        ([{"sku": "B", "quantity": 1}, {"sku": "C", "quantity": 1}], 400, "no 'C' to ship"),
        ([{"sku": "A", "quantity": 0}], 400, "greater than or equal to 1"),
        ([], 400, "may not be empty"),
    ],
)
def test_bad_items_are_refused_and_change_nothing(api, order, items, status, says):
    before = dispatch(api, order, A=1).json()
    reply = api.post(url(order, "dispatch/"), {"tracking_number": "T2", "items": items})

    assert (reply.status_code, says in reply.text) == (status, True)
    assert api.get(url(order)).json() == before


def test_lines_that_share_a_sku_are_packed_as_one(world, api):
    order = world.buy([("A", 1), ("B", 1), ("A", 2)])

    assert units(dispatch(api, order, A=2).json()["unsent"]) == {"A": 1, "B": 1}


def test_goods_that_do_not_ship_leave_with_the_first_parcel(world, api):
    order = world.buy({"A": 2, "VOUCHER": 3})
    assert dispatch(api, order, VOUCHER=1).status_code == 400
    dispatch(api, order, A=1)
    assert later(world) == []
    assert (world.stock("VOUCHER"), shipment(order).sent) == ((7, 0), {"A": 1, "VOUCHER": 3})

    dispatch(api, order, "T2")
    assert (later(world), world.stock("VOUCHER")) == ([], (7, 0))


def test_untracked_goods_leave_the_count_alone(world, api):
    inventory.set_tracked({"B": False}, actor="tests")
    order = world.buy({"A": 1, "B": 20})
    for number, sent in enumerate([{"B": 15}, {"A": 1}, {"B": 5}]):
        assert dispatch(api, order, f"T{number}", **sent).status_code == 200
        assert later(world) == []

    assert (world.stock("A"), world.stock("B")) == ((9, 0), (10, 0))


def test_an_event_of_the_first_release_consumes_everything_once(world, api, order):
    dispatch(api, order)
    OutboxEvent.objects.filter(type="shipment.dispatched").update(data={"tracking_number": "T1"})
    world.run()
    Delivery.objects.update(status="pending")
    world.advance(3)

    assert (world.stock("A"), world.stock("B"), later(world)) == ((8, 0), (9, 0), [])


def test_a_hold_stops_what_is_left(api, order):
    dispatch(api, order, A=1)
    shipping.hold(order.id, actor="tests", reason="Fraud?")
    refused = dispatch(api, order, "T2")
    assert (refused.status_code, "on hold" in refused.text) == (409, True)
    assert dispatch(api, order).status_code == 200

    seen = [hold.pk for hold in Hold.objects.all()]
    shipping.release(order.id, seen=seen, actor="tests", reason="No.")
    assert shipment(order).status == "partly_dispatched"


def test_a_shipment_is_delivered_when_its_last_parcel_is(api, order):
    def deliver(**body):
        reply = api.post(url(order, "deliver/"), body)
        return reply.json()["status"]

    dispatch(api, order, A=1)
    assert deliver() == "partly_dispatched"
    dispatch(api, order, "T2", A=1)
    dispatch(api, order, "T3")
    assert [deliver(parcel=3), deliver(parcel=3), deliver(parcel=4)] == ["dispatched", 409, 409]
    assert [deliver(), deliver()] == ["delivered", 409]
    assert sorted(event["parcel"] for event in published("shipment.delivered")) == [1, 2, 3]


def test_a_tracking_number_is_corrected_unless_a_sibling_has_it(api, order):
    def correct(number, tracking_number):
        return api.patch(url(order, f"parcels/{number}/"), {"tracking_number": tracking_number})

    dispatch(api, order, A=1)
    dispatch(api, order, "T2")
    assert [correct(2, "T9").json()["tracking_number"] for _ in range(2)] == ["T9", "T9"]
    tries = [(2, "T1"), (2, " "), (3, "T3"), (0, "T3"), (10**30, "T3")]
    assert [correct(*each).status_code for each in tries] == [409, 400, 404, 404, 404]
    assert [each.tracking_number for each in shipment(order).parcels] == ["T1", "T9"]
    assert [event["was"] for event in published("shipment.tracking_corrected")] == ["T2"]


def test_a_dispatch_that_is_repeated_after_its_number_was_corrected_changes_nothing(api, order):
    dispatch(api, order, A=1)
    for number in ("T8", "T9"):
        api.patch(url(order, "parcels/1/"), {"tracking_number": number})
        assert dispatch(api, order, A=1).status_code == 200
    dispatch(api, order, "T2")
    api.patch(url(order, "parcels/2/"), {"tracking_number": "T7"})

    again = [dispatch(api, order, "T2"), dispatch(api, order, A=1)]
    assert [each.status_code for each in again] == [200, 200]
    assert [each.tracking_number for each in shipment(order).parcels] == ["T9", "T7"]


def test_a_labels_dispatch_is_known_again_after_its_number_was_corrected(world, api, order):
    number = buy_label(world, api, order, A=1)["tracking_number"]
    dispatch(api, order, number)
    api.patch(url(order, "parcels/1/"), {"tracking_number": "T9"})

    assert (dispatch(api, order, number).status_code, shipment(order).sent) == (200, {"A": 1})


@pytest.mark.parametrize("units", [{"B": 1}, {}])
def test_a_number_that_was_put_on_the_wrong_parcel_can_go_on_the_right_one(api, order, units):
    dispatch(api, order, A=1)
    api.patch(url(order, "parcels/1/"), {"tracking_number": "T9"})
    dispatch(api, order, **units)

    assert [each.tracking_number for each in shipment(order).parcels] == ["T9", "T1"]


@pytest.mark.parametrize(
    ("model", "damage", "finding"),
    [
        (Parcel, {"items": [{"sku": "A", "quantity": 3}]}, "than were ordered"),
        (Shipment, {"status": "dispatched"}, "units that never left"),
        (Reservation, {"remaining": {"A": 1}}, "their stock is not held"),
        (Reservation, {"remaining": {"A": 2, "B": 1}}, "still reserved"),
        (Reservation, {"remaining": {}}, "disagrees with the stock ledger"),
    ],
)
def test_the_audit_compares_parcels_with_stock(world, api, order, model, damage, finding):
    dispatch(api, order, A=1)
    world.run()
    model.objects.update(**damage)

    assert finding in " ".join(later(world))
