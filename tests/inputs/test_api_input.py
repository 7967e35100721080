"""Each field, parameter and header of the API in turn, with the rest of the request in order."""

import base64
import copy
import json

import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.inputs.hostile import FORM, JSON_VALUES, STRINGS, TEXTS, Sender, encode
from tests.support.world import body

JSON = "application/json"
ORDER = body(
    {"CABLE": 1}, address={"line2": ""}, coupon="TEN", points=1, shipping_method="post"
) | {"expected_total": None}
ADJUSTMENT = {"change": 1, "reason": "Found"}
COUPON = {"percent_off": "5", "max_uses": 9, "minimum_order": "1", "active": True}
DATED = {"valid_from": "2020-01-01T00:00:00Z", "valid_until": "2999-01-01T00:00:00Z"}
METHOD = {"name": "Air", "price": "1", "countries": ["US"], "free_above": "9"}
PARCEL = {"items": [{"sku": "CABLE", "quantity": 1}]}
WRITES = [
    ("POST", "orders/", ORDER),
    ("POST", "quotes/", ORDER),
    ("PUT", "products/MUG/", {"name": "Mug", "price": "1", "description": "", "active": True}),
    ("PUT", "stock/MUG/", {"on_hand": 1}),
    ("POST", "stock/CABLE/adjustments/", ADJUSTMENT),
    ("POST", "points/C001/adjustments/", ADJUSTMENT),
    ("PUT", "coupons/FIVE/", COUPON | DATED),
    ("PUT", "coupons/FLAT/", {"amount_off": "5"}),
    ("PUT", "shipping-methods/air/", METHOD),
    ("POST", "shipments/{shop.ready.id}/labels/", PARCEL),
    ("POST", "shipments/{shop.ready.id}/dispatch/", {"tracking_number": "1Z"} | PARCEL),
    ("POST", "shipments/{shop.sent.id}/deliver/", {"parcel": 1}),
    ("PATCH", "shipments/{shop.sent.id}/parcels/1/", {"tracking_number": "2Z"}),
    ("PUT", "orders/{shop.labelled.id}/address/", ORDER["address"]),
    # No hostile value has a scheme, so none is a URL whose host would be looked up.
    ("POST", "webhooks/", {"url": "http://127.0.0.1/", "description": "", "types": []}),
]
LISTS = ["orders", "products", "stock", "coupons", "shipments", "shipping-methods", "webhooks"]
PARAMETERS = ["limit", "cursor", "format", "status", "customer", "needs_attention", "active"]
MEDIA_TYPES = [
    "",
    ";;;=",
    "text/xml",
    "multipart/form-data",
    "multipart/form-data; boundary=\xff",
    f"{JSON}; indent={'9' * 12}",
    f"{JSON}; indent=²; q=NaN",
    f"{FORM}; charset=iso-8859-1",
]


def variants(value, hostile):
    """Copies of a document, each with one of its parts replaced."""
    yield from hostile
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for replacement in variants(value[key], hostile):
                changed = copy.copy(value)
                changed[key] = replacement
                yield changed


def test_no_value_in_a_body_crashes(shop, api):
    with Sender(api) as sender:
        for method, path, valid in WRITES:
            url = f"/api/{path.format(shop=shop)}"
            assert sender.send(method, url, json.dumps(valid), JSON).status_code < 300, url
            for changed in variants(valid, JSON_VALUES):
                reply = sender.send(method, url, json.dumps(changed), JSON)
                if method == "PUT" and reply and reply.status_code == 200:
                    sender.send("GET", url)  # what a database stores, it may fail to give back
            for raw in ("[" * 100_000, '{"a":' * 1000 + "1" + "}" * 1000, "NaN", b"\xff"):
                assert sender.send(method, url, raw, JSON).status_code == 400
            for name in valid:
                deep = json.dumps(valid | {name: "@"}).replace('"@"', "[" * 1000 + "]" * 1000)
                sender.send(method, url, deep, JSON)


