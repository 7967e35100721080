"""An address can be corrected until a parcel leaves, and then no parcel leaves for the old one."""

from unittest import mock

import pytest

from catalog.models import Product, TaxRate
from orders.cancelling import cancel
from orders.models import Order
from shipping.models import Shipment
from shop import switches
from tests.shipping.warehouse import correct, dispatch, later, url
from tests.support.faults import Killed, databases_down

NEW = {"line1": "2 Side St"}
OREGON = {"city": "Salem", "region": "OR", "postal_code": "97301"}


def both(api, order):
    places = (f"/api/orders/{order.id}/", url(order))
    return [api.get(place).json()["address"]["line1"] for place in places]


def test_the_order_and_its_shipment_change_together(world, api, order):
    assert [correct(api, order, **NEW).json()["address"]["line1"] for _ in "12"] == [
        "2 Side St"
    ] * 2
    assert both(api, order) == ["2 Side St"] * 2
    assert later(world) == []
    assert world.timeline(order).count("delivery track readdressed") == 1


def test_with_the_carrier_away_a_correction_is_refused_and_says_why(api, order, settings):
    settings.SHOP_DEMO = True
    before = both(api, order)
    switches.set_down("carrier", True)
    reply = correct(api, order, **NEW)

    assert (reply.status_code, both(api, order)) == (409, before)
    assert "cannot check the address just now" in reply.json()["detail"]


@pytest.mark.parametrize(
    ("changes", "status", "says"),
    [
        ({"country": "CA", "region": "ON", "postal_code": "K1A 0B1"}, 409, "country cannot"),
        (OREGON, 409, "tax is different"),
        ({"line1": "REFUSE"}, 409, "does not deliver"),
        ({"line1": ""}, 400, '"line1"'),
        ({"postal_code": "x"}, 400, "postal_code"),
    ],
)
def test_a_correction_that_will_not_do_changes_nothing(api, order, changes, status, says):
    TaxRate.objects.create(country="US", region="OR", percent=5)
    reply = correct(api, order, **changes)

    assert (reply.status_code, says in reply.text) == (status, True)
    assert both(api, order) == ["1 Main St"] * 2


def test_another_region_with_the_same_tax_will_do(api, order):
    assert correct(api, order, **OREGON).status_code == 200


def test_only_the_rates_that_the_order_bears_must_be_the_same(world, api):
    TaxRate.objects.create(country="US", region="TX", percent=8, classes={"food": "2"})
    TaxRate.objects.create(country="US", region="OR", percent=5, classes={"food": "2"})
    Product.objects.filter(sku="B").update(tax_class="food")
    food, mixed = world.buy({"B": 1}), world.buy({"A": 1, "B": 1})

    assert [correct(api, order, **OREGON).status_code for order in (food, mixed)] == [200, 409]


def test_the_reply_says_that_the_order_has_changed(world, api, order):
    before = api.get(f"/api/orders/{order.id}/").json()["updated_at"]
    world.clock.shift(60)

    assert correct(api, order, **NEW).json()["updated_at"] > before


def test_it_is_too_late_once_a_parcel_has_left_or_the_order_is_cancelled(world, api, order):
    cancelled, unshipped = world.buy({"A": 1}), world.buy({"VOUCHER": 1})
    dispatch(api, order, A=1)
    cancel(cancelled, actor="tests")

    assert [correct(api, o, **NEW).status_code for o in (order, cancelled, unshipped)] == [409] * 3


def test_a_correction_outlives_a_step_that_read_the_old_address(world, api):
    order = world.place({"A": 1})
    step = world.run_until("create_shipment")
    assert correct(api, order, **NEW).status_code == 200
    assert api.get(url(order)).status_code == 404
    Order.objects.update(address=order.address)  # as the worker read it, a moment before
    world.execute(step)
    world.run()

    assert (both(api, order), api.get(url(order)).json()["status"]) == (["2 Side St"] * 2, "ready")


def test_an_order_corrected_and_then_cancelled_early_leaves_no_shipment(world, api):
    order = world.buy({"A": 1}, payment_method="pm_3ds")
    correct(api, order, **NEW)
    cancel(order, actor="tests")

    assert (later(world), api.get("/api/shipments/").json()["results"]) == ([], [])


def test_after_a_crash_between_the_databases_the_order_follows(world, api, order):
    with mock.patch("orders.search.reindex", side_effect=Killed), pytest.raises(Killed):
        correct(api, order, **NEW)
    assert both(api, order) == ["1 Main St", "2 Side St"]
    world.run()

    assert both(api, order) == ["2 Side St"] * 2


def test_with_shipping_down_nothing_is_accepted(api, order):
    with databases_down("shipping"):
        assert correct(api, order, **NEW).status_code == 503

    assert both(api, order) == ["1 Main St"] * 2


def test_the_audit_finds_addresses_that_differ(world, order):
    Shipment.objects.update(address=order.address | NEW)

    assert "another address" in " ".join(later(world))
