"""Invoices less credit notes must agree with the orders, and their numbers must have no gap."""

from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from django.db.models import Max
from more_itertools import chunked

from orders.audit.checks import GRACE
from orders.models import Invoice, Order, Return, Series, Status
from orders.remainder import negated
from orders.taxes import summed
from payments import contract as payments
from shop.db import bulk, clock
from shop.values import money
from shop.values.findings import Finding

PAGE = 2000


def audit() -> Iterator[Finding]:
    yield from _numbering()
    invoices = Invoice.objects.filter(kind=Invoice.Kind.INVOICE)
    if not (first := invoices.order_by("counter").first()):
        return
    since = Order.objects.filter(status=Status.CONFIRMED, settled_at__gt=first.issued_at)
    for (id,) in bulk.scan(since.filter(invoices=None), "id"):
        yield Finding("is confirmed, but has no invoice", id)
    for ids in chunked((id for _, id in bulk.scan(invoices, "counter", "order_id")), PAGE):
        # Orders, invoices and payments are read at different moments, so a fault must show twice.
        suspects = list(_disagreements(ids))
        again = _disagreements([each.order_id for each in suspects if each.order_id])
        yield from (finding for finding in again if finding in suspects)


def _numbering() -> Iterator[Finding]:
    for kind, label in Invoice.Kind.choices:
        stored = Invoice.objects.filter(kind=kind)
        highest = stored.aggregate(n=Max("counter"))["n"] or 0
        last = Series.objects.filter(kind=kind).values_list("last", flat=True).first() or 0
        if highest > last:
            yield Finding(f"{highest} is stored, but the count is at {last}", subject=f"{label}s")
        elif missing := last - stored.filter(counter__range=(1, last)).count():
            yield Finding(f"{missing} of the numbers up to {last} are gone", subject=f"{label}s")


def _disagreements(ids: Collection[UUID]) -> Iterator[Finding]:
    if not ids:
        return
    issued = bulk.grouped(Invoice, ids, by="order_id")
    promised = {payment.order_id: payment.balance.promised for payment in payments.holdings(ids)}
    for order in bulk.fetch(Order, ids, by="id"):
        for fault in _faults(order, issued[order.id], promised.get(order.id, 0)):
            yield Finding(fault, order.id)


def _faults(order: Order, issued: Sequence[Invoice], promised: int) -> Iterator[str]:
    invoice, *notes = issued
    if (invoice.taxes, invoice.total) != (order.taxes, order.total):
        yield f"its invoice {invoice.number} shows other amounts than it does"
    if any(note.kind != Invoice.Kind.CREDIT_NOTE for note in notes):
        yield "has more than one invoice"
        return
    left = summed([*invoice.taxes, *negated(each for note in notes for each in note.taxes)])
    if any(min(each.net, each.tax) < 0 for each in left):
        yield "its credit notes give back more, at some rate, than was invoiced"
    credited = sum(note.total for note in notes)
    due = order.total if order.called_off else promised
    if credited != due and (order.called_off or not _under_way(order)):
        shown, owed = (money.plain(amount, order.currency) for amount in (credited, due))
        yield f"its credit notes come to {shown}, but {owed} goes back"


def _under_way(order: Order) -> bool:
    """A return has yet to reach its credit note, or news of an outside refund to arrive."""
    if order.returns.filter(status=Return.Status.PROCESSING).exclude(step="await_refund").exists():
        return True
    payment, recently = payments.statement(order.id), clock.now() - GRACE
    refunds = payment.refunds if payment else ()
    return any(each.kind == "outside" and each.created_at > recently for each in refunds)
