"""A shipment that is ready: its parcels are dispatched and delivered."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any
from uuid import UUID

from shipping import label_numbers, revoking
from shipping.locking import locked
from shipping.models import LEAVING, Label, OutboxEvent, Parcel, Shipment
from shop.db import clock
from shop.errors import Conflict, Invalid, quoted
from shop.models import Alert
from shop.values import skus

Status = Shipment.Status


def dispatch(
    order_id: UUID,
    *,
    tracking_number: str,
    actor: str,
    units: Mapping[str, int] | None = None,
    to: Mapping[str, str] | None = None,
    anew: bool = False,
) -> int:
    """Send these units, or all that are left. Returns the parcel's number. Safe to repeat.

    With the tracking number of a label that was bought here, it sends that label's units.
    `to` is the address that is on the parcel. If that has been corrected since, it stays here.
    `anew` says that this is no repeat, though a parcel had the number until it was corrected.
    """
    with locked(order_id) as shipment:
        tracking_number = label_numbers.as_printed(shipment, tracking_number)
        if same := tracked_as(shipment, tracking_number):
            return same.number
        if not anew and (same := _repeated(shipment, tracking_number, units)):
            return same.number
        require_leaving(shipment)
        if to not in (None, shipment.address):
            raise Conflict("The address has been corrected. Put the new one on the parcel.")
        label_numbers.refuse_a_slip(shipment, tracking_number)
        return send(shipment, tracking_number, units, actor=actor).number


def deliver(order_id: UUID, number: int | None = None) -> None:
    """That parcel has arrived, or every parcel that is on its way."""
    with locked(order_id) as shipment:
        parcels = shipment.sent_parcels if number is None else [_numbered(shipment, number)]
        if not (arriving := [parcel for parcel in parcels if not parcel.delivered_at]):
            if number is not None:
                raise Conflict(f"Parcel {number} has been delivered already.")
            status = shipment.get_status_display().lower()
            raise Conflict(f"{shipment} is {status}. A parcel must be dispatched to be delivered.")
        record_arrival(shipment, arriving)


def correct_tracking_number(
    order_id: UUID, number: int, *, tracking_number: str, actor: str
) -> None:
    """A label's number says that the parcel has left with that label."""
    with locked(order_id) as shipment:
        parcel = _numbered(shipment, number)
        tracking_number = label_numbers.as_printed(shipment, tracking_number)
        if (same := tracked_as(shipment, tracking_number)) is parcel:
            return
        if same:
            raise Conflict(f"{same} has that tracking number.", field="tracking_number")
        was, parcel.tracking_number = parcel.tracking_number, tracking_number
        parcel.first_tracking_number = parcel.first_tracking_number or was
        parcel.save(update_fields=["tracking_number", "first_tracking_number"])
        OutboxEvent.publish([_event("shipment.tracking_corrected", parcel, was=was, actor=actor)])
        label = label_numbers.label_numbered(shipment, tracking_number)
        if label and label.status == Label.Status.READY:
            _use(label)
    if label and label.revoked_at:
        parcels = f"The parcel {tracking_number} of order {shipment.order_number}"
        Alert.about(
            "parcel", [f"{parcels} has left, but its label was withdrawn. Ask the carrier."]
        )


# The rest take a shipment that is locked.


def require_leaving(shipment: Shipment) -> None:
    if shipment.status == Status.ON_HOLD:
        raise Conflict(f"{shipment} is on hold, until an operator releases it.")
    if shipment.status not in LEAVING:
        raise Conflict(f"{shipment} is {shipment.status}. It must be ready, with something left.")


def send(
    shipment: Shipment, tracking_number: str, units: Mapping[str, int] | None, *, actor: str
) -> Parcel:
    if label := _label_for(shipment, tracking_number, units):
        units = label.units
        _use(label)
    parcel = shipment.parcels.create(
        number=len(shipment.sent_parcels) + 1,
        items=choose(shipment, units, among=shipment.to_pack),
        tracking_number=tracking_number,
        dispatched_at=clock.now(),
        dispatched_by=actor,
    )
    record_departure(shipment, parcel)
    revoking.revoke_surplus(shipment, "Its units left in another parcel.")
    return parcel


