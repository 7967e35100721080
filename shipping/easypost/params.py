"""A consignment in EasyPost's words and units."""

from collections.abc import Mapping
from math import ceil
from typing import Any

from django.conf import settings

from shipping.carriers import Consignment

GRAMS_AN_OUNCE, CM_AN_INCH = 28.349523125, 2.54
RENAMED = {"line1": "street1", "line2": "street2", "region": "state", "postal_code": "zip"}


def shipment(consignment: Consignment) -> dict[str, Any]:
    """With no `service`: given one, EasyPost may buy in the same call."""
    inches = (_rounded_up(side / CM_AN_INCH) for side in consignment.box_cm)
    return {
        "reference": str(consignment.label_id),
        "to_address": _address(consignment.address),
        "from_address": _address({"name": settings.SHOP_NAME} | settings.SHOP_SENDER),
        "parcel": dict(zip(("length", "width", "height"), inches, strict=True))
        | {"weight": _rounded_up(consignment.grams / GRAMS_AN_OUNCE)},
    }


def service_for(method: str) -> str:
    """A carrier, a service or "carrier:service"; "" leaves the choice to the price."""
    services: Mapping[str, str] = settings.SHOP_EASYPOST_SERVICES
    return services.get(method, services.get("", ""))


def _address(address: Mapping[str, str]) -> dict[str, str]:
    return {RENAMED.get(part, part): text for part, text in address.items() if text}


def _rounded_up(measure: float) -> float:
    """To a tenth. A parcel that is declared too light is sent back, or charged again."""
    return ceil(round(measure * 10, 6)) / 10
