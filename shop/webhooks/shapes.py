"""Each type of event, as the OpenAPI schema describes it to receivers and to the feed's readers."""

from typing import Any

from shop.events.types import DATA, ID, TEXT, Json, record, ref

ORDER_EVENT = ref("OrderEvent")
HEADERS = {
    "webhook-id": "The event's id, which is the same on every attempt.",
    "webhook-timestamp": "When this attempt was made, in Unix seconds.",
    "webhook-signature": "As Standard Webhooks defines it, under the endpoint's `secret`.",
}


def describe(result: Json, **context: Any) -> Json:
    """drf-spectacular calls this with the finished schema."""
    schemas = result["components"]["schemas"]
    schemas |= {_name(type): _envelope(type) for type in DATA}
    of_orders = {type: ref(_name(type))["$ref"] for type in DATA if type.startswith("order.")}
    schemas["OrderEvent"] = {
        "oneOf": [{"$ref": each} for each in of_orders.values()],
        "discriminator": {"propertyName": "type", "mapping": of_orders},
    }
    return result | {"webhooks": {type: {"post": _request(type)} for type in DATA}}


def _name(type: str) -> str:
    return f"{type.title().replace('.', '').replace('_', '')}Event"


def _envelope(type: str) -> Json:
    return record(
        {
            "specversion": TEXT | {"const": "1.0"},
            "id": ID,
            "source": TEXT,
            "type": TEXT | {"const": type},
            "subject": ID | {"description": "The order's id."},
            "time": TEXT | {"format": "date-time"},
            "datacontenttype": TEXT,
            "traceparent?": TEXT,
            "data": record(DATA[type]),
        }
    )


def _request(type: str) -> Json:
    body = {"application/cloudevents+json": {"schema": ref(_name(type))}}
    return {
        "operationId": f"on_{type.replace('.', '_')}",
        "tags": ["webhooks"],
        "parameters": [
            {"name": name, "in": "header", "required": True, "schema": TEXT, "description": text}
            for name, text in HEADERS.items()
        ],
        "requestBody": {"required": True, "content": body},
        "responses": {
            "2XX": {"description": "Delivered. Any other reply is retried."},
            "410": {"description": "Disables the endpoint."},
        },
    }
