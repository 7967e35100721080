"""The events that leave the shop, each with the JSON Schema of its data. See docs/events.md."""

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
TYPES = tuple(DATA)
