"""The OpenAPI schema gives every value a type, and describes the webhooks as they are sent."""

from datetime import UTC, datetime

import orjson
import pytest
from django.conf import settings
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from jsonschema import Draft202012Validator
from rest_framework.serializers import DateTimeField, ModelSerializer, Serializer

from orders.cancelling import cancel
from shop.events.outbox import outboxes
from shop.events.types import TYPES
from shop.webhooks.messages import cloud_event

pytestmark = pytest.mark.embedded

PACKAGES = ("shop", *settings.SHOP_CONTEXTS)
COMBINED = ("oneOf", "anyOf", "allOf")


@pytest.fixture(scope="module")
def schema():
    GENERATOR_STATS.reset()
    document = SchemaGenerator().get_schema(public=True)
    assert not GENERATOR_STATS, "A type that it has to guess becomes a string, with a warning."
    return orjson.loads(orjson.dumps(document, default=str, option=orjson.OPT_NON_STR_KEYS))


def untyped(value, path):
    """The paths within one value's schema for which a generated client would say `unknown`."""
    inner = {f"{path}.{name}": each for name, each in value.get("properties", {}).items()}
    inner |= {f"{path}|{n}": each for key in COMBINED for n, each in enumerate(value.get(key, ()))}
    kinds = [value["type"]] if isinstance(value.get("type"), str) else value.get("type", [])
    if "array" in kinds:
        inner[f"{path}[]"] = value.get("items", {})
    more = value.get("additionalProperties", "properties" not in value)
    if "object" in kinds and more is not False:
        inner[f"{path}.*"] = {} if more is True else more
    if not (kinds or value.keys() & {"$ref", "enum", "const", *COMBINED}):
        yield path
    for where, each in inner.items():
        yield from untyped(each, where)


def values(node, path=""):
    """Every parameter's, header's and body's schema."""
    for key, each in enumerate(node) if isinstance(node, list) else node.items():
        if key == "schema":
            yield each, path
        elif isinstance(each, dict | list):
            yield from values(each, f"{path} {key}")


def test_no_field_is_untyped(schema):
    validate_schema(schema)
    named = [(each, name) for name, each in schema["components"]["schemas"].items()]
    everything = [*named, *values(schema["paths"]), *values(schema["webhooks"])]

    assert len(everything) > 200
    assert [path for each in everything for path in untyped(*each)] == []


@pytest.mark.parametrize(
    "vague",
    [{}, {"type": "object"}, {"type": "array", "items": {}}, {"oneOf": [{}, {"type": "null"}]}],
)
def test_the_walk_finds_what_is_vague(vague):
    assert list(untyped({"type": "object", "properties": {"a": vague}}, ""))


def test_every_reply_with_content_has_a_schema(schema):
    bare = [
        f"{method} {path} {status}"
        for path, operations in schema["paths"].items()
        for method, operation in operations.items()
        for status, reply in operation["responses"].items()
        if status != "204" and "content" not in reply
    ]
    assert bare == []


def test_every_type_of_event_is_described(schema):
    assert sorted(schema["webhooks"]) == sorted(TYPES)


def test_events_are_as_described(world, api, schema):
    methods = ("pm_declined", "pm_chargeback", "pm_refund_fails", "pm_slow", "pm_ok")
    for order in [world.buy({"CABLE": 1}, payment_method=method) for method in methods]:
        world.advance(2)
        cancel(order, actor="tests")
    world.buy({"LAPTOP": 11}, customer=None), world.buy(address={"line1": "REFUSE"})
    sent = world.buy({"CABLE": 3})
    one, shipment = {"sku": "CABLE", "quantity": 1}, f"/api/shipments/{sent.id}"
    api.post(f"{shipment}/dispatch/", {"tracking_number": "1Z", "items": [one]})
    api.patch(f"{shipment}/parcels/1/", {"tracking_number": "2Z"})
    api.post(f"{shipment}/deliver/")
    api.post(f"/api/orders/{sent.id}/returns/", {"items": [one, one | {"unsent": True}]})
    api.post(f"{shipment}/labels/", {})
    world.advance(1000, tick=50)

    events = [row.event for outbox in outboxes().values() for row in outbox.objects.all()]
    assert len({event.type for event in events}) > 20
    for event in events:
        sent = orjson.loads(orjson.dumps(cloud_event(event)))
        (body,) = schema["webhooks"][event.type]["post"]["requestBody"]["content"].values()
        Draft202012Validator(body["schema"] | {"components": schema["components"]}).validate(sent)
        described = schema["components"]["schemas"][body["schema"]["$ref"].rpartition("/")[2]]
        assert sent["data"].keys() <= described["properties"]["data"]["properties"].keys(), sent


def test_every_time_is_given_in_utc_whatever_the_shops_zone(schema, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    ours = [kind for kind in subclasses(Serializer) if kind.__module__.split(".")[0] in PACKAGES]
    noon = datetime(2026, 6, 1, 12, tzinfo=UTC)

    shown = {
        (kind.__name__, name): field.to_representation(noon)
        for kind in ours
        if hasattr(kind, "Meta") or not issubclass(kind, ModelSerializer)
        for name, field in kind().fields.items()
        if isinstance(field, DateTimeField)
    }

    assert ("ErasureSerializer", "created_at") in shown
    assert {key for key, text in shown.items() if text != "2026-06-01T12:00:00.000000Z"} == set()


def subclasses(kind):
    return [each for child in kind.__subclasses__() for each in (child, *subclasses(child))]
