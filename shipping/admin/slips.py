"""Packing slips: one for each parcel, whether it has left or is still to be packed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from shipping.models import LEAVING, Parcel, Shipment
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
    """For what is left to pack or, once nothing is, for the parcels that went."""
    if shipment.status in LEAVING:
        return [Slip(shipment, shipment.lines_to_pack)]
    if shipment.to_pack or not shipment.sent_parcels:
        return [Slip(shipment)]
    return [of_parcel(shipment, parcel) for parcel in shipment.sent_parcels]


def page(request: HttpRequest, slips: Iterable[Slip]) -> HttpResponse:
    return TemplateResponse(request, "admin/shipping/packing_slips.html", {"slips": list(slips)})
