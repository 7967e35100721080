"""Inventory knows no buyer, except where staff named one in the reason for an adjustment."""

from inventory.models import Movement
from shop.privacy import Buyer, scrub


def erase(buyer: Buyer) -> None:
    # The admin gives each adjustment a key, and an index holds only the rows that have one.
    scrub(Movement.objects.exclude(key=""), reason=buyer.redact_if_named)
