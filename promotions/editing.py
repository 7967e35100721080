"""What a coupon may be changed to, in the API and the admin alike."""

from collections.abc import Mapping
from typing import Any

from promotions.models import DISCOUNTS, Coupon
from shop.db import clock


def faults(coupon: Coupon, sent: Mapping[str, Any]) -> dict[str, str]:
    """By field. Only changes are judged, so a coupon that has expired can still be saved."""
    changed = {name: value for name, value in sent.items() if value != getattr(coupon, name)}
    found = {name: "Give more than 0, or none." for name in DISCOUNTS if changed.get(name) == 0}
    start, end = (
        changed.get(name, getattr(coupon, name)) for name in ("valid_from", "valid_until")
    )
    if changed.get("valid_until") and end < clock.now():
        found["valid_until"] = "That is in the past. To end a coupon now, make it inactive."
    elif start and end and end <= start and changed.keys() & {"valid_from", "valid_until"}:
        found["valid_until"] = "The end must come after the start."
    return found
