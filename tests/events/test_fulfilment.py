"""An order's life after checkout, which events carry from one context to the next."""

from unittest import mock

from inventory.models import Stock
from orders.checkout import CHECKOUT
from saga.chains import engine_of
from shop.delivery import relay, worker
from shop.models import Delivery
from tests.support.faults import databases_down, statements


def dispatch(api, order, number="1Z999"):
    return api.post(f"/api/shipments/{order.id}/dispatch/", {"tracking_number": number})


def delivery(api, order):
    return api.get(f"/api/orders/{order.id}/").data["delivery"]


def shelf():
    level = Stock.objects.get(sku="LAPTOP")
    return level.on_hand, level.reserved


def test_a_confirmed_order_is_made_ready_dispatched_and_delivered(world, api):
    order = world.buy({"LAPTOP": 1})
    assert api.get(f"/api/shipments/{order.id}/").data["status"] == "ready"
    assert (delivery(api, order), shelf()) == (None, (10, 1))

    assert dispatch(api, order).data["status"] == "dispatched"
    world.run()
    assert delivery(api, order) == {"status": "dispatched", "tracking_number": "1Z999"}
    assert shelf() == (9, 0)

    assert api.post(f"/api/shipments/{order.id}/deliver/").data["status"] == "delivered"
    world.run()
    assert delivery(api, order) == {"status": "delivered", "tracking_number": "1Z999"}
    assert world.findings() == []


def test_a_parcel_leaves_only_when_ready_and_only_once(world, api):
    order = world.place()
    create_shipment = world.run_until("create_shipment")
    with mock.patch.object(engine_of(CHECKOUT).runner, "_record", return_value=False):
        world.execute(create_shipment)
    assert dispatch(api, order).status_code == 409
    world.execute(create_shipment)
    world.run()

    assert api.post(f"/api/shipments/{order.id}/deliver/").status_code == 409
    assert [dispatch(api, order).status_code for _ in range(2)] == [200, 200]
    assert dispatch(api, order, "another").status_code == 409
    assert world.events(order).count("shipment.dispatched") == 1


def test_every_event_delivered_twice_is_applied_once(world, api):
    order = world.buy({"LAPTOP": 1})
    dispatch(api, order)
    world.run()
    timeline = world.timeline(order)
    assert Delivery.objects.update(status="pending")
    world.advance(3)

    assert not Delivery.objects.exclude(status="delivered").exists()
    assert (shelf(), world.timeline(order)) == ((9, 0), timeline)
    assert api.get(f"/api/shipments/{order.id}/").data["status"] == "dispatched"


def test_delivered_before_dispatched_never_moves_the_status_back(world, api):
    order = world.buy()
    dispatch(api, order)
    api.post(f"/api/shipments/{order.id}/deliver/")
    relay.relay("shipping")
    late = Delivery.objects.filter(type="shipment.dispatched", subscriber="orders")
    late.update(status="dead")
    world.run()
    assert delivery(api, order)["status"] == "delivered"
    late.update(status="pending")
    world.advance(3)

    assert (late.get().status, delivery(api, order)["status"]) == ("delivered", "delivered")


def test_stock_is_consumed_once_its_database_is_back(world, api):
    order = world.buy({"LAPTOP": 1})
    dispatch(api, order)
    with databases_down("inventory"):
        world.run()
    assert (delivery(api, order)["status"], shelf()) == ("dispatched", (10, 1))
    world.advance(4)

    assert shelf() == (9, 0)


def test_listing_orders_touches_no_other_context(world, api):
    dispatch(api, world.buy())
    world.run()
    with statements() as seen:
        (listed,) = api.get("/api/orders/").data["results"]

    assert listed["delivery"]["tracking_number"] == "1Z999"
    assert {alias for alias, sql in seen if "shop_apikey" not in sql} == {"orders"}


def test_the_audit_finds_a_confirmed_order_whose_shipment_never_became_ready(world, monkeypatch):
    deliver = worker.deliver
    monkeypatch.setattr(worker, "deliver", lambda name: name != "shipping" and deliver(name))
    world.buy()
    world.clock.shift(3600)

    assert any("ready" in finding for finding in world.findings())
