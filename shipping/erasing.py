"""A shipment keeps its country, its goods and its tracking numbers."""

from shipping.models import Hold, Label, OutboxEvent, Shipment
from shop.privacy import Buyer, blank, scrub, scrub_events
from shop.values import addresses


def erase(buyer: Buyer) -> None:
    shipments = Shipment.objects.filter(pk__in=buyer.order_ids)
    scrub(shipments, address=addresses.place_only)
    scrub(shipments.exclude(refusal_code=""), detail=blank)
    scrub(Hold.objects.filter(order_id__in=buyer.order_ids), reason=blank, release_reason=blank)
    labels = Label.objects.filter(shipment__in=buyer.order_ids)
    # Its URL is the carrier's picture of the address.
    scrub(labels, url=lambda url: "", detail=blank, key=buyer.drop_if_named)
    scrub_events(OutboxEvent, buyer)
