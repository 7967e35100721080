import json
import re
import threading
from unittest import mock

import pytest
from django.contrib.auth.models import User
from django.db import connections

from catalog.models import Product
from orders import waiting
from orders.models import Order
from tests.support.faults import databases_down
from tests.support.world import body


def post(api, request, key="k", **headers):
    return api.post("/api/orders/", request, HTTP_IDEMPOTENCY_KEY=key, **headers)


def test_an_order_shows_what_the_interface_promises(world, api):
    order = world.buy({"MOUSE": 2})
    shown = api.get(f"/api/orders/{order.id}/").json()

    assert shown["items"][0] | {"name": ""} == {
        "options": {},
        "ships": True,
        "sku": "MOUSE",
        "name": "",
        "quantity": 2,
        "unit_price": "650.00",
        "discount": "0.00",
        "tax": "0.00",
        "tax_percent": "0",
    }
    assert [shown[name] for name in ("reason", "action_url", "delivery")] == [None] * 3
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", shown["settled_at"])
    assert api.get(f"/api/orders/{order.id}/timeline/").json()[0]["outcome"] == "done"
    assert api.get(f"/api/payments/{order.id}/").json()["status"] == "charged"


def test_a_key_with_another_body_is_422(api):
    post(api, body())
    reply = post(api, body({"LAPTOP": 2}))

    assert (reply.status_code, reply["Content-Type"]) == (422, "application/problem+json")
    assert Order.objects.count() == 1


def test_a_replay_outlives_its_product_its_price_and_its_api_key(api_client):
    request = body(expected_total="32000")
    first = post(api_client(), request)
    Product.objects.update(price=1)
    assert post(api_client(), request, key='"k"').data["id"] == first.data["id"]
    assert post(api_client(), request, key="other").status_code == 409
    Product.objects.all().delete()

    assert post(api_client(), request).status_code == 200


def test_without_a_key_each_request_is_an_order(api):
    assert [api.post("/api/orders/", body()).status_code for _ in range(2)] == [201, 201]


@pytest.mark.parametrize(
    ("request_body", "field", "words"),
    [
        (body({"NOPE": 1}), "items.0.sku", "NOPE"),
        (body({"CABLE": 1, "MOUSE": 0}), "items.1.quantity", "1"),
        (body({"CABLE": 100_001}), "items.0.quantity", "100000"),
        (body({"CABLE": 1.5}), "items.0.quantity", "integer"),
        (body([("CABLE", 1)] * 251), "items", "250"),
        (body({"LAPTOP": 32}), "items", "999999.99"),
        (body() | {"items": []}, "items", "empty"),
        (body(email="nobody"), "email", "email"),
        (body(customer="a\x00b"), "customer", "Null"),
        (body(address={"postal_code": "ABC"}), "address.postal_code", "postcode"),
        (body(expected_total="NaN"), "expected_total", "amount"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(api, request_body, field, words):
    reply = post(api, request_body)

    assert (reply.status_code, reply.json()["errors"][0]["field"]) == (400, field)
    assert words in reply.json()["detail"]
    assert not Order.objects.exists()


@pytest.mark.parametrize(
    ("text", "status"),
    [("{", 400), ("[]", 400), ('{"points": NaN}', 400), ("[" * 9999, 400), (" " * 2**21, 413)],
    ids=["cut", "list", "nan", "deep", "huge"],
)
def test_a_body_that_is_not_an_order_is_a_problem(api, text, status):
    reply = api.post("/api/orders/", text, content_type="application/json")

    assert (reply.status_code, reply.json()["status"]) == (status, status)


def test_an_overlong_key_names_the_limit(api):
    assert "255" in post(api, body(), key="k" * 256).json()["detail"]


def test_lists_filter_and_page(world, api):
    orders = [world.buy({"CABLE": 1}, customer=f"C{n % 2}") for n in range(5)]
    world.buy(payment_method="pm_declined")

    first = api.get("/api/orders/?customer=C0&status=confirmed&limit=2").json()
    pages = first["results"] + api.get(first["next"]).json()["results"]
    assert [order["number"] for order in pages] == [order.number for order in orders[::-2]]
    assert api.get("/api/orders/?needs_attention=true").json()["results"] == []
    assert api.get("/api/orders/?status=lost").status_code == 400
    summary = api.get("/api/orders/summary/").json()
    assert (summary["confirmed"], summary["cancelled"], summary["pending"]) == (5, 1, 0)


def while_waiting(happen):
    return mock.patch.object(waiting, "hints", mock.Mock(**{"listen.return_value.wait": happen}))


@pytest.mark.parametrize(("method", "status"), [("pm_ok", "confirmed"), ("pm_3ds", "reserved")])
def test_a_wait_ends_when_the_order_settles_or_needs_the_buyer(world, api, method, status):
    with while_waiting(lambda seconds: world.run()):
        reply = post(api, body(payment_method=method), HTTP_PREFER="respond-async, wait=10")

    assert (reply.status_code, reply.data["status"]) == (201, status)
    assert bool(reply.data["action_url"]) == (method == "pm_3ds")


def test_nobody_waits_when_too_many_are_waiting(api):
    with (
        mock.patch.object(waiting, "_seats", threading.Semaphore(0)),
        while_waiting(mock.Mock(side_effect=AssertionError)),
    ):
        assert post(api, body(), HTTP_PREFER="wait=10").data["status"] == "pending"


@pytest.mark.services
def test_a_waiting_request_holds_no_connection(world, api):
    held = []

    def sleep(seconds):
        held.extend(each.alias for each in connections.all() if each.connection)
        world.run()

    with while_waiting(sleep):
        assert post(api, body(), HTTP_PREFER="wait=10").data["status"] == "confirmed"
    assert held == []


def test_orders_are_accepted_without_the_other_contexts_and_refused_without_their_own(api):
    with databases_down("inventory", "payments", "shipping", "promotions"):
        assert post(api, body()).status_code == 201
    with databases_down("orders"):
        assert post(api, body(), key="other").status_code == 503


@pytest.mark.embedded
def test_the_browsable_page_offers_an_order_that_can_be_sent(world, client):
    client.force_login(User.objects.create_superuser("admin"))
    page = client.get("/api/orders/", HTTP_ACCEPT="text/html")
    offered = page.context["raw_data_post_form"].initial["_content"]
    reply = client.post("/api/orders/", offered, "application/json", HTTP_ACCEPT="text/html")

    assert reply.status_code == 201
    assert Order.objects.get().items[0]["sku"] == json.loads(offered)["items"][0]["sku"]
