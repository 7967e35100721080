"""What is printed: a packing slip for each parcel, sent or still to be packed, and labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from shipping.models import LEAVING, Label, Parcel, Shipment
from shop.directory import method_names
from shop.values import skus


@dataclass(frozen=True)
class Slip:
    shipment: Shipment
    items: Sequence[dict[str, Any]] = ()  # none if it must not be packed
    tracking_number: str = ""
    number: int | None = None

    @property
    def is_part(self) -> bool:
        return skus.count(self.items) != skus.count(self.shipment.items)


def of_parcel(shipment: Shipment, parcel: Parcel) -> Slip:
    return Slip(shipment, parcel.items, parcel.tracking_number, parcel.number)


def of_shipment(shipment: Shipment) -> list[Slip]:
    """For each label, and the rest. Once nothing is left, for the parcels that went."""
    if shipment.status in LEAVING:
        labelled = [
            Slip(shipment, each.items, each.tracking_number) for each in shipment.standing_labels
        ]
        rest = skus.pick(shipment.items, shipment.to_label)
        return labelled + [Slip(shipment, rest)] * bool(rest)
    if shipment.to_pack or not shipment.sent_parcels:
        return [Slip(shipment)]
    return [of_parcel(shipment, parcel) for parcel in shipment.sent_parcels]


def page(request: HttpRequest, slips: Iterable[Slip]) -> HttpResponse:
    """A slip goes in the parcel, so it is in the buyers' language, unlike the page around it."""
    names = method_names()
    named = [(slip, names.get(slip.shipment.method, slip.shipment.method)) for slip in slips]
    context = {"slips": named, "buyers_language": settings.SHOP_LANGUAGE}
    return TemplateResponse(request, "admin/shipping/packing_slips.html", context)


def usable_labels(shipment: Shipment) -> list[Label]:
    return shipment.ready_labels if shipment.status in LEAVING else []


def labels_page(request: HttpRequest, shipments: Sequence[Shipment]) -> HttpResponse:
    context = {
        "labels": [(each, label) for each in shipments for label in usable_labels(each)],
        "without": [each for each in shipments if not usable_labels(each)],
    }
    return TemplateResponse(request, "admin/shipping/labels.html", context)
