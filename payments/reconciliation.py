"""Our payments against each gateway's own ledger, in both directions and in constant memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from itertools import islice
from uuid import UUID

from django.conf import settings
from django.db.models import Q, Sum

from payments import gateway
from payments.gateway import Gateway, GatewayError, LedgerEntry, NoSuchPayment, RefundState, State
from payments.models import Payment, Refund
from shop import money
from shop.db import bulk
from shop.findings import Finding

PAGE = 2000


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
        entries = provider.ledger(since=since)
        while page := list(islice(entries, PAGE)):
            ids = [(entry.order_id.bytes,) for entry in page]
            scratch.executemany("INSERT OR IGNORE INTO seen VALUES (?)", ids)
            yield from _check_entries(provider, page)
        charged = Payment.objects.filter(gateway=name, charged=True)
        if since:
            charged = charged.filter(created_at__gte=since)
        for (order_id,) in bulk.scan(charged, "order_id"):
            if not scratch.execute(
                "SELECT 1 FROM seen WHERE order_id = ?", [order_id.bytes]
            ).fetchone():
                yield from _look_again(provider, order_id)


def _check_entries(provider: Gateway, entries: list[LedgerEntry]) -> Iterator[Finding]:
    payments = {p.order_id: p for p in bulk.fetch(Payment, [entry.order_id for entry in entries])}
    for entry in entries:
        payment = payments.get(entry.order_id)
        if payment is None or not _is_listed_as(provider, payment, entry.reference):
            if kept := entry.paid - entry.refunded:
                yield Finding(
                    f"the gateway holds {money.plain(kept, entry.currency)} under "
                    f"{entry.reference}, which is not a payment that we know",
                    entry.order_id,
                )
        elif (entry.paid, entry.currency, entry.refunded, True) != (
            (payment.amount, payment.currency, payment.refunded, payment.charged)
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
    reference, currency, *amounts = ours
    try:
        remote = provider.read(reference)
    except NoSuchPayment:
        yield Finding(f"the gateway has no payment {reference}", order_id)
        return
    paid = remote.amount if remote.state is State.PAID else 0
    refunded = sum(r.amount for r in provider.refunds(reference) if r.state != RefundState.FAILED)
    if (remote.currency, paid, refunded) != (currency, *amounts) and _at_rest(order_id) == ours:
        theirs = [money.plain(amount, remote.currency) for amount in (paid, refunded)]
        expected = [money.plain(amount, currency) for amount in amounts]
        yield Finding(
            f"the gateway shows {theirs[0]} paid and {theirs[1]} refunded, "
            f"and our records {expected[0]} and {expected[1]}",
            order_id,
        )


def _at_rest(order_id: UUID) -> tuple[str, str, int, int] | None:
    """Reference, currency, paid, and refunded at the gateway. None while a call may be running."""
    there = ~Q(refunds__kind=Refund.Kind.BY_HAND)
    sent = Q(refunds__status__in=[Refund.Status.PENDING, Refund.Status.SUCCEEDED])
    payment = Payment.objects.annotate(
        sent=Sum("refunds__amount", filter=there & sent, default=0),
        unsure=Sum("refunds__amount", filter=there & Q(refunds__status=Refund.Status.REQUESTED)),
    ).get(pk=order_id)
    if payment.unsure or not (payment.charged or payment.void):
        return None
    paid = payment.amount if payment.charged else 0
    return payment.reference, payment.currency, paid, int(payment.sent)
