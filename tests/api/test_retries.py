"""A caller who never saw the reply sends the same request again, and nothing happens twice."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.apps import apps
from django.db import connections
from drf_spectacular.generators import SchemaGenerator

from orders import placing
from orders.api.input import EXAMPLE, read_purchase
from orders.models import Order
from orders.returns import making
from orders.returns.limits import Item
from shop.models import WebhookEndpoint
from tests.support.world import body

ONE = [{"sku": "CABLE", "quantity": 1}]
HOOK = {"url": "http://127.0.0.1/hook", "types": ["payment.disputed"]}
# Each write with its body and, where it is not a success, the answer to its repeat.
WRITES = {
    "PUT /api/products/{sku}/": [{"name": "Cable", "price": "2"}],
    "PUT /api/products/": [[{"sku": "NEW", "name": "New", "price": "2"}]],
    "PUT /api/product-groups/{handle}/": [{"name": "Hats"}],
    "PUT /api/stock/{sku}/": [{"on_hand": 90}],
    "PUT /api/stock/": [[{"sku": "CABLE", "on_hand": 80}]],
    "POST /api/stock/{sku}/adjustments/": [{"change": 1, "reason": "Found"}],
    "PUT /api/coupons/{code}/": [{"percent_off": "5"}],
    "PUT /api/shipping-methods/{code}/": [{"name": "Post", "price": "1", "countries": ["US"]}],
    "POST /api/points/{customer}/adjustments/": [{"change": 1, "reason": "Welcome"}],
    "POST /api/quotes/": [body()],
    "POST /api/orders/": [body()],
    "POST /api/orders/{id}/cancel/": [None],
    "POST /api/shipments/{order_id}/dispatch/": [{"tracking_number": "2", "items": ONE}],
    "PATCH /api/shipments/{order_id}/parcels/{number}/": [{"tracking_number": "3"}],
    "POST /api/shipments/{order_id}/deliver/": [None, 409],
    "POST /api/shipments/{order_id}/labels/": [{}],
    "POST /api/shipments/{order_id}/labels/{id}/void/": [None],
    "PUT /api/orders/{id}/address/": [EXAMPLE["address"] | {"line1": "2 Main St"}],
    "PUT /api/tax-rates/{place}/": [{"percent": "19"}],
    "PUT /api/seller/": [{"name": "Shop", "address": EXAMPLE["address"]}],
    "POST /api/orders/{id}/returns/": [{"items": ONE}],
    "POST /api/returns/{id}/approve/": [{}, 409],
    "POST /api/returns/{id}/reject/": [{"reason": "Worn"}, 409],
    "PUT /api/pages/{slug}/": [{"title": "Terms", "kind": "terms", "body": "Be nice."}],
    "POST /api/customer-exports/": [{"email": "buyer@example.com"}],
    "POST /api/erasures/": [{"email": "gone@example.com"}],
    "POST /api/webhooks/": [HOOK],
    "DELETE /api/webhooks/{id}/": [None, 404],
}


def stored():
    return {model: list(model._base_manager.order_by("pk").values()) for model in apps.get_models()}


def test_every_write_is_tried_below():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    writes = {f"{verb.upper()} {path}" for path in paths for verb in paths[path] if verb != "get"}

    assert writes == WRITES.keys()


@pytest.mark.parametrize("write", WRITES)
def test_a_repeated_write_changes_nothing_more(world, api, settings, write):
    settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = True
    (method, path), (sent, *refusal) = write.split(), WRITES[write]
    id = (order := world.buy({"CABLE": 5})).id
    if not path.endswith(("/cancel/", "/address/")):
        api.post(f"/api/shipments/{id}/dispatch/", {"tracking_number": "1", "items": ONE})
        world.run()
    if path.startswith("/api/returns/"):
        id = making.request(world.fresh(order), [Item("CABLE", 1)], reason="", key="k").id
    if path.endswith("/void/"):
        id = api.post(f"/api/shipments/{id}/labels/", {}).data["id"]
        world.run()
    if method == "DELETE":
        id = WebhookEndpoint.objects.create(url=HOOK["url"], enabled=False).id
    names = {"sku": "CABLE", "handle": "hats", "code": "X", "customer": "C001", "place": "DE"}
    path = path.format(id=id, order_id=order.id, number=1, slug="terms", **names)
    replies, states = [], []

    for _ in range(2):
        replies.append(getattr(api, method.lower())(path, sent, HTTP_IDEMPOTENCY_KEY="k"))
        world.run()
        states.append(stored())

    assert replies[0].status_code < 300, replies[0].data
    assert replies[1].status_code in (refusal or (200, 202)), replies[1].data
    assert [model for model, rows in states[0].items() if rows != states[1][model]] == []


def test_a_retry_gets_the_same_endpoint_and_its_secret(api, settings):
    settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = True
    first, again, other = (
        api.post("/api/webhooks/", sent, HTTP_IDEMPOTENCY_KEY="k")
        for sent in (HOOK, HOOK, HOOK | {"types": []})
    )

    assert [each.status_code for each in (first, again, other)] == [201, 200, 422]
    assert (again.data, "secret" in again.data) == (first.data, True)


def test_a_retried_order_uses_up_no_number(api):
    sent = [api.post("/api/orders/", body(), HTTP_IDEMPOTENCY_KEY=key) for key in "aaab"]

    assert [each.data["number"] - sent[0].data["number"] for each in sent] == [0, 0, 0, 1]


def test_retries_that_race_in_one_batch_or_in_several_use_up_no_number(world):
    purchase, together = read_purchase(body()), threading.Barrier(6)
    quote = placing.quote(purchase.basket)

    def send_twice_each(process):
        try:
            for key in "abcdefgh":
                drafts = [placing._draft(purchase, quote, caller="c", key=key) for _ in range(2)]
                together.wait(60)
                placing._store_all(drafts)
        finally:
            connections.close_all()

    first = world.place().number
    with ThreadPoolExecutor(6) as processes:
        list(processes.map(send_twice_each, range(6)))

    assert (world.place().number - first, Order.objects.count()) == (9, 10)
