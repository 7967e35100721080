"""One order: how far its saga got, what happened on the way, and what each context holds now."""

from typing import Any

from django.http import HttpRequest

from backoffice.console import drawing
from backoffice.outages import read
from inventory import contract as inventory
from orders.models import Order
from payments import contract as payments
from promotions import contract as promotions
from shipping import contract as shipping
from shop.admin.columns import list_url
from shop.directory import method_names

# The lists that have rows about an order, and find them by its number.
LEDGERS = {
    "payments.payment": "Payment",
    "payments.refund": "Refunds",
    "inventory.reservation": "Reservation",
    "inventory.movement": "Stock movements",
    "shipping.shipment": "Shipment",
    "promotions.redemption": "Coupon",
    "promotions.pointsentry": "Points",
    "shop.delivery": "Mail and events",
}


def ledgers(request: HttpRequest, order: Order) -> dict[str, str]:
    idle = {"Coupon": not order.coupon, "Points": not order.customer, "Shipment": not order.ships}
    return {
        title: list_url(model.replace(".", "_"), q=order.number)
        for model, title in LEDGERS.items()
        if request.user.has_perm(model.replace(".", ".view_")) and not idle.get(title)
    }


def context(order: Order, *, whole_timeline: bool) -> dict[str, Any]:
    ids = [order.id]
    return drawing.context(order, whole_timeline=whole_timeline) | {
        "order": order,
        "method": method_names().get(order.shipping_method, order.shipping_method),
        "stock": read(lambda: next(inventory.holdings(ids), None)),
        "payment": read(lambda: payments.statement(order.id)),
        "shipment": read(lambda: next(shipping.holdings(ids), None)),
        "benefits": read(lambda: next(promotions.holdings(ids), None)),
    }
