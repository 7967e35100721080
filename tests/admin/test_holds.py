"""A parcel on hold stays until an operator releases it."""

from uuid import uuid4

import pytest
from django.contrib.auth.models import Group, User
from django.test import Client
from django.urls import reverse

from orders.cancelling import cancel
from orders.checkout import shipment_of
from payments import contract as payments
from payments.contract import DisputeState
from payments.sandbox import ledger
from shipping import contract as shipping
from shipping import holds
from shipping.models import Hold
from shop.errors import Conflict
from tests.admin.staff import hidden, send
from tests.gateways.conftest import double as double
from tests.gateways.support import GOOD, send_webhooks

QUEUE = "/admin/shipping/shipment/"


def member_of(role):
    user = User.objects.create_user(role, is_staff=True)
    user.groups.add(Group.objects.get(name=role))
    client = Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def operator(world):
    return member_of("Operators")


def url(page, order):
    return reverse(f"admin:shipping_shipment_{page}", args=[order.id])


def status(order):
    return next(shipping.holdings([order.id])).status


def bank(world, order, state):
    reference = payments.statement(order.id).reference
    ledger.dispute(reference, order.total, DisputeState(state))
    payments.report("sandbox", reference)
    world.run()


def test_a_disputed_parcel_stays_until_it_is_released_even_if_the_shop_wins(world, api, operator):
    order, dispatch = world.buy(), {"tracking_number": "T1"}
    bank(world, order, "open")
    bank(world, order, "won")
    assert api.get(f"/api/shipments/{order.id}/").json()["status"] == "on_hold"
    assert api.get("/api/shipments/?status=ready").json()["results"] == []
    assert api.post(f"/api/shipments/{order.id}/dispatch/", dispatch).status_code == 409
    assert world.findings() == []

    send(operator, url("release", order), reason="We won.")
    assert api.post(f"/api/shipments/{order.id}/dispatch/", dispatch).status_code == 200


def test_a_refund_in_the_dashboard_holds_the_parcel_once(world, double, operator):
    order = world.buy(payment_method=GOOD)
    double.account.refunds_start_as = "pending"
    intent = double.charges(order.id)[0]["id"]
    refund = double.account.create_refund({"payment_intent": intent, "amount": 100})
    send_webhooks(double)
    world.run()
    assert status(order) == "on_hold"

    send(operator, url("release", order), reason="Goodwill.")
    double.account.end_refund(refund["id"], "succeeded")
    send_webhooks(double)
    world.run()
    assert (status(order), payments.statement(order.id).balance.refunded) == ("ready", 100)


@pytest.mark.parametrize("shipments", [[], ["created"]], ids=["absent", "created"])
def test_a_dispute_that_comes_before_the_shipment_is_ready_holds_it(world, shipments):
    order = world.place()
    job = world.run_until("create_shipment")
    if shipments:  # shipping has made it, and the saga has yet to record that
        shipping.create_shipment([shipment_of(world.fresh(order))])
    bank(world, order, "open")
    assert [each.status for each in shipping.holdings([order.id])] == shipments

    world.execute(job)
    world.run()
    assert (world.fresh(order).status, status(order)) == ("confirmed", "on_hold")


def test_an_inquiry_that_becomes_a_chargeback_holds_the_parcel_again(world, operator):
    order = world.buy()
    bank(world, order, "inquiry")
    send(operator, url("release", order), reason="Answered.")
    assert status(order) == "ready"

    bank(world, order, "open")
    assert status(order) == "on_hold"


def test_an_operator_holds_a_parcel_and_the_warehouse_sees_it(world, operator):
    order, warehouse = world.buy(), member_of("Warehouse")
    send(operator, url("hold", order), reason="<b>Check</b> the address.")

    assert "1 parcel is on hold" in warehouse.get(QUEUE).text
    assert warehouse.get(QUEUE).context["cl"].result_count == 0
    assert "Do not pack: this shipment is on hold" in warehouse.get(url("slip", order)).text
    assert "&lt;b&gt;Check" in warehouse.get(url("change", order)).text
    assert warehouse.get(url("release", order)).status_code == 403


def test_a_release_does_not_cover_a_hold_that_its_page_did_not_show(world, operator):
    order = world.buy()
    shipping.hold(order.id, actor="ann", reason="Check the address.")
    seen, form = [Hold.objects.get().pk], hidden(operator.get(url("release", order)))
    holds.place([Hold(order_id=order.id, cause=uuid4().hex, reason="Disputed.")])

    assert operator.post(url("release", order), form | {"reason": "Fine."}).status_code == 200
    with pytest.raises(Conflict, match="new reason to hold it"):
        shipping.release(order.id, seen=seen, actor="ann", reason="Fine.")
    assert status(order) == "on_hold"


def test_a_held_order_can_be_cancelled(world):
    order = world.buy()
    shipping.hold(order.id, actor="ann", reason="Check the address.")
    cancel(order, actor="ann")
    world.run()

    assert (status(order), world.findings()) == ("cancelled", [])


def test_a_parcel_that_has_left_cannot_be_held(world):
    order = world.buy()
    shipping.dispatch(order.id, tracking_number="T1", actor="tests")
    bank(world, order, "open")

    with pytest.raises(Conflict, match="is dispatched"):
        shipping.hold(order.id, actor="ann", reason="Too late.")
    shipping.deliver(order.id)
