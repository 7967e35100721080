"""The label saga. Shipping asks for a label, or revokes it, and this buys or voids it."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction

from catalog import contract as catalog
from orders.models import LabelPurchase, Order
from saga import Flow, Step
from saga.requests import Requests
from shipping import contract as shipping
from shop.db import bulk
from shop.events.event import Event


def weighed(label: LabelPurchase) -> shipping.Open:
    products = catalog.stored_values(label.order.units, ["weight_grams"])
    return shipping.Open(label.id, {sku: each["weight_grams"] for sku, each in products.items()})


STEPS: list[Step[LabelPurchase]] = [
    Step("open_at_carrier", do=shipping.open_label, undo=shipping.void_label, command=weighed),
    Step("buy", do=shipping.buy_label),
    Step("store", do=shipping.store_label),
]

LABEL = Flow("label", LabelPurchase, STEPS)
requests = Requests(LABEL)

PROMPTED_BY = {"shipment.label_requested", "shipment.label_revoked"}


def follow(events: Sequence[Event]) -> None:
    """Either event starts the saga, since they may come in any order."""
    with transaction.atomic(using="orders"):
        bulk.fetch(Order, {event.order_id for event in events}, by="id", lock=True)
        for event in events:
            if not LabelPurchase.objects.filter(id=(id := UUID(event.data["label"]))).exists():
                requests.start(LabelPurchase(id=id, order_id=event.order_id))
    for event in events:
        if event.type == "shipment.label_revoked":
            requests.cancel([UUID(event.data["label"])], actor="", reason=event.data["reason"])
