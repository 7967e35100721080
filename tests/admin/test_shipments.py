import re

import pytest

from orders.cancelling import cancel
from shipping.models import Parcel
from tests.admin.staff import choose, errors, login, send

QUEUE = "/admin/shipping/shipment/"


@pytest.fixture
def wanda(world):
    return login("Warehouse", name="wanda")


def listed(client, **query):
    return [row.order_number for row in client.get(QUEUE, query).context["cl"].result_list]


def test_the_queue_holds_what_is_ready_oldest_first(world, wanda):
    first = world.buy({"CABLE": 1})
    world.clock.shift(1)
    refused = world.buy({"CABLE": 1}, address={"line1": "REFUSE"})
    world.clock.shift(1)
    last = world.buy({"CABLE": 1})
    assert listed(wanda) == [first.number, last.number]
    assert listed(wanda, status="all") == [last.number, refused.number, first.number]
    assert listed(wanda, q=refused.number) == listed(wanda, q=refused.id) == [refused.number]
    assert listed(wanda, q="9" * 30) == []


def test_a_shipment_is_dispatched_once_and_then_delivered(world, wanda):
    order = world.buy()
    dispatch, deliver = f"{QUEUE}{order.id}/do/dispatch/", f"{QUEUE}{order.id}/do/deliver/"
    assert "must be dispatched" in send(wanda, deliver).text
    assert "tracking_number" in errors(send(wanda, dispatch, tracking_number=" "))
    assert send(wanda, f"{dispatch}?from_list", tracking_number="1Z 999").url == QUEUE
    assert "must be ready" in send(wanda, dispatch, tracking_number="another").text
    assert listed(wanda) == []
    assert listed(wanda, q="1Z 999") == [order.number]

    send(wanda, deliver)
    world.run()
    order = world.fresh(order)
    assert (order.delivery_status, order.tracking_number) == ("delivered", "1Z 999")
    assert Parcel.objects.get().dispatched_by == "staff:wanda"
    assert world.findings() == []


def test_a_packing_slip_has_the_address_and_the_goods(world, wanda):
    order = world.buy({"MOUSE": 2})
    slip = wanda.get(f"{QUEUE}{order.id}/slip/").text
    assert f"Order {order.number}" in slip
    assert "Austin, TX 78701" in slip
    assert re.search(r">2</td><td>[^<]+<small>MOUSE</small>", slip)
    assert login().get(f"{QUEUE}{order.id}/slip/").status_code == 403


def test_an_order_cancelled_meanwhile_is_neither_packed_nor_dispatched(world, wanda):
    order = world.buy()
    cancel(order, actor="tests")
    world.run()
    slip = wanda.get(f"{QUEUE}{order.id}/slip/").text
    assert "Do not pack" in slip
    assert "LAPTOP" not in slip
    assert (
        "is cancelled" in send(wanda, f"{QUEUE}{order.id}/do/dispatch/", tracking_number="1").text
    )


def test_slips_are_printed_together_up_to_a_limit(world, wanda, monkeypatch):
    keys = [world.buy({"CABLE": 1}).id for _ in range(3)]
    monkeypatch.setattr("shipping.admin.shipments.MAX_SLIPS", 2)
    assert choose(wanda, QUEUE, "print_slips", keys[:2]).text.count("<article>") == 2
    assert "At most 2 slips" in wanda.get(choose(wanda, QUEUE, "print_slips", keys).url).text
