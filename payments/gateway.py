"""What a payment provider must offer.

Opening a payment and confirming it are separate, so that we have stored its reference before any
money can move. Every unknown outcome is then settled by reading that reference.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cache
from typing import Protocol
from uuid import UUID

from django.conf import settings

from saga.calls import ProviderError, ProviderRefusal
from shop import plugins


class GatewayError(ProviderError):
    """The call failed, or its reply was lost. It may have taken effect."""


class NoSuchPayment(GatewayError):
    """The provider does not know this reference, or it is not one of this shop's."""


class GatewayRefusal(ProviderRefusal):
    """The provider will never take this payment. The message is fit for the buyer."""


class State(StrEnum):
    OPEN = "open"  # waits for our confirm
    NEEDS_BUYER = "needs_buyer"
    PROCESSING = "processing"  # past the provider's page, and undecided, perhaps for days
    PAID = "paid"
    DECLINED = "declined"  # can still be paid, until it is cancelled
    CANCELLED = "cancelled"  # can never be paid


class RefundState(StrEnum):
    PENDING = "pending"
    SUCCEEDED = "succeeded"  # a bank can still send it back
    FAILED = "failed"


class DisputeState(StrEnum):
    INQUIRY = "inquiry"  # the bank asks, and has withdrawn nothing
    OPEN = "open"  # it has withdrawn the amount, until it decides
    WON = "won"  # the shop has the money back
    LOST = "lost"
    CLOSED = "closed"  # it ended with nothing withdrawn

    @property
    def withdraws(self) -> bool:
        return self in (DisputeState.OPEN, DisputeState.LOST)


@dataclass(frozen=True, slots=True, kw_only=True)
class Charge:
    order_id: UUID
    order_number: int
    amount: int
    currency: str
    payment_method: str  # without one, the buyer pays on the provider's page
    email: str
    return_url: str  # on the shop's own host
    customer: str = ""  # the provider's id for the buyer, whose saved methods may be used


@dataclass(frozen=True, slots=True, kw_only=True)
class RemotePayment:
    reference: str
    state: State
    order_id: UUID | None
    amount: int
    currency: str
    action_url: str = ""
    message: str = ""  # why it was declined, fit for the buyer; with CANCELLED, declined for good
    charge_reference: str | None = None  # once paid, if the ledger lists it under another reference
    lapsed: bool = False  # CANCELLED by the provider's own time limit, which may be below ours


@dataclass(frozen=True, slots=True, kw_only=True)
class RemoteRefund:
    reference: str  # empty if the provider refused to make it
    key: UUID | None  # None if it was not made by us
    state: RefundState
    amount: int
    message: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class RemoteDispute:
    reference: str
    state: DisputeState
    amount: int
    message: str = ""  # for an operator: why, and where and by when to answer


@dataclass(frozen=True, slots=True)
class LedgerEntry:
    """Money that the provider has taken for this shop."""

    reference: str
    order_id: UUID
    currency: str
    paid: int
    refunded: int  # refunds that are pending count too
    withdrawn: int = 0  # by disputes that are open or lost


class Gateway(Protocol):
    """Called from many threads. Each method raises GatewayError if it gets no clear answer.

    Two more methods are optional. `disputes(reference)` lists a payment's disputes as they stand
    now. The static `rounding_unit(currency)` says how finely it can charge, in minor units.
    """

    def open(self, charge: Charge, *, expires_at: datetime) -> RemotePayment:
        """Create the payment. Moves no money, so one whose reply is lost is harmless."""

    def confirm(self, reference: str, charge: Charge) -> RemotePayment:
        """Take the money if the payment is OPEN. In any other state, only report it."""

    def read(self, reference: str) -> RemotePayment: ...

    def cancel(self, reference: str) -> RemotePayment:
        """Make it unpayable. If it is too late, report it as PAID or PROCESSING."""

    def refund(self, reference: str, *, key: UUID, amount: int) -> RemoteRefund:
        """Make the refund with this key unless it exists, however old, and report its state.

        It fails if it would pass what refunds and disputes have left of the payment.
        """

    def refunds(self, reference: str) -> list[RemoteRefund]:
        """Every refund of the payment, whoever made it. It may be named by `charge_reference`."""

    def ledger(self, *, since: datetime | None) -> Iterator[LedgerEntry]:
        """This shop's paid payments that were opened from then on, in any order."""


def installed() -> Mapping[str, Callable[[], Gateway]]:
    return plugins.providers("GATEWAYS", Gateway)


@cache
def named(name: str) -> Gateway:
    if name not in installed():
        raise GatewayError(f"The gateway {name} is not installed. Its plugin must be.")
    return installed()[name]()


def disputes_of(provider: Gateway, reference: str) -> list[RemoteDispute]:
    return provider.disputes(reference) if hasattr(provider, "disputes") else []


def rounding_unit(currency: str) -> int:
    """How finely the shop's gateway can charge. Its class is asked, so pricing makes no call."""
    make = installed().get(settings.SHOP_PAYMENTS)
    return int(getattr(make, "rounding_unit", lambda currency: 1)(currency))
