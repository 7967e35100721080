"""How an order ends, for each thing that can happen to it."""

import random

import pytest

from catalog.models import Product
from payments import contract as payments
from payments.sandbox.models import SandboxPayment
from shipping.models import Shipment
from tests.support.world import body


def test_an_order_and_its_replay_are_one_confirmed_order(world, api):
    request = body({"LAPTOP": 1, "MOUSE": 2})
    first = api.post("/api/orders/", request, HTTP_IDEMPOTENCY_KEY="k")
    world.run()
    again = api.post("/api/orders/", request, HTTP_IDEMPOTENCY_KEY="k")
    world.run()

    assert (first.status_code, again.status_code) == (201, 200)
    assert again.data["id"] == first.data["id"]
    assert (again.data["status"], again.data["total"]) == ("confirmed", "33300.00")
    assert [(p.state, p.amount) for p in SandboxPayment.objects.all()] == [("paid", 3_330_000)]
    assert Shipment.objects.get().status == "ready"
    assert world.findings() == []


def test_a_decline_releases_the_stock_and_refunds_nothing(world):
    world.buy({"LAPTOP": 1, "MOUSE": 2})
    order = world.buy({"LAPTOP": 2})

    assert (order.status, order.reason_code) == ("cancelled", "payment_declined")
    assert payments.statement(order.id).status == "declined"
    assert payments.statement(order.id).refunds == ()
    assert SandboxPayment.objects.get(order_id=order.id).state == "cancelled"
    assert (world.stock("LAPTOP"), world.stock("MOUSE")) == ((9, 1), (3, 2))
    assert world.findings() == []


def test_one_short_line_holds_nothing_and_never_reaches_the_gateway(world):
    order = world.buy({"MOUSE": 1, "LAPTOP": 11})

    assert (order.status, order.reason_code) == ("cancelled", "out_of_stock")
    assert order.reason == "Not enough LAPTOP: 11 wanted, 10 available."
    assert world.stock("MOUSE") == (5, 0)
    assert not SandboxPayment.objects.exists()
    assert payments.statement(order.id) is None


def test_a_refused_shipment_is_refunded_then_released_then_cancelled(world):
    order = world.buy(address={"line1": "REFUSE"})

    assert world.timeline(order) == [
        "reserve_stock do done",
        "charge do done",
        "create_shipment do refused",
        "create_shipment compensate started",
        "create_shipment undo done",
        "charge undo done",
        "reserve_stock undo done",
        "cancel settle cancelled",
    ]
    assert (order.status, order.reason_code) == ("cancelled", "shipping_refused")
    assert world.kept(order) == (order.total, order.total)
    assert "order.confirmed" not in world.events(order)
    assert world.findings() == []


def test_a_lost_reply_is_settled_by_reading(world):
    order = world.buy(payment_method="pm_lost_reply")
    assert order.status == "reserved"
    world.advance(1)

    assert world.fresh(order).status == "confirmed"
    assert world.kept(order) == (order.total, 0)
    assert world.findings() == []


def test_orders_confirm_once_each_when_a_third_of_calls_fail(world, settings):
    random.seed(1)
    settings.SHOP_SANDBOX_FAILURE_RATE = 0.3
    orders = [world.place({"CABLE": 1}) for _ in range(40)]
    world.advance(200)
    settings.SHOP_SANDBOX_FAILURE_RATE = 0

    assert any("charge do failed" in world.timeline(order) for order in orders)
    assert {world.fresh(order).status for order in orders} == {"confirmed"}
    assert {world.kept(order) for order in orders} == {(25_000, 0)}
    assert world.findings() == []


@pytest.mark.parametrize("charged", [True, False])
def test_past_the_deadline_stock_goes_back_before_the_gateway_does(world, gateway, charged):
    order = world.buy(payment_method="pm_lost_reply" if charged else "pm_3ds")
    gateway.down = True
    world.advance(280)
    assert world.stock("LAPTOP") == (9, 1)
    world.advance(70)
    assert world.stock("LAPTOP") == (10, 0)
    assert world.fresh(order).status == "compensating"

    gateway.down = False
    world.advance(300)
    order = world.fresh(order)
    assert (order.status, order.reason_code) == ("cancelled", "service_unavailable")
    assert payments.statement(order.id).status == ("refunded" if charged else "cancelled")
    assert world.findings() == []


def test_orders_confirm_within_15_seconds_of_the_gateways_return(world, gateway):
    gateway.down = True
    order = world.buy()
    world.advance(40)
    gateway.down = False
    world.advance(15)

    assert world.fresh(order).status == "confirmed"


def test_a_refund_that_keeps_failing_calls_an_operator_once(world):
    order = world.buy(payment_method="pm_refund_fails", address={"line1": "REFUSE"})
    assert world.stock("LAPTOP") == (10, 0)
    assert not order.needs_attention
    world.advance(2000)

    order = world.fresh(order)
    assert (order.status, order.needs_attention) == ("compensating", True)
    assert world.timeline(order).count("charge undo failed") > 6
    assert world.events(order).count("order.needs_attention") == 1
    assert world.events(order).count("payment.refund_failed") == 1


def test_an_order_keeps_its_price(world):
    order = world.place()
    Product.objects.filter(sku="LAPTOP").update(price=1, name="Renamed")
    world.run()

    assert world.fresh(order).items[0]["name"] == "Workstation laptop"
    assert world.kept(order) == (3_200_000, 0)


def test_a_free_order_never_reaches_the_gateway(world):
    world.add_product("GIFT", price=0, stock=1)
    order = world.buy({"GIFT": 1})

    assert (order.status, order.total) == ("confirmed", 0)
    assert not SandboxPayment.objects.exists()
    assert world.findings() == []


def test_a_buyer_who_never_pays_loses_the_hold_when_the_window_closes(world):
    order = world.buy(payment_method=None)
    assert order.action_url.startswith("http://127.0.0.1:8000/sandbox/")
    world.advance(1790)
    assert world.stock("LAPTOP") == (9, 1)
    world.advance(10)

    order = world.fresh(order)
    assert (order.status, order.reason_code, order.action_url) == (
        "cancelled",
        "payment_expired",
        "",
    )
    assert world.stock("LAPTOP") == (10, 0)
    assert SandboxPayment.objects.get().state == "cancelled"


def test_a_deadline_is_checked_only_after_a_fresh_attempt(world):
    order = world.buy(payment_method=None)
    SandboxPayment.objects.update(state="paid")
    world.clock.shift(86_400)  # the shop was off for a day
    world.advance(1)

    assert world.fresh(order).status == "confirmed"
