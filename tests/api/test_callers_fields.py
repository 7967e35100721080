"""What a caller with a storefront and records of its own puts on an order, and finds it by."""

from datetime import timedelta
from itertools import pairwise

import pytest
from django.conf import settings
from django.db import connections
from django.test import Client

from orders.models import Order
from shop.db import clock
from tests.support.world import body

OWN = {
    "reference": "ERP-1",
    "metadata": {"channel": "web", "note": " as typed "},
    "phone": "+1 (512) 555-0100",
    "return_url": "https://store.example/thanks",
    "gateway_customer": "cus_1",
}


def numbers(api, **query):
    reply = api.get("/api/orders/", query)
    assert reply.status_code == 200, reply.data
    return [order["number"] for order in reply.data["results"]]


def test_an_order_shows_what_its_caller_gave(api):
    placed = api.post("/api/orders/", body(**OWN)).json()
    plain = api.post("/api/orders/", body(**dict.fromkeys(OWN))).json()

    assert {name: api.get(f"/api/orders/{placed['id']}/").data[name] for name in OWN} == OWN
    assert {name: plain[name] for name in OWN} == dict.fromkeys(OWN) | {"metadata": {}}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("return_url", url) for url in ["javascript:alert(1)", "ftp://a.example/", "/thanks"]),
        *(("return_url", url) for url in ["//a.example/", "https://a.example/\r\nA: b"]),
        ("return_url", f"https://a.example/{'é' * 1000}"),
        ("metadata", {str(n): "" for n in range(51)}),
        *(("metadata", pairs) for pairs in [{"": "a"}, {"a" * 256: "a"}, {"a\0": "a"}, ["a"]]),
        *(("metadata.a", {"a": value}) for value in [1, None, {"b": "c"}, "\0", "a" * 2001]),
        ("phone", "call me"),
        ("reference", "a" * 256),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(api, field, value):
    reply = api.post("/api/orders/", body(**{field.partition(".")[0]: value}))

    assert (reply.status_code, reply.data["errors"][0]["field"]) == (400, field)
    assert not Order.objects.exists()


@pytest.mark.parametrize(
    ("given", "reached"),
    [
        ("https://a.example", "https://a.example?order={}"),
        ("http://localhost:3000/t?a=%20&b#top", "http://localhost:3000/t?a=%20&b&order={}#top"),
        ("https://a.example/ü?order=mine&x=1", "https://a.example/%C3%BC?x=1&order={}"),
    ],
)
def test_the_gateway_sends_the_buyer_on_to_the_callers_address(world, given, reached):
    order = world.place(return_url=given)

    reply = Client().get(f"{order.gateway_return_url}?payment_intent_client_secret=s")

    assert (reply.url, reply["Referrer-Policy"]) == (reached.format(order.id), "same-origin")


def test_only_a_managing_key_names_its_own_prices(api, api_client):
    order = body() | {"items": [{"sku": "CABLE", "quantity": 2, "unit_price": "0.75"}]}
    order["items"].append({"sku": "CABLE", "quantity": 1, "unit_price": "0"})
    storefront = api_client("order", "storefront")

    for path in ("/api/quotes/", "/api/orders/"):
        refused = storefront.post(path, order)
        assert (refused.status_code, "items.0.unit_price" in refused.data["detail"]) == (403, True)
        assert not Order.objects.exists()
        priced = api.post(path, order).data
        assert [item["unit_price"] for item in priced["items"]] == ["0.75", "0.00"]
        assert priced["total"] == "1.50"


def test_a_quote_needs_only_items_and_a_place_adds_shipping(api):
    api.put("/api/shipping-methods/post/", {"name": "Post", "price": "5", "countries": ["US"]})
    cart = {"items": [{"sku": "CABLE", "quantity": 1}]}

    assert api.post("/api/quotes/", cart).data["shipping"] == "0.00"
    assert (
        api.post("/api/quotes/", cart | {"address": {"country": "US"}}).data["shipping"] == "5.00"
    )
    assert api.post("/api/orders/", cart).status_code == 400


