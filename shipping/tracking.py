"""What a carrier says about a tracking number. Reports may be repeated, and come in any order."""

from enum import StrEnum
from uuid import uuid5

from shipping import fulfilment
from shipping.locking import locked
from shipping.models import LEAVING, Label, Parcel, Shipment
from shop.models import Alert


class Scan(StrEnum):
    ON_ITS_WAY = "on_its_way"
    DELIVERED = "delivered"
    UNDELIVERABLE = "undeliverable"


def report_scan(carrier: str, tracking_number: str, scan: Scan) -> None:
    """The carrier has the parcel, so it has left, whether or not anyone said so."""
    if not tracking_number:
        return
    labels = Label.objects.filter(carrier=carrier, tracking_number=tracking_number)
    parcels = Parcel.objects.filter(tracking_number=tracking_number, delivered_at=None)
    order_ids = {id for rows in (labels, parcels) for id in rows.values_list("shipment", flat=True)}
    for order_id in sorted(order_ids):
        with locked(order_id) as shipment:
            trouble = _follow(shipment, carrier, tracking_number, scan)
        if trouble:
            message = f"The parcel {tracking_number} of order {shipment.order_number} {trouble}"
            Alert.about("parcel", [message], event_ids=[uuid5(order_id, message)])


def _follow(shipment: Shipment, carrier: str, tracking_number: str, scan: Scan) -> str:
    """Returns what an operator should hear, if anything."""
    if not (parcel := fulfilment.tracked_as(shipment, tracking_number)):
        label = shipment.labels.filter(tracking_number=tracking_number).first()
        if not label or label.status in (Label.Status.USED, Label.Status.BUYING):
            return ""  # its parcel's number was corrected, or nobody has seen it yet
        if label.status != Label.Status.READY:
            return f"is with the carrier, but its label was withdrawn. {label.detail}"
        if shipment.status not in LEAVING:
            return "is with the carrier, but its shipment is on hold."
        parcel = fulfilment.send(shipment, tracking_number, None, actor=f"carrier:{carrier}")
    if parcel.delivered_at:
        return ""
    if scan is Scan.DELIVERED:
        fulfilment.record_arrival(shipment, [parcel])
    return "could not be delivered." if scan is Scan.UNDELIVERABLE else ""
