"""What payments holds for an order."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet

from payments.balance import Balance
from payments.models import Dispute, OutboxEvent, Payment, Refund
from shop.db import bulk
from shop.events.event import Event


@dataclass(frozen=True, slots=True)
class Holding:
    order_id: UUID
    amount: int
    currency: str
    charged: bool
    void: bool
    balance: Balance
    was_slow: bool = False  # the buyer had left by the time it was decided


@dataclass(frozen=True, slots=True)
class RefundLine:
    id: UUID
    kind: str
    status: str
    amount: int
    reference: str
    detail: str
    actor: str
    created_at: datetime
    followed: bool  # it is sent and asked after without a saga
    overdue: bool


@dataclass(frozen=True, slots=True)
class DisputeLine:
    reference: str
    status: str
    amount: int
    detail: str
    created_at: datetime

    @property
    def undecided(self) -> bool:
        return self.status in Dispute.UNDECIDED


@dataclass(frozen=True, slots=True)
class Statement:
    status: str
    gateway: str
    reference: str
    amount: int
    currency: str
    charged: bool
    processing: bool
    balance: Balance
    refunds: tuple[RefundLine, ...]  # oldest first, like disputes
    disputes: tuple[DisputeLine, ...]

    @property
    def taken_over(self) -> RefundLine | None:
        """The refund that an operator has taken over and not yet recorded."""
        return next(iter(self._by_hand(Refund.Status.REQUESTED)), None)

    @property
    def handed_back(self) -> list[RefundLine]:
        return self._by_hand(Refund.Status.FAILED)

    def _by_hand(self, status: str) -> list[RefundLine]:
        return [r for r in self.refunds if (r.kind, r.status) == (Refund.Kind.BY_HAND, status)]


def holdings(order_ids: Collection[UUID] | None = None) -> Iterator[Holding]:
    """The payments of these orders, or of all, by order id."""
    return _holdings(bulk.among(Payment, order_ids))


def unbalanced() -> Iterator[Holding]:
    """The payments on which something is owed or overpaid."""
    suspects = Payment.objects.exclude(refunded=F("promised"), withdrawn=0)
    return (held for held in _holdings(suspects) if held.balance.owed or held.balance.overpaid)


def _holdings(payments: QuerySet[Payment]) -> Iterator[Holding]:
    columns = ("order_id", "amount", "currency", "charged", "void", "processing_since")
    rows = bulk.scan(payments, *columns, *Payment.SUMS)
    for id, amount, currency, charged, void, slow, *sums in rows:
        balance = Balance(amount * charged, *sums)
        yield Holding(id, amount, currency, charged, void, balance, bool(slow))


def statement(order_id: UUID) -> Statement | None:
    """None if payment was never reached."""
    return statements([order_id]).get(order_id)


def statements(order_ids: Collection[UUID]) -> dict[UUID, Statement]:
    payments = [payment for payment in bulk.fetch(Payment, order_ids) if payment.gateway]
    charged = [payment.pk for payment in payments if payment.charged]
    refunds, disputes = _lines(Refund, RefundLine, charged), _lines(Dispute, DisputeLine, charged)
    return {
        payment.pk: Statement(
            status=payment.status,
            gateway=payment.gateway,
            reference=payment.reference,
            amount=payment.amount,
            currency=payment.currency,
            charged=payment.charged,
            processing=payment.is_processing,
            balance=payment.balance,
            refunds=tuple(refunds[payment.pk]),
            disputes=tuple(disputes[payment.pk]),
        )
        for payment in payments
    }


def refunded() -> Iterator[tuple[UUID, int]]:
    """Each order that has had a refund, with the sum."""
    return bulk.scan(Payment.objects.exclude(refunded=0), "order_id", "refunded")


def reversals() -> Iterator[Event]:
    """Each refund made at the gateway, and each dispute that is yet to be read, as its event."""
    outside = Refund.objects.filter(kind=Refund.Kind.OUTSIDE).exclude(status=Refund.Status.FAILED)
    for refund in outside.select_related("payment"):
        about = {"kind": refund.kind, "reference": refund.reference}
        yield refund.payment.event("payment.refunded", refund.amount, **about).event
    for dispute in Dispute.objects.filter(status=Dispute.Status.UNREAD).select_related("payment"):
        about = {"reference": dispute.reference}
        yield dispute.payment.event("payment.disputed", dispute.amount, **about).event


def has_unsent_events(order_id: UUID) -> bool:
    """Whether something has happened to this payment that its subscribers are yet to be given."""
    return OutboxEvent.objects.filter(order_id=order_id, relayed=False).exists()


def order_with_reference(reference: str) -> UUID | None:
    if not reference:
        return None
    found = Payment.objects.filter(Q(reference=reference) | Q(charge_reference=reference))
    return found.values_list("order_id", flat=True).first()


def _lines(model: Any, line: Any, order_ids: Collection[UUID]) -> dict[UUID, list[Any]]:
    lines = defaultdict(list)
    rows = bulk.fetch(model, order_ids, by="payment_id")
    for row in sorted(rows, key=lambda row: row.created_at):
        lines[row.payment_id].append(line(*(getattr(row, name) for name in line.__match_args__)))
    return lines
