"""Retrying and cancelling, for one order or a selection."""

from uuid import uuid4

import pytest
from django.test import Client

from backoffice.console import forms
from orders.checkout import requests
from orders.models import JournalEntry, Order
from shipping import contract as shipping
from shop import switches

LIST = "/admin/orders/order/"
PERMISSIONS = {
    "retry": "retry_order",
    "dismiss": "retry_order",
    "cancel": "cancel_order",
    "take_over": "settle_order",
    "record": "settle_order",
    "hand_back": "settle_order",
    "accept_return": "return_order",
}


def select_all(client, action, query, *, meanwhile=lambda: None):
    chosen = {"action": action, "select_across": 1, "_selected_action": Order.objects.first().pk}
    page = client.post(f"{LIST}?{query}", chosen | {"index": 0})
    meanwhile()
    sent = dict(page.context["carried"]) | {"reason": "The outage is over."}
    return client.post(f"{LIST}?{query}", sent, follow=True)


def test_retry_does_not_wait_for_the_backoff_and_is_journalled(world, gateway, ann):
    gateway.down = True
    order = world.buy()
    gateway.down = False
    ann.do("retry", order, "The gateway is back.")
    world.run()

    assert world.fresh(order).status == "confirmed"
    entry = JournalEntry.objects.get(action="retry")
    assert (entry.actor, entry.detail) == ("staff:ann", "The gateway is back.")


def test_a_retry_during_a_charge_charges_once(world, gateway, ann):
    order = world.place({"MOUSE": 1})
    gateway.after["confirm"] = lambda: ann.do("retry", order)
    world.run()

    assert "charge retry requested" in world.timeline(order)
    assert (world.fresh(order).status, world.kept(order)) == ("confirmed", (65000, 0))


def test_select_all_retries_every_page_of_the_filter(world, gateway, ann):
    settled = world.buy({"CABLE": 1})
    world.add_product("PIN", price=100, stock=500)
    gateway.down = True
    for _ in range(105):
        world.place({"PIN": 1})
    world.run()
    gateway.down = False
    reply = select_all(ann, "retry", "step=charge")
    world.run()

    assert "Retrying 105 orders." in reply.text
    assert Order.objects.filter(status="confirmed").count() == 106
    assert not JournalEntry.objects.filter(saga_id=settled.id, action="retry").exists()


def test_cancelling_all_spares_the_dispatched_and_the_newly_placed(world, ann, dispatched):
    gone, waiting, late = dispatched(), world.buy(), []
    reply = select_all(
        ann, "cancel", "status__exact=confirmed", meanwhile=lambda: late.append(world.buy())
    )
    world.run()

    assert "Cancelling 1 order. Left alone (dispatched or cancelled already): 1." in reply.text
    statuses = [world.fresh(order).status for order in (gone, waiting, *late)]
    assert statuses == ["confirmed", "cancelled", "confirmed"]
    assert world.kept(waiting) == (3_200_000, 3_200_000)
    assert world.findings() == []


def test_a_parcel_that_leaves_first_is_not_refunded(world, ann):
    order = world.buy()
    ann.do("cancel", order)
    shipping.dispatch(order.id, tracking_number="T1", actor="tests")
    world.run()

    assert (world.fresh(order).status, world.kept(order)[1]) == ("confirmed", 0)
    assert "The parcel has been dispatched." in ann.page(order).text


def test_too_large_a_selection_is_refused(world, ann, monkeypatch):
    monkeypatch.setattr(forms, "MOST_AT_ONCE", 1)
    world.buy(), world.buy()

    assert "at most 1 orders" in select_all(ann, "cancel", "").text
    assert not Order.objects.filter(cancel_requested=True).exists()


def test_nothing_happens_without_a_post_and_a_reason(world, ann):
    order = world.buy()
    ann.get(f"{LIST}{order.pk}/do/cancel/", {"reason": "Because."})
    reply = ann.do("cancel", order, "  ")

    assert reply.context["form"].errors == {"reason": ["This field is required."]}
    assert not world.fresh(order).cancel_requested


def test_each_operation_needs_its_own_permission(world, staff, dispatched):
    order = dispatched()
    for held in sorted(set(PERMISSIONS.values())):
        client = staff(held, "view_order", held)
        allowed = {
            operation
            for operation in PERMISSIONS
            if client.do(operation, order, key=uuid4()).status_code != 403
        }
        assert allowed == {name for name, needed in PERMISSIONS.items() if needed == held}


def test_a_viewer_is_offered_nothing_and_others_see_nothing(stuck, staff):
    viewer, stranger = staff("vi", "view_order"), staff("sam")
    viewer.post(LIST, {"action": "retry", "_selected_action": stuck.pk, "reason": "Because."})

    assert viewer.buttons(stuck) == []
    assert not JournalEntry.objects.filter(action="retry").exists()
    assert stranger.page(stuck).status_code == stranger.get("/admin/outbox/").status_code == 403
    assert str(stuck) not in stranger.get("/admin/").text
    assert Client().get("/admin/outbox/").url.startswith("/admin/login/")


@pytest.mark.parametrize("path", ["add/", "{}/delete/", "{}/change/"])
def test_not_even_a_superuser_can_edit_or_delete_an_order(world, ann, path):
    order = world.buy()
    reply = ann.post(LIST + path.format(order.pk), {"post": "yes", "status": "cancelled"})

    assert reply.status_code == 403
    assert Order.objects.get().status == "confirmed"


def test_retry_does_not_swallow_a_dispute(world, ann):
    order = world.buy(address={"line1": "REFUSE"})
    requests.flag([order.id], cause="dispute", message="The buyer's bank disputes it.")

    assert "There is nothing to retry." in ann.do("retry", order).text
    world.run()
    assert ann.buttons(order) == ["Dismiss flag"]
    ann.do("dismiss", order)
    assert not world.fresh(order).needs_attention


def test_a_flagged_order_in_flight_is_still_retried(world, ann, demo):
    switches.set_down("carrier", True)
    order = world.buy()
    requests.flag([order.id], cause="dispute", message="The buyer's bank disputes it.")
    switches.set_down("carrier", False)
    ann.do("retry", order)
    world.run()

    assert (world.fresh(order).status, world.fresh(order).needs_attention) == ("confirmed", True)


def test_a_stuck_undo_cannot_be_dismissed(world, ann, stuck):
    assert "has no flag to dismiss" in ann.do("dismiss", stuck).text
    assert world.fresh(stuck).needs_attention
