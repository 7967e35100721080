"""Our payments against each gateway's own ledger, in both directions and in constant memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.conf import settings
from more_itertools import chunked

from payments import gateway
from payments.gateway import Gateway, GatewayError, LedgerEntry, NoSuchPayment, RefundState, State
from payments.models import Payment, Refund
from shop.db import bulk
from shop.values import money
from shop.values.findings import Finding

PAGE = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Side:
    """The money that one payment has moved at the gateway, by our books or by its own."""

    reference: str
    currency: str
    paid: int
    refunded: int
    withdrawn: int
    pending: frozenset[str]  # refunds that neither side counts: they may have just ended

    def __str__(self) -> str:
        paid, refunded, withdrawn = (
            money.plain(each, self.currency) for each in (self.paid, self.refunded, self.withdrawn)
        )
        if self.withdrawn:
            return f"{paid} paid, {refunded} refunded and {withdrawn} charged back"
        return f"{paid} paid and {refunded} refunded"


def audit(*, since: datetime | None = None) -> Iterator[Finding]:
    used = set(Payment.objects.order_by().values_list("gateway", flat=True).distinct())
    for name in sorted((used | {settings.SHOP_PAYMENTS}) - {""}):
        try:
            yield from _reconcile(name, since)
        except GatewayError as error:
            yield Finding(f"its ledger could not be read: {error}", subject=f"Gateway {name}")


def _reconcile(name: str, since: datetime | None) -> Iterator[Finding]:
    provider = gateway.named(name)
    with closing(sqlite3.connect("")) as scratch:  # a set that spills to disk
        scratch.execute("CREATE TABLE seen (order_id BLOB PRIMARY KEY) WITHOUT ROWID")
        for page in chunked(provider.ledger(since=since), PAGE):
            ids = [(entry.order_id.bytes,) for entry in page]
            scratch.executemany("INSERT OR IGNORE INTO seen VALUES (?)", ids)
            yield from _check_entries(provider, page)
        charged = Payment.objects.filter(gateway=name, charged=True)
        if since:
            charged = charged.filter(created_at__gte=since)
        for (order_id,) in bulk.scan(charged, "order_id"):
            seen = scratch.execute("SELECT 1 FROM seen WHERE order_id = ?", [order_id.bytes])
            if not seen.fetchone():
                yield from _look_again(provider, order_id)


def _check_entries(provider: Gateway, entries: list[LedgerEntry]) -> Iterator[Finding]:
    payments = {p.order_id: p for p in bulk.fetch(Payment, [entry.order_id for entry in entries])}
    for entry in entries:
        payment = payments.get(entry.order_id)
        if payment is None or not _is_listed_as(provider, payment, entry.reference):
            if kept := entry.paid - entry.refunded - entry.withdrawn:
                yield Finding(
                    f"the gateway holds {money.plain(kept, entry.currency)} under "
                    f"{entry.reference}, which is not a payment that we know",
                    entry.order_id,
                )
        elif (entry.paid, entry.currency, entry.refunded, entry.withdrawn) != (
            (payment.balance.charged, payment.currency, payment.refunded, payment.withdrawn)
        ):
            yield from _look_again(provider, entry.order_id)


def _is_listed_as(provider: Gateway, payment: Payment, reference: str) -> bool:
    """A reference is stored before it can be paid, but its charge's only once we hear of it."""
    if payment.is_called(reference):
        return True
    unheard = payment.reference and not payment.charged
    return bool(unheard) and provider.read(payment.reference).charge_reference == reference


def _look_again(provider: Gateway, order_id: UUID) -> Iterator[Finding]:
    """Read the gateway afresh, between two readings of our own side that must be the same."""
    ours = _at_rest(order_id)
    if ours is None:
        return
    try:
        remote = provider.read(ours.reference)
    except NoSuchPayment:
        yield Finding(f"the gateway has no payment {ours.reference}", order_id)
        return
    theirs = replace(
        ours,
        currency=remote.currency,
        paid=remote.amount if remote.state is State.PAID else 0,
        refunded=sum(
            refund.amount
            for refund in provider.refunds(ours.reference)
            if refund.state != RefundState.FAILED and refund.reference not in ours.pending
        ),
        withdrawn=sum(
            dispute.amount
            for dispute in gateway.disputes_of(provider, ours.reference)
            if dispute.state.withdraws
        ),
    )
    if theirs != ours and _at_rest(order_id) == ours:
        yield Finding(f"the gateway shows {theirs}, and our records {ours}", order_id)


def _at_rest(order_id: UUID) -> Side | None:
    """None while a call may be running."""
    payment = Payment.objects.get(pk=order_id)
    there = list(payment.refunds.exclude(kind=Refund.Kind.BY_HAND))
    unanswered = any(refund.status == Refund.Status.REQUESTED for refund in there)
    if unanswered or not (payment.charged or payment.void):
        return None
    return Side(
        reference=payment.reference,
        currency=payment.currency,
        paid=payment.amount if payment.charged else 0,
        refunded=sum(r.amount for r in there if r.status == Refund.Status.SUCCEEDED),
        withdrawn=payment.withdrawn,
        pending=frozenset(r.reference for r in there if r.status == Refund.Status.PENDING),
    )
