"""Who takes the parcels, and sells the labels for them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, cast, runtime_checkable
from uuid import UUID

from django.conf import settings

from saga.calls import ProviderError, ProviderRefusal
from shop import plugins


class CarrierError(ProviderError):
    """The call failed, or its reply was lost. It may have taken effect."""


class CarrierRefusal(ProviderRefusal):
    """The carrier's final no: this call did nothing. Staff are shown the message."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Consignment:
    """A parcel, as a carrier needs to know it."""

    label_id: UUID
    order_number: int | None
    address: Mapping[str, str]
    method: str  # the code of the shipping method that the buyer chose
    items: Sequence[Mapping[str, Any]]  # sku, name and quantity
    grams: int  # with its box
    box_cm: Sequence[float]  # length, width and height


@dataclass(frozen=True, slots=True, kw_only=True)
class Quote:
    reference: str  # names the one label that can be bought
    rate: str = ""  # whatever else `buy` needs
    service: str = ""
    price: str = ""  # for staff, as in "7.58 USD"


@dataclass(frozen=True, slots=True, kw_only=True)
class Postage:
    tracking_number: str
    url: str  # of an image to print
    voided: bool = False


class Carrier(Protocol):
    def objection(self, address: Mapping[str, str]) -> str:
        """Why it will not deliver there, or "". Called in a transaction, so no network call."""


@runtime_checkable
class LabelCarrier(Carrier, Protocol):
    """These are called outside transactions, from several threads, and again after any doubt."""

    def open(self, consignment: Consignment) -> Quote:
        """Must cost nothing: a quote whose reply is lost is abandoned."""

    def buy(self, reference: str, rate: str) -> Postage:
        """Must never sell a second label for one reference."""

    def read(self, reference: str) -> Postage | None:
        """None if nothing has been bought."""

    def void(self, reference: str) -> None:
        """Returns once the carrier has taken the request. Its refund may come weeks later."""


class OwnStaff:
    """The shop packs and posts parcels itself, to wherever a shipping method serves."""

    def objection(self, address: Mapping[str, str]) -> str:
        return ""


def installed() -> Mapping[str, Callable[[], Carrier]]:
    return plugins.providers("CARRIERS", Carrier)


@cache
def named(name: str) -> Carrier:
    return installed()[name]()


def current_name() -> str:
    return settings.SHOP_CARRIER or ("sandbox" if settings.SHOP_PAYMENTS == "sandbox" else "manual")


def current() -> Carrier:
    return named(current_name())


def sells_labels() -> bool:
    return isinstance(current(), LabelCarrier)


def seller(name: str) -> LabelCarrier:
    """A label stays with the carrier that it was asked of, whichever is chosen since."""
    if name not in installed():
        raise CarrierError(f"The carrier {name} is no longer installed.")
    return cast(LabelCarrier, named(name))
