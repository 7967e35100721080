"""An order's lines keep the options that they were bought with, and show them everywhere."""

import pytest

from catalog.models import Product
from orders.models import Order
from shipping.models import Shipment
from tests.admin.staff import login
from tests.support.world import body

OPTIONS = [["Waist size", "32"], ["Fit", "<Slim>"]]  # jsonb would put the shorter key first
SHOWN = "Waist size: 32, Fit: &lt;Slim&gt;"


@pytest.fixture(autouse=True)
def jeans(world):
    world.add_product("JEANS", price=5000, stock=5, name="Jeans")
    Product.objects.filter(sku="JEANS").update(options=OPTIONS)


def pages(client, order):
    staff = login(superuser=True)
    return [
        client.get(f"/orders/{order.id}/{order.secret}/").text,
        staff.get(f"/admin/orders/order/{order.pk}/change/").text,
        staff.get(f"/admin/shipping/shipment/{order.id}/change/").text,
        staff.get(f"/admin/shipping/shipment/{order.id}/slip/").text,
    ]


def in_the_api(api, order):
    replies = (api.get(f"/api/{name}/{order.id}/").json() for name in ("orders", "shipments"))
    return [list(map(list, reply["items"][0]["options"].items())) for reply in replies]


def test_options_outlast_a_change_to_the_product(world, api, client, mailoutbox):
    quoted = api.post("/api/quotes/", body({"JEANS": 1})).json()
    order = world.place({"JEANS": 1})
    Product.objects.filter(sku="JEANS").update(options=[["Fit", "Loose"]])
    world.run()

    assert quoted["items"][0]["options"] == dict(OPTIONS)
    assert in_the_api(api, order) == [OPTIONS, OPTIONS]
    assert [SHOWN in page for page in pages(client, order)] == [True] * 4
    assert "1 x Jeans (Waist size: 32, Fit: <Slim>)" in mailoutbox[0].body
    assert SHOWN in mailoutbox[0].alternatives[0].content


def test_a_line_stored_without_options_is_shipped_and_shown(world, api, client, mailoutbox):
    order = world.place({"JEANS": 1})
    line = {"sku": "JEANS", "name": "Jeans", "quantity": 1, "unit_price": 5000}
    Order.objects.update(items=[line | {"discount": 0, "tax": 0}], frozen_taxes=None)
    world.run()

    assert Shipment.objects.get().status == "ready"
    assert in_the_api(api, order) == [[], []]
    assert ["Jeans" in page for page in pages(client, order)] == [True] * 4
    assert "1 x Jeans: " in mailoutbox[0].body


def test_the_cart_and_the_checkout_show_them(buyer):
    assert "Waist size: 32, Fit: <Slim>" in buyer.add("JEANS")
    assert "Waist size: 32, Fit: <Slim>" in buyer.open("/checkout/")
