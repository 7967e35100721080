"""What payments holds for an order."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q

from payments.models import Payment, Refund
from shop.db import bulk


@dataclass(frozen=True, slots=True)
class Holding:
    order_id: UUID
    amount: int
    currency: str
    charged: bool
    void: bool
    owed: int
    refunded: int


@dataclass(frozen=True, slots=True)
class RefundLine:
    kind: str
    status: str
    amount: int
    reference: str
    detail: str
    actor: str
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Statement:
    status: str
    gateway: str
    reference: str
    amount: int
    currency: str
    charged: bool
    owed: int
    refunded: int
    refunds: tuple[RefundLine, ...]
    taken_over_by: str


def holdings(order_ids: Collection[UUID] | None = None) -> Iterator[Holding]:
    """The payments of these orders, or of all, by order id."""
    rows = bulk.scan(bulk.among(Payment, order_ids), *Holding.__match_args__)
    return (Holding(*row) for row in rows)


def statement(order_id: UUID) -> Statement | None:
    """None if payment was never reached."""
    payment = Payment.objects.filter(pk=order_id).exclude(gateway="").first()
    if payment is None:
        return None
    rows = payment.refunds.order_by("created_at").values_list(*RefundLine.__match_args__)
    refunds = tuple(RefundLine(*row) for row in rows)
    taken = (r.actor for r in refunds if r.kind == Refund.Kind.BY_HAND and r.status in Refund.OPEN)
    return Statement(
        status=payment.status,
        gateway=payment.gateway,
        reference=payment.reference,
        amount=payment.amount,
        currency=payment.currency,
        charged=payment.charged,
        owed=payment.owed,
        refunded=payment.refunded,
        refunds=refunds,
        taken_over_by=next(taken, ""),
    )


def order_with_reference(reference: str) -> UUID | None:
    if not reference:
        return None
    found = Payment.objects.filter(Q(reference=reference) | Q(charge_reference=reference))
    return found.values_list("order_id", flat=True).first()