def test_no_value_in_a_form_crashes(shop, api):
    with Sender(api) as sender:
        for method, path, valid in WRITES:
            url = f"/api/{path.format(shop=shop)}"
            flat = {name: value or "" for name, value in valid.items()}
            for name in [*flat, "items[0]sku", f"items[{'9' * 5000}]", "address.name"]:
                for value in TEXTS:
                    sender.send(method, url, encode(flat | {name: value}))
                parts = encode_multipart(BOUNDARY, flat | {name: "@@"}).replace(b"@@", b"\xff\x00")
                as_file = parts.replace(f'"{name}"'.encode(), f'"{name}"; filename="a"'.encode())
                for content in (parts, as_file):
                    sender.send(method, url, content, MULTIPART_CONTENT)
        for header in ("filename*=nonsense''%41", "filename*=hex''%41", "a" * 5000):
            parts = encode_multipart(BOUNDARY, {"a": 1}).replace(b'"a"', f'"a"; {header}'.encode())
            sender.send("PUT", "/api/stock/MUG/", parts, MULTIPART_CONTENT)
    assert {200, 400} <= sender.statuses


def test_no_key_in_an_address_crashes(shop, api):
    with Sender(api) as sender:
        for method, path, valid in WRITES[2:9]:
            resource, _, rest = path.split("/", 2)
            for key in STRINGS:
                url = f"/api/{resource}/{encode({'': key})[1:]}/{rest}"
                sender.send(method, url, json.dumps(valid), JSON)
                sender.send("GET", url.removesuffix("adjustments/"))
    assert {200, 201, 400, 404} <= sender.statuses


def test_no_query_or_cursor_crashes(shop, api):
    with Sender(api) as sender:
        for url in (f"/api/{name}/" for name in LISTS):
            for value in STRINGS:
                for name in PARAMETERS:
                    sender.get(url, {name: value})
                for part in "opr":
                    sender.get(url, {"cursor": base64.b64encode(encode({part: value}).encode())})
        for value in TEXTS:
            sender.get("/api/docs/", dict.fromkeys(["lang", "version", "script"], value))
            sender.get("/api/schema/", {"format": value})
    assert {200, 400, 404} <= sender.statuses


@pytest.mark.parametrize("url", ["/api/orders/", "/cart/add/", "/admin/login/"])
def test_no_header_crashes(shop, api, url):
    order = json.dumps(body({"CABLE": 1}))
    names = ["IDEMPOTENCY_KEY", "PREFER", "COOKIE", "HOST", "ORIGIN", "REFERER", "USER_AGENT"]
    values = [
        "\xff\xfe",
        "x" * 5000,
        '"',
        "wait=-1",
        "wait=²",
        "http://[",
        'sessionid="\\000aaaaaaaa"',
    ]
    with Sender(api) as sender:
        for name in names:
            for value in values:
                sender.send("POST", url, order, JSON, **{f"HTTP_{name}": value})
        for media_type in MEDIA_TYPES:
            sender.send("POST", url, order, media_type)
            sender.send("GET", url, "", media_type)
            sender.send("GET", url, HTTP_ACCEPT=media_type)


@pytest.mark.embedded
def test_the_browsable_api_can_show_every_refusal(shop, root):
    with Sender(root) as sender:
        for method, path, valid in WRITES:
            url = f"/api/{path.format(shop=shop)}"
            for content in (
                "{",
                "[]",
                json.dumps({name: [{}] for name in valid}),
                json.dumps(valid),
            ):
                sender.send(method, url, content, JSON, HTTP_ACCEPT="text/html")
            for other in ("GET", "OPTIONS"):
                sender.send(other, url, HTTP_ACCEPT="text/html")
    assert {201, 400, 405} <= sender.statuses
    assert "<code>cancelled</code>" in root.get("/api/orders/", HTTP_ACCEPT="text/html").text
