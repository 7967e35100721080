"""Telling a label's tracking number, as people type it, from one that was bought elsewhere."""

from difflib import get_close_matches

from shipping.models import Label, Shipment
from shop.errors import Conflict

LIKENESS = 0.85  # two slips in fifteen characters, or three in twenty-two


def label_numbered(shipment: Shipment, typed: str) -> Label | None:
    labels = (label for label in shipment.all_labels if label.tracking_number)
    return next((each for each in labels if _bare(each.tracking_number) == _bare(typed)), None)


def as_printed(shipment: Shipment, typed: str) -> str:
    label = label_numbered(shipment, typed)
    return label.tracking_number if label else typed


def mistyped(shipment: Shipment, typed: str) -> Label | None:
    """The label that is ready, and whose number this nearly is."""
    if label_numbered(shipment, typed):
        return None
    ready = {_bare(label.tracking_number): label for label in shipment.ready_labels}
    return next((ready[near] for near in get_close_matches(_bare(typed), ready, 1, LIKENESS)), None)


def refuse_a_slip(shipment: Shipment, typed: str) -> None:
    """It would void a label that is on the parcel, and nothing brings one back."""
    if label := mistyped(shipment, typed):
        raise Conflict(
            f"That looks like a slip for {label.tracking_number}, a label that was bought here. "
            "If the parcel has other postage, void that label first.",
            field="tracking_number",
        )


def _bare(number: str) -> str:
    return "".join(filter(str.isalnum, number)).upper()
