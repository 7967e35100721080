"""Goods that do not ship, alone and beside others, from the checkout to the refund."""

import re
from unittest import mock

import pytest

from catalog.models import Product, ShippingMethod, TaxRate
from inventory.models import Reservation
from orders import cancelling
from orders.checkout import CHECKOUT, requests
from orders.models import Order
from promotions.models import Account
from saga import Done, Step
from shipping import fulfilment
from shipping.models import Shipment
from shop.errors import Conflict
from shop.models import Delivery
from tests.admin.staff import login
from tests.support.returns import make_return
from tests.support.world import body

EBOOK = body({"EBOOK": 1}) | {"address": {"country": "DE"}}


@pytest.fixture(autouse=True)
def ebook(world):
    world.add_product("EBOOK", price=1000, stock=5, name="A novel")
    Product.objects.filter(sku="EBOOK").update(ships=False)
    ShippingMethod.objects.create(code="post", name="Post", price=490, countries=["US"])
    TaxRate.objects.create(country="DE", percent=7)


def faults(reply):
    assert reply.status_code == 400, reply.text
    return [fault["field"] for fault in reply.json()["errors"]]


def test_it_needs_only_a_country_and_is_dispatched_as_it_is_confirmed(world, api):
    assert api.post("/api/quotes/", EBOOK).json()["total"] == "10.70"
    url = api.post("/api/orders/", EBOOK)["Location"]
    world.run()
    shown, order = api.get(url).json(), Order.objects.get()

    assert (shown["status"], shown["total"], shown["shipping_method"]) == (
        "confirmed",
        "10.70",
        None,
    )
    assert shown["delivery"]["status"] == "dispatched"
    assert world.stock("EBOOK") == (4, 0)
    assert Account.objects.get(customer="C001").balance == 10
    assert world.events(order).count("order.dispatched") == 1
    assert not Shipment.objects.exists()
    world.advance(3600)
    assert world.findings() == []


def test_one_line_that_ships_needs_the_whole_address(api):
    mixed = body({"EBOOK": 1, "CABLE": 1}) | {"address": {"country": "US"}}

    assert faults(api.post("/api/orders/", mixed)) == [
        f"address.{name}" for name in ("name", "line1", "region", "city", "postal_code")
    ]
    assert not Order.objects.exists()


def test_the_region_is_needed_only_where_it_decides_the_tax(api, buyer):
    def place(**address):
        return api.post("/api/orders/", EBOOK | {"address": {"country": "US", **address}})

    assert place().status_code == 201
    TaxRate.objects.create(country="US", region="TX", percent=5)
    assert faults(place()) == faults(place(region="Atlantis")) == ["address.region"]
    assert place(region="texas").json()["total"] == "10.50"

    buyer.add("EBOOK")
    assert "Please check: State or region" in buyer.check_out(region="")


def test_in_a_mixed_order_it_leaves_with_the_parcel_and_is_not_on_the_slip(world):
    order = world.buy({"EBOOK": 1, "CABLE": 1})
    slip = login(superuser=True).get(f"/admin/shipping/shipment/{order.id}/slip/").text
    assert ("CABLE" in slip, "EBOOK" in slip) == (True, False)
    assert (order.shipping, order.delivery_status, world.stock("EBOOK")) == (490, "", (4, 1))

    fulfilment.dispatch(order.id, tracking_number="1Z", actor="tests")
    world.run()

    assert world.stock("EBOOK") == (4, 0)
    assert world.findings() == []


def test_it_can_be_cancelled_until_it_is_confirmed(world, gateway):
    order = world.place({"EBOOK": 1})
    gateway.after["confirm"] = lambda: cancelling.cancel(order, actor="buyer")
    world.run()

    assert (world.fresh(order).status, world.fresh(order).delivery_status) == ("cancelled", "")
    assert (world.kept(order), world.stock("EBOOK")) == ((1000, 1000), (5, 0))


def test_it_cannot_be_cancelled_even_in_the_moment_after(world):
    read_earlier = world.place({"EBOOK": 1})
    world.execute(world.run_until("charge"))

    with pytest.raises(Conflict):
        cancelling.cancel(read_earlier, actor="buyer")
    assert requests.cancel([read_earlier.id], actor="a plugin") == 0
    world.run()
    assert (world.fresh(read_earlier).status, world.stock("EBOOK")) == ("confirmed", (4, 0))


def test_neither_its_page_nor_its_mail_speaks_of_a_parcel(world, client, mailoutbox):
    order = world.place({"EBOOK": 1})
    latest = f"/orders/{order.id}/{order.secret}/latest/"
    last = Step("deliver_key", do=lambda ids: dict.fromkeys(ids, Done()))  # as a plugin's may be
    Order.objects.update(steps=["reserve_stock", "charge", last.name, "confirm"])
    with mock.patch.dict(CHECKOUT.by_name, deliver_key=last):
        message = world.run_until(last.name)
        paid = client.get(latest).text
        world.execute(message)
    world.run()
    confirmed, (mail,) = client.get(latest).text, mailoutbox

    assert ("Payment received" in paid, "Order confirmed" in confirmed) == (True, True)
    assert "Cancel this order" not in confirmed
    for text in (paid, confirmed, mail.body, mail.alternatives[0].content):
        assert re.findall("(?i)parcel|dispatch|deliver|shipping|tracking", text) == []


@pytest.mark.parametrize(
    ("model", "damage", "finding"),
    [
        (Reservation, {"dispatched": False}, "its stock is still reserved"),
        (Order, {"delivery_status": ""}, "does not count as dispatched"),
    ],
)
def test_the_audit_finds_one_that_was_not_handed_over(world, model, damage, finding):
    world.buy({"EBOOK": 1})
    model.objects.update(**damage)
    world.clock.shift(3600)

    assert finding in " ".join(world.findings())


def test_a_chargeback_calls_an_operator_and_finds_no_parcel_to_hold(world):
    order = world.buy({"EBOOK": 1}, payment_method="pm_chargeback")
    world.advance(60)

    assert world.fresh(order).needs_attention
    assert not Shipment.objects.exists()
    assert not Delivery.objects.filter(status__in=["pending", "dead"]).exists()


def test_staff_can_refund_it(world):
    order = world.buy({"EBOOK": 1})

    make_return(order, 1000, restock={"EBOOK": 1})
    world.advance(3600)

    assert (world.kept(order), world.stock("EBOOK")) == ((1000, 1000), (5, 0))
    assert world.findings() == []


def test_the_checkout_asks_only_where_the_buyer_is_and_takes_any_country(buyer):
    buyer.add("EBOOK")
    form = buyer.open("/checkout/")
    assert form.fields.keys() & {"name", "line1", "city", "postal_code", "shipping_method"} == set()

    summary = buyer.send("/checkout/", email="ada@example.com", country="DE", update="")
    assert "$10.70" in summary
    assert "Shipping" not in summary
    assert "Delivery" not in summary
    buyer.send("/checkout/")
    buyer.choose("pay")

    assert Order.objects.values_list("status", "total").get() == ("confirmed", 1070)


def test_a_form_opened_before_a_parcel_was_added_asks_for_the_address(buyer):
    buyer.add("EBOOK")
    buyer.open("/checkout/")
    stale = buyer.send("/checkout/", email="ada@example.com", country="US", update="")
    buyer.add("CABLE")

    assert "Please check: Full name Address" in buyer.send("/checkout/", stale)
    assert not Order.objects.exists()
