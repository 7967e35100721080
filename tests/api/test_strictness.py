"""The API refuses what it does not understand. Operations come from the URL list."""

import json
import re
from uuid import uuid4

import pytest
from django.test import Client
from drf_spectacular.generators import EndpointEnumerator, SchemaGenerator

from catalog.models import ShippingMethod
from orders.api.input import EXAMPLE
from orders.models import Order
from promotions.models import Coupon
from shipping.models import Shipment
from shop.api.pagination import Pages
from tests.admin.staff import login
from tests.support.world import body

pytestmark = pytest.mark.embedded

WRITES = ("POST", "PUT", "PATCH", "DELETE")


def address(path):
    """Nothing need be there: input is refused before anything is looked up."""
    return re.sub(r"\{(\w+)\}", lambda found: str(uuid4()) if "id" in found[1] else "1", path)


def operations(methods=("GET", *WRITES)):
    found = [
        (method, address(path))
        for path, _, method, _ in EndpointEnumerator().get_api_endpoints()
        if method in methods and path != "/api/docs/" and "." not in path
    ]
    assert len(found) > 10
    return found


def faults(reply):
    assert reply.status_code == 400, (reply.request["PATH_INFO"], reply.text)
    return {fault["field"]: fault["detail"] for fault in reply.json()["errors"]}


def strays(schema, components):
    """(document, path) with a stray field in each object that the schema describes."""
    for inner in schema.get("allOf", ()):
        yield from strays(inner, components)
    if "$ref" in schema:
        yield from strays(components[schema["$ref"].rpartition("/")[2]], components)
    if "items" in schema:
        for document, path in strays(schema["items"], components):
            yield [document], f"0.{path}"
    if "properties" in schema:
        yield {"stray": 1}, "stray"
        for name, inner in schema["properties"].items():
            for document, path in strays(inner, components):
                yield {name: document}, f"{name}.{path}"


def test_every_operation_names_an_unknown_query_parameter(api):
    for method, url in operations():
        reply = api.generic(method, f"{url}?emial=x", HTTP_ACCEPT="*/*")
        assert reply.status_code == 400, (method, url)
        assert "emial" in reply.text


def test_every_body_names_an_unknown_field_at_any_depth(api):
    reference = SchemaGenerator().get_schema(public=True)
    named = set()
    for path, methods in reference["paths"].items():
        for method, operation in methods.items():
            content = operation.get("requestBody", {}).get("content", {})
            schema = content.get("application/json", {}).get("schema", {"properties": {}})
            cases = list(strays(schema, reference["components"]["schemas"]))
            assert cases, f"{method} {path} describes no body"
            for document, field in cases:
                reply = api.generic(method, address(path), json.dumps(document), "application/json")
                assert field in faults(reply), (method, path)
                named.add(field)

    assert {"stray", "items.0.stray", "address.stray"} <= named


def test_a_misspelt_field_places_nothing_and_suggests_the_right_one(api):
    reply = api.post("/api/orders/", body(coupon_code="TEN", expectedTotal="1.00"))

    assert faults(reply) == {
        "coupon_code": "There is no such field. Did you mean coupon?",
        "expectedTotal": "There is no such field. Did you mean expected_total?",
    }
    assert not Order.objects.exists()


def test_an_orders_outcome_cannot_be_asked_for(api):
    assert set(faults(api.post("/api/orders/", body(total="1.00", status="paid")))) == {
        "total",
        "status",
    }


def test_an_unknown_field_dispatches_nothing(world, api):
    order = world.buy()
    reply = api.post(f"/api/shipments/{order.id}/dispatch/", {"tracking_number": "1Z", "only": 1})

    assert list(faults(reply)) == ["only"]
    assert Shipment.objects.get().status == "ready"


def test_what_a_get_returned_can_be_put_back(world, api):
    Coupon.objects.create(code="TEN", percent_off=10)
    ShippingMethod.objects.create(code="post", name="Post", price=500, countries=["US"])
    for path in ("products/CABLE", "stock/CABLE", "coupons/TEN", "shipping-methods/post"):
        shown = api.get(f"/api/{path}/").json()
        reply = api.put(f"/api/{path}/", shown)

        assert (reply.status_code, reply.json()) == (200, shown)


@pytest.mark.parametrize(
    "query",
    [
        "needs_attention=yes",
        "status=lost",
        "status=paid&status=cancelled",
        "customer=",
        "customer=%20",
        "limit=ten",
        "limit=0",
        "limit=-1",
        "format=xml",
    ],
)
def test_a_parameter_that_cannot_be_used_is_named(api, query):
    assert list(faults(api.get(f"/api/orders/?{query}"))) == [query.partition("=")[0]]


def test_a_lists_parameters_mean_nothing_to_a_write_or_to_one_order(world, api):
    assert list(faults(api.post("/api/orders/?customer=C1", body()))) == ["customer"]
    assert list(faults(api.get(f"/api/orders/{world.buy().id}/?limit=1"))) == ["limit"]


def test_a_form_is_held_to_the_names_that_are_read(api):
    form = {"email": "a@example.com", "items[0]sku": "CABLE", "items[0]quantity": 1}
    form |= {f"address.{name}": value for name, value in EXAMPLE["address"].items()}
    unread = ["coupon_code", "address[line2]", "address.line3", "items[0].sku", "coupon.code"]

    reply = api.post("/api/orders/", form | dict.fromkeys(unread, "x"), format="multipart")

    assert list(faults(reply)) == unread
    assert api.post("/api/orders/", form, format="multipart").status_code == 201


def test_a_stranger_is_asked_for_a_key_before_being_told_of_fields(world):
    assert Client().post("/api/orders/?emial=x", {"stray": 1}).status_code == 401


def test_a_flood_of_unknown_fields_gets_a_short_reply(api):
    reply = api.post("/api/orders/", {f"{number}{'x' * 400}": 1 for number in range(2000)})

    assert len(faults(reply)) == 50
    assert len(reply.content) < 40_000


def test_the_browsable_apis_own_forms_are_understood(world):
    client, html = login(superuser=True), {"HTTP_ACCEPT": "text/html"}
    filtered = "/api/orders/?status=&customer=C001&needs_attention="
    form = {"change": 1, "reason": "Found", "csrfmiddlewaretoken": "x"}

    assert client.get(filtered, **html).status_code == 200
    assert client.post(filtered, body(), "application/json", **html).status_code == 201
    assert client.post("/api/stock/CABLE/adjustments/", form, **html).status_code == 201
    refused = client.post("/api/orders/", body(stray=1), "application/json", **html)
    assert refused.status_code == 400
    assert 'name="_content"' in refused.text


def test_a_write_without_its_final_slash_is_refused_and_told_where_to_go(api):
    for method, url in [*operations(WRITES), ("POST", "/payments/stripe/webhook/")]:
        reply = api.generic(method, url.removesuffix("/"))

        assert reply.status_code == 404, url
        assert f"Send this request to {url}" in reply.text
    assert api.get("/api/orders").status_code == 301


def test_a_write_over_plain_http_is_not_redirected_into_a_read(api, settings):
    settings.SECURE_SSL_REDIRECT = True
    reply = api.post("/api/orders/", body())

    assert reply.status_code == 404
    assert reply.json()["detail"].endswith("https://testserver/api/orders/")


def test_a_larger_limit_gives_the_largest_page_and_a_way_to_the_rest(api, monkeypatch):
    monkeypatch.setattr(Pages, "max_page_size", 2)
    page = api.get("/api/products/?limit=1000").json()

    assert (len(page["results"]), bool(api.get(page["next"]).json()["results"])) == (2, True)