def choose(
    shipment: Shipment, units: Mapping[str, int] | None, *, among: Counter[str]
) -> list[dict[str, Any]]:
    """The lines of a parcel that holds these units, or all that it can."""
    ordered = skus.count(shipment.items)
    for sku, wanted in (units or {}).items():
        if sku not in ordered:
            raise Invalid(f"This order has no {quoted(sku)} to ship.", field="items")
        if not 0 < wanted <= among[sku]:
            raise Conflict(shortage(sku, wanted, among[sku]), field="items")
    if not (lines := skus.pick(shipment.items, among if units is None else units)):
        raise Invalid("A parcel needs at least one unit.", field="items")
    return lines


def shortage(sku: str, wanted: int, left: int) -> str:
    return f"Not enough {sku} is left to send: {wanted} wanted, {left} left."


def tracked_as(shipment: Shipment, tracking_number: str) -> Parcel | None:
    return next((p for p in shipment.sent_parcels if p.tracking_number == tracking_number), None)


def once_tracked_as(shipment: Shipment, tracking_number: str) -> list[Parcel]:
    """Those that left with this number, and have had it corrected."""
    return [p for p in shipment.sent_parcels if p.first_tracking_number == tracking_number]


def record_departure(shipment: Shipment, parcel: Parcel | None) -> None:
    """Goods that need no parcel leave with the first, or alone once there will be none."""
    goods = {"items": skus.as_items(skus.count(parcel.items if parcel else ()))}
    if unshipped := shipment.to_hand_over:
        goods["unshipped"] = skus.as_items(unshipped)
    if parcel:
        shipment.sent_parcels.append(parcel)
    shipment.dispatched_at = shipment.dispatched_at or (
        parcel.dispatched_at if parcel else clock.now()
    )
    shipment.status = Status.PARTLY_DISPATCHED
    close_if_empty(shipment)
    event = OutboxEvent.about(
        shipment.pk,
        "shipment.dispatched",
        parcel=parcel and parcel.number,
        tracking_number=parcel.tracking_number if parcel else "",
        complete=not shipment.to_pack,
        **goods,
    )
    OutboxEvent.publish([event])


def record_arrival(shipment: Shipment, parcels: Collection[Parcel]) -> None:
    for parcel in parcels:
        parcel.delivered_at = clock.now()
        parcel.save(update_fields=["delivered_at"])
    close_if_empty(shipment)
    OutboxEvent.publish(_event("shipment.delivered", parcel) for parcel in parcels)


def close_if_empty(shipment: Shipment) -> None:
    if shipment.unsent:
        return
    arrivals = [parcel.delivered_at for parcel in shipment.sent_parcels if parcel.delivered_at]
    if arrivals and len(arrivals) == len(shipment.sent_parcels):
        shipment.status, shipment.delivered_at = Status.DELIVERED, max(arrivals)
    else:
        shipment.status = Status.DISPATCHED if shipment.dispatched_at else Status.CANCELLED


def _repeated(
    shipment: Shipment, tracking_number: str, units: Mapping[str, int] | None
) -> Parcel | None:
    """With other units it is no repeat: the number had been put on the wrong parcel."""
    for parcel in once_tracked_as(shipment, tracking_number):
        labelled = any(label.tracking_number == tracking_number for label in shipment.all_labels)
        if labelled or not shipment.to_pack or units == dict(skus.count(parcel.items)):
            return parcel
    return None


def _label_for(
    shipment: Shipment, tracking_number: str, units: Mapping[str, int] | None
) -> Label | None:
    if not (label := label_numbers.label_numbered(shipment, tracking_number)):
        return None
    if label.status != Label.Status.READY:
        why = f"{label} is {label.status}, so no parcel may leave with it. {label.detail}"
        raise Conflict(why.strip(), field="tracking_number")
    if units is not None and units != label.units:
        contents = ", ".join(f"{n} of {sku}" for sku, n in label.units.items())
        raise Conflict(f"{label} was bought for {contents}.", field="items")
    return label


def _use(label: Label) -> None:
    label.status = Label.Status.USED
    label.save(update_fields=["status"])


def _numbered(shipment: Shipment, number: int) -> Parcel:
    if not 0 < number <= len(shipment.sent_parcels):
        raise Conflict(f"{shipment} has no parcel {number}.", field="parcel")
    return shipment.sent_parcels[number - 1]


def _event(type: str, parcel: Parcel, **data: str) -> OutboxEvent:
    about = {"parcel": parcel.number, "tracking_number": parcel.tracking_number}
    return OutboxEvent.about(parcel.shipment_id, type, **about, **data)
