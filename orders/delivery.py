"""An order's copy of what shipping knows: its parcels, and the address that they go to.

Events may come in any order, so each only prompts a fresh reading, under the order's lock.
"""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from django.db import transaction

from catalog import contract as catalog
from orders import search, taxes
from orders.checkout import shipment_of
from orders.events import about
from orders.models import JournalEntry, Order, OutboxEvent
from orders.quoting import require_taxable
from shipping import contract as shipping
from shop.db import bulk
from shop.errors import Conflict, Invalid
from shop.events.event import Event
from shop.values import addresses

# Each with its word in the order's timeline.
PROMPTED_BY = {
    "shipment.dispatched": "dispatched",
    "shipment.delivered": "delivered",
    "shipment.tracking_corrected": "corrected",
    "shipment.changed": "changed",
    "shipment.readdressed": "readdressed",
}
COPIED = ["delivery_status", "tracking_number", "parcels", "partly_dispatched", "address"]


def follow(events: Sequence[Event]) -> None:
    ids = {event.order_id for event in events}
    orders = {order.id: order for order in bulk.fetch(Order, ids, by="id", lock=True)}
    unheard_of = [order for order in orders.values() if not order.delivery_status]
    for shipment in shipping.holdings(ids):
        _copy(shipment, orders[shipment.order_id])
    moved = [event.order_id for event in events if event.type == "shipment.readdressed"]
    for id, address in shipping.addresses(moved).items():
        if not orders[id].erased_at:  # shipping is erased after the order
            orders[id].address = address
    bulk.update(list(orders.values()), COPIED)
    search.reindex(list(orders.values()))
    bulk.insert([_entry(event) for event in sorted(events, key=lambda each: each.occurred_at)])
    OutboxEvent.publish(about(order, "dispatched") for order in unheard_of if order.delivery_status)


def correct_address(order: Order, address: addresses.Address, *, actor: str) -> None:
    """Shipping decides, and commits first. If we die after that, its event brings the order along.

    The order's lock keeps two corrections in the same sequence on both sides.
    """
    with transaction.atomic(using="orders"):
        order = bulk.locked(order)
        if order.called_off or order.cancel_requested:
            raise Conflict(f"{order} is cancelled, or about to be.")
        if order.erased_at:
            raise Conflict(f"The buyer of order {order.number} has been erased.")
        if not order.ships:
            raise Conflict(f"{order} has nothing to ship.")
        for field, fault in addresses.missing(address).items():
            raise Invalid(fault, field=field)
        _require_same_price(order, address)
        shipping.readdress(shipment_of(order), address, actor=actor)
        order.address = asdict(address)
        bulk.update([order], ["address"])
        search.reindex([order])


def _require_same_price(order: Order, new: addresses.Address) -> None:
    """Shipping goes by the country, and tax by the country and the region."""
    old, again = addresses.Address(**order.address), "Cancel the order, and place it again."
    if new.country != old.country:
        raise Conflict(f"The country cannot change. {again}", field="country")
    try:
        require_taxable(new.country, new.region)
    except addresses.InvalidAddress as error:
        raise Invalid(str(error), field="region") from None
    if _taxes_at(old, order) != _taxes_at(new, order):
        raise Conflict(f"The tax is different in that region. {again}", field="region")


def _taxes_at(place: addresses.Address, order: Order) -> tuple[taxes.TaxTotal, ...]:
    """At today's rates. Two regions may differ only on goods that this order does not have."""
    rule = catalog.price_list((), country=place.country, region=place.region).tax
    lines = [
        taxes.Taxable.of(rule, line.get("tax_class", ""), line["amount"], line["discount"])
        for line in order.lines
    ]
    return taxes.levy(lines, order.shipping, rule, unit=1)[1]


def _copy(shipment: shipping.Holding, order: Order) -> None:
    if not shipment.dispatched_at:
        return
    first = next(iter(shipment.parcels), None)
    arrived = first and first.delivered_at
    order.delivery_status = Order.Delivery.DELIVERED if arrived else Order.Delivery.DISPATCHED
    order.tracking_number = first.tracking_number if first else ""
    order.parcels = [_stored(parcel) for parcel in shipment.parcels]
    order.partly_dispatched = bool(shipment.unsent)


def _stored(parcel: shipping.SentParcel) -> dict[str, Any]:
    times = {"dispatched_at": parcel.dispatched_at, "delivered_at": parcel.delivered_at}
    status = Order.Delivery.DELIVERED if parcel.delivered_at else Order.Delivery.DISPATCHED
    return asdict(parcel) | {"status": status} | {k: v and _in_utc(v) for k, v in times.items()}


def _in_utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def _entry(event: Event) -> JournalEntry:
    data = event.data
    detail = data.get("tracking_number", "")
    if "was" in data:
        detail += f", not {data['was']}"
    if "unsent" in data:
        left = ", ".join(f"{each['quantity']} of {each['sku']}" for each in data["unsent"])
        detail = f"Left to send: {left or 'nothing'}."
    return JournalEntry(
        saga_id=event.order_id,
        at=event.occurred_at,
        step="delivery",
        action="track",
        outcome=PROMPTED_BY[event.type],
        detail=detail,
        actor=data.get("actor", ""),
    )
