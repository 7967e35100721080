"""Who takes the parcels. Carriers answer without a network call, so inside the transaction."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Protocol

from django.conf import settings

from shop import plugins, switches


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


def installed() -> Mapping[str, Callable[[], Carrier]]:
    return plugins.providers("CARRIERS", Carrier)


@cache
def named(name: str) -> Carrier:
    return installed()[name]()


def current() -> Carrier:
    usual = "sandbox" if settings.SHOP_PAYMENTS == "sandbox" else "manual"
    return named(settings.SHOP_CARRIER or usual)
