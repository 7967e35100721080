"""Who takes the parcels. Carriers answer without a network call, so inside the transaction."""

from collections.abc import Mapping
from typing import Protocol

from django.conf import settings

from shop import switches


class Carrier(Protocol):
    def objection(self, address: Mapping[str, str]) -> str:
        """Why it will not deliver there, or "" if it will."""


class OwnStaff:
    """The shop packs and posts parcels itself, to wherever a shipping method serves."""

    def objection(self, address: Mapping[str, str]) -> str:
        return ""


class SandboxCarrier:
    def objection(self, address: Mapping[str, str]) -> str:
        if switches.is_down("carrier"):
            raise ConnectionError("The sandbox carrier is switched off.")
        refused = address["line1"] == "REFUSE"
        return "The carrier does not deliver to this address." if refused else ""


def current() -> Carrier:
    return SandboxCarrier() if settings.SHOP_PAYMENTS == "sandbox" else OwnStaff()
