"""A label is bought once, and is voided when it no longer fits its shipment."""

import pytest
from django.test import Client

from orders.cancelling import cancel
from orders.models import LabelPurchase
from shipping import contract as shipping
from shipping.models import Label
from shipping.sandbox.models import SandboxLabel
from shop.delivery import relay
from shop.models import Delivery
from tests.shipping.warehouse import (
    ask_for_label,
    buy_label,
    correct,
    dispatch,
    later,
    shipment,
    statuses,
    url,
    withdraw,
)
from tests.support.faults import databases_down


def at_the_carrier():
    return sorted(SandboxLabel.objects.exclude(state="quoted").values_list("state", flat=True))


def test_a_label_is_bought_printed_and_sends_its_own_units(world, api, order):
    label = buy_label(world, api, order, A=1)
    assert (label["status"], shipment(order).status) == ("ready", "ready")
    image = Client().get(label["url"]).text
    assert (label["tracking_number"] in image, "1 Main St" in image) == (True, True)
    assert world.timeline(LabelPurchase.objects.get()) == [
        "open_at_carrier do done",
        "buy do done",
        "store do done",
    ]

    assert dispatch(api, order, label["tracking_number"], B=1).status_code == 409
    assert dispatch(api, order, label["tracking_number"]).json()["labels"][0]["status"] == "used"
    assert shipment(order).sent == {"A": 1}
    assert api.post(url(order, f"labels/{label['id']}/void/")).status_code == 409
    assert (later(world), at_the_carrier()) == ([], ["bought"])
    assert {"shipment.label_requested", "shipment.label_bought"} <= set(world.events(order))


def test_a_key_buys_one_label_and_cannot_be_used_for_another(world, api, order):
    first, again = (ask_for_label(api, order, "k", A=1) for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json()["id"] == again.json()["id"]
    assert ask_for_label(api, order, "k", B=1).status_code == 422
    assert ask_for_label(api, world.buy({"A": 1}), "k", A=1).status_code == 422
    Delivery.objects.update(status="pending")
    world.advance(3)

    assert at_the_carrier() == ["bought"]


def test_units_that_have_a_label_get_no_second(api, order):
    ask_for_label(api, order, A=1)
    assert "2 wanted, 1 left" in ask_for_label(api, order, A=2).text
    assert ask_for_label(api, order, C=1).status_code == 400
    rest = ask_for_label(api, order).json()["items"]

    assert [(line["sku"], line["quantity"]) for line in rest] == [("A", 1), ("B", 1)]
    assert (ask_for_label(api, order).status_code, len(statuses(order))) == (409, 2)


def test_none_is_bought_on_hold_or_without_a_carrier_that_sells_them(api, order, settings):
    shipping.hold(order.id, actor="tests", reason="Fraud?")
    assert "on hold" in ask_for_label(api, order).text
    settings.SHOP_CARRIER = "manual"
    assert "sells no labels" in ask_for_label(api, order).text
    assert statuses(order) == []


CHANGES = {
    "its order is cancelled": lambda api, order: cancel(order, actor="tests"),
    "its address changes": lambda api, order: correct(api, order, line1="2 Side St"),
    "its units are returned": lambda api, order: withdraw(order, B=1),
    "its units leave without it": lambda api, order: dispatch(api, order, "MINE", B=1),
    "staff void it": lambda api, order: api.post(
        url(order, f"labels/{Label.objects.get().pk}/void/")
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_label_is_voided_and_no_parcel_leaves_with_it(world, api, order, change):
    label = buy_label(world, api, order)
    CHANGES[change](api, order)
    world.run()

    assert (statuses(order), at_the_carrier()) == (["voided"], ["voided"])
    assert dispatch(api, order, label["tracking_number"]).status_code == 409
    assert "Main St" not in Client().get(label["url"]).text
    assert later(world) == []


@pytest.mark.parametrize("step", ["open_at_carrier", "buy", "store"])
def test_a_label_revoked_while_it_is_bought_is_never_handed_over(world, api, order, step):
    ask_for_label(api, order)
    paused = world.run_until(step)
    correct(api, order, line1="2 Side St")
    world.execute(paused)
    world.run()

    bought = ["voided"] if step == "store" else []
    assert (statuses(order), at_the_carrier()) == (bought or ["failed"], bought)
    assert "shipment.label_bought" not in world.events(order)


def test_a_revocation_may_overtake_the_request(world, api, order):
    ask_for_label(api, order)
    CHANGES["staff void it"](api, order)
    relay.relay("shipping")
    late = Delivery.objects.filter(type="shipment.label_requested")
    late.update(status="dead")
    world.run()
    late.update(status="pending")
    world.advance(3)

    assert (statuses(order), at_the_carrier(), later(world)) == (["failed"], [], [])


def test_only_the_labels_that_cannot_be_filled_are_voided(world, api, order):
    for units in ({"A": 1}, {"A": 1}, {"B": 1}):
        buy_label(world, api, order, **units)
        world.clock.shift(1)
    withdraw(order, A=1)
    world.run()

    assert statuses(order) == ["ready", "voided", "ready"]


def test_the_buyers_refund_does_not_wait_for_the_void(world, api, order, monkeypatch):
    buy_label(world, api, order)
    with monkeypatch.context() as patch:
        patch.setattr("shop.switches.is_down", lambda service: service == "carrier")
        cancel(order, actor="tests")
        world.run()
        assert (world.fresh(order).status, world.kept(order)) == ("cancelled", (3000, 3000))
        world.advance(1200)
        assert statuses(order) == ["voiding"]
        assert "Cannot undo" in world.attention(LabelPurchase.objects.get())
    world.advance(400)

    assert (statuses(order), world.attention(LabelPurchase.objects.get())) == (["voided"], "")


def test_a_carrier_that_stays_away_frees_the_units(world, api, order):
    with databases_down("sandbox"):
        ask_for_label(api, order)
        world.advance(1200)

    assert statuses(order) == ["failed"]
    assert buy_label(world, api, order)["status"] == "ready"


@pytest.mark.parametrize(
    ("damage", "finding"),
    [
        ({"status": "voiding"}, "is voiding, and no saga"),
        ({"status": "buying"}, "is buying, and no saga"),
        ({"items": [{"sku": "A", "quantity": 3}]}, "labels for more than is left"),
    ],
)
def test_the_audit_finds_labels_that_are_forgotten(world, api, order, damage, finding):
    buy_label(world, api, order)
    Label.objects.update(**damage)

    assert finding in " ".join(later(world))


def test_a_carrier_with_only_an_objection_sells_none(api, order, monkeypatch):
    class Old:
        def objection(self, address):
            return ""

    monkeypatch.setattr("shipping.carriers.named", lambda name: Old())

    assert (ask_for_label(api, order).status_code, dispatch(api, order).status_code) == (409, 200)


def test_a_return_of_what_is_left_completes_the_order_and_voids_its_label(world, api, order):
    dispatch(api, order, A=1)
    buy_label(world, api, order)
    items = [{"sku": sku, "quantity": 1, "restock": True, "unsent": True} for sku in "AB"]
    body, key = {"items": items, "reason": "Too slow."}, {"Idempotency-Key": "k"}
    assert api.post(f"/api/orders/{order.id}/returns/", body, headers=key).status_code == 201

    assert later(world) == []
    assert (shipment(order).status, world.fresh(order).partly_dispatched) == ("dispatched", False)
    assert (world.stock("A"), world.stock("B"), world.kept(order)) == (
        (9, 0),
        (10, 0),
        (3000, 2000),
    )
    assert at_the_carrier() == ["voided"]
