"""Each type of event, as the OpenAPI schema describes it to receivers and to the feed's readers."""

from typing import Any

Json = dict[str, Any]

TEXT, NUMBER, FLAG = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
ID, MONEY = TEXT | {"format": "uuid"}, TEXT | {"format": "decimal"}


def record(fields: Json) -> Json:
    """A name that ends in "?" may be absent, as it is from what an earlier release stored."""
    return {
        "type": "object",
        "properties": {name.removesuffix("?"): kind for name, kind in fields.items()},
        "required": [name for name in fields if not name.endswith("?")],
    }


def rows(fields: Json) -> Json:
    return {"type": "array", "items": record(fields)}


def or_null(kind: Json) -> Json:
    return {"type": [kind["type"], "null"]}


def ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


UNIT = {"sku": TEXT, "quantity": NUMBER}
UNITS, REASON = rows(UNIT), record({"code": TEXT, "message": TEXT})
ORDER = {
    "number": NUMBER,
    "status": ref("OrderStatus"),
    "customer": or_null(TEXT),
    "reference?": TEXT,
    "total": MONEY,
    "currency": TEXT,
    "ships?": FLAG,
}
RETURN = ORDER | {
    "amount": MONEY,
    "return_id?": ID,
    "items?": rows(UNIT | {"restock": FLAG, "unsent": FLAG}),
}
PAYMENT = {"amount": MONEY, "currency": TEXT}
REFUND = PAYMENT | {"kind": TEXT, "reference": TEXT}
DISPUTE = PAYMENT | {"reference": TEXT, "status": TEXT, "message": TEXT}
PARCEL = {"parcel?": or_null(NUMBER), "tracking_number": TEXT}
LABEL = {"label": ID, "tracking_number": TEXT}

DATA: dict[str, Json] = {
    "order.created": ORDER,
    "order.confirmed": ORDER,
    "order.cancelled": ORDER | {"reason": REASON},
    "order.needs_attention": ORDER,
    "order.dispatched": ORDER,
    "order.return_requested": RETURN,
    "order.returned": RETURN | {"restock": {"type": "object", "additionalProperties": NUMBER}},
    "order.return_completed": RETURN,
    "order.return_rejected": RETURN | {"reason": REASON},
    "inventory.reserved": {"items": UNITS},
    "inventory.refused": {"items": UNITS},
    "inventory.released": {"items": UNITS},
    "payment.updated": {},
    "payment.processing": PAYMENT,
    "payment.recalled": PAYMENT,
    "payment.charged": PAYMENT,
    "payment.declined": PAYMENT | {"message": TEXT},
    "payment.refund_started": REFUND,
    "payment.refund_pending": REFUND,
    "payment.refunded": REFUND,
    "payment.refund_failed": REFUND | {"message": TEXT, "final": FLAG},
    "payment.disputed": DISPUTE,
    "payment.dispute_closed": DISPUTE,
    "shipment.created": {},
    "shipment.refused": {},
    "shipment.cancelled": {},
    "shipment.held": {},
    "shipment.released": {},
    "shipment.changed": {"unsent": UNITS},
    "shipment.readdressed": {},
    "shipment.dispatched": PARCEL | {"complete?": FLAG, "items?": UNITS, "unshipped?": UNITS},
    "shipment.tracking_corrected": PARCEL | {"was": TEXT},
    "shipment.delivered": PARCEL,
    "shipment.label_requested": LABEL,
    "shipment.label_bought": LABEL | {"service": TEXT},
    "shipment.label_failed": LABEL | {"reason": TEXT},
    "shipment.label_revoked": LABEL | {"reason": TEXT},
    "shipment.label_voided": LABEL | {"reason": TEXT},
}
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