def test_orders_are_found_by_number_reference_email_and_time(world, api):
    first = world.place(reference="A", email="Ann@Example.com").number
    world.clock.shift(timedelta(days=1))
    now, second = clock.now(), world.place(reference="B").number

    assert numbers(api, number=first) == numbers(api, reference="A") == [first]
    assert numbers(api, email="ann@example.COM") == [first]
    assert numbers(api, created_before=now.isoformat()) == [first]
    assert numbers(api, created_after=now.isoformat()) == [second]
    assert numbers(api, created_after=now.date()) == [second]
    assert numbers(api, reference="a") == numbers(api, number=2**62) == []


def test_a_span_of_time_is_paged_without_gaps_even_within_one_instant(world, api):
    placed = []
    for n in range(7):
        world.clock.shift(n % 3 == 0)
        placed.append(world.place({"CABLE": 1}).number)
    seen, url = [], "/api/orders/?created_after=2001-01-01T00:00:00Z&limit=2"

    while url:
        page = api.get(url).data
        seen, url = seen + [order["number"] for order in page["results"]], page["next"]

    assert seen == placed[::-1]


@pytest.mark.parametrize(
    "query",
    [
        "number=1.5",
        f"number={'9' * 30}",
        "created_after=soon",
        "created_before=0001-01-01T00:00+23",
    ],
)
def test_a_filter_that_cannot_be_read_is_named(api, query):
    reply = api.get(f"/api/orders/?{query.replace('+', '%2B')}")

    assert (reply.status_code, reply.data["errors"][0]["field"]) == (400, query.partition("=")[0])


@pytest.mark.parametrize(
    ("query", "index"),
    [
        ({"reference": "A"}, "orders_by_reference"),
        ({"email": "a@example.com"}, "orders_by_email"),
        ({"created_after": "2100-01-01"}, "orders_by_time"),
        ({"created_before": "2001-01-01"}, "orders_by_time"),
    ],
)
def test_each_filter_is_answered_by_its_index(world, api, query, index):
    for number in range(300):
        world.place({"CABLE": 1}, email=f"buyer-{number}@example.com")
    connection, asked = connections["orders"], []

    def note(execute, sql, params, many, context):
        asked.append((sql, params))
        return execute(sql, params, many, context)

    with connection.execute_wrapper(note):
        numbers(api, **query)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":  # or samples of these rows would outlive the test
            cursor.execute("PRAGMA analysis_limit = 1000")
        cursor.execute("ANALYZE orders_order")
        cursor.execute(f"{connection.ops.explain_query_prefix()} {asked[-1][0]}", asked[-1][1])
        assert index in str(cursor.fetchall())


def test_updated_at_moves_whenever_the_order_does_and_not_for_a_poll(world, api):
    id = world.place({"CABLE": 2}, payment_method="pm_slow").id
    shipment, one = f"/api/shipments/{id}", [{"sku": "CABLE", "quantity": 1}]
    acts = {
        15: lambda: api.post(f"{shipment}/dispatch/", {"tracking_number": "1", "items": one}),
        17: lambda: api.post(f"{shipment}/dispatch/", {"tracking_number": "2"}),
        19: lambda: api.patch(f"{shipment}/parcels/2/", {"tracking_number": "3"}),
        21: lambda: api.post(f"{shipment}/deliver/"),
        23: lambda: api.post(f"/api/orders/{id}/returns/", {"items": one}),
    }
    seen = [api.get(f"/api/orders/{id}/").json()]
    for second in range(26):
        world.clock.shift(1)
        assert second not in acts or acts[second]().status_code < 300
        world.beat(), world.run()
        seen.append(api.get(f"/api/orders/{id}/").json())

    stamps = [order.pop("updated_at") for order in seen]
    moved = [before != after for before, after in pairwise(seen)]
    assert [before < after for before, after in pairwise(stamps)] == moved
    assert sum(moved) >= 7


def test_cors_costs_nothing_unless_it_is_set():
    assert not any("cors" in name for name in [*settings.MIDDLEWARE, *settings.INSTALLED_APPS])
