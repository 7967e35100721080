"""What a buyer is told about parcels: a subject, paragraphs, and the lines to list."""

from typing import Any

from django.utils.translation import gettext as _

from orders.models import Order
from shipping import contract as shipping
from shop.events.event import Event
from shop.values import addresses, skus

TYPES = {"shipment.dispatched", "shipment.tracking_corrected", "shipment.readdressed"}

Words = tuple[str, list[str], list[dict[str, Any]]]


def words(event: Event, order: Order) -> Words | None:
    data, lines = event.data, []
    match event.type:
        case "shipment.dispatched" if "items" not in data:  # stored before there were parcels
            sentences, lines = _dispatched(first=True, last=True), order.contents
        case "shipment.dispatched" if data["parcel"]:
            sentences = _dispatched(first=data["parcel"] == 1, last=data["complete"])
            lines = skus.pick(order.contents, skus.count(data["items"]))
        case "shipment.tracking_corrected":
            sentences = [
                _("A new tracking number for order %(order)s"),
                _("The tracking number of your parcel is %(tracking_number)s, not %(was)s."),
            ]
        case "shipment.readdressed" if not order.called_off:
            sentences = [
                _("The address of order %(order)s has changed"),
                _("We will send your order to %(address)s."),
            ]
        case _:
            return None
    facts = {**data, "order": order.number}
    if event.type == "shipment.readdressed":  # the order may not have heard yet
        facts["address"] = ", ".join(addresses.lines(shipping.addresses([order.id])[order.id]))
    subject, *paragraphs = (sentence % facts for sentence in sentences)
    return subject, paragraphs, lines


def _dispatched(*, first: bool, last: bool) -> list[str]:
    if first and last:
        return [
            _("Order %(order)s is on its way"),
            _("Your order has been dispatched. Its tracking number is %(tracking_number)s."),
        ]
    return [
        _("Parcel %(parcel)s of order %(order)s is on its way"),
        _("These items have been dispatched. Their tracking number is %(tracking_number)s."),
        _("This is the last parcel.") if last else _("The rest will follow."),
    ]
