"""One order: how far its saga got, what happened on the way, and what each context holds now."""

from typing import Any

from backoffice.console import drawing
from backoffice.outages import read
from inventory import contract as inventory
from orders.models import Order
from payments import contract as payments
from promotions import contract as promotions
from shipping import contract as shipping


def context(order: Order, *, whole_timeline: bool) -> dict[str, Any]:
    ids = [order.id]
    return drawing.context(order, whole_timeline=whole_timeline) | {
        "order": order,
        "lines": [item | {"amount": item["unit_price"] * item["quantity"]} for item in order.items],
        "stock": read(lambda: next(inventory.holdings(ids), None)),
        "payment": read(lambda: payments.statement(order.id)),
        "shipment": read(lambda: next(shipping.holdings(ids), None)),
        "benefits": read(lambda: next(promotions.holdings(ids), None)),
    }
