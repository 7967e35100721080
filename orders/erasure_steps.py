"""Those of an erasure's steps that need the orders database."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from orders import search
from orders.models import (
    Attention,
    AuditRun,
    Erasure,
    JournalEntry,
    LabelPurchase,
    Order,
    OutboxEvent,
    Return,
)
from saga import Answers, Awaited, Done, Waiting
from shop.db import clock
from shop.privacy import ERASED, Buyer, blank, scrub, scrub_events, traces
from shop.values import addresses

IN_FLIGHT = Waiting("An event is being delivered.", on=Awaited.QUEUE, poll_seconds=2)
# Other journal entries quote a person or a provider.
IN_OUR_WORDS = (
    Q(actor="", outcome__in=["done", "waiting"])
    | Q(action__in=["track", "return"])
    | Q(action="attention", outcome="needed") & ~Q(detail__startswith="Cannot ")
)


def becomes(value: object) -> Callable[[Any], Any]:
    return lambda old: value


def orders(buyer: Buyer) -> None:
    gone, of_a_saga = becomes(""), {"reason": blank, "data": buyer.redact}
    theirs = Order.objects.filter(id__in=buyer.order_ids)
    # A visitor's key holds the purchase's fingerprint, and their name is their cookie.
    visitors = theirs.filter(caller__startswith="visitor:")
    scrub(visitors, idempotency_key=gone, caller=becomes(f"visitor:{ERASED}"), network=gone)
    scrub(
        theirs,
        email=gone,
        phone=gone,
        tax_id=gone,
        address=addresses.place_only,
        billing_address=becomes(None),
        customer=buyer.alias,
        reference=gone,
        metadata=becomes(None),
        return_url=gone,
        payment_method=gone,
        gateway_customer=gone,
        idempotency_key=buyer.drop_if_named,  # kept if it can be, to refuse a late repeat
        fingerprint=gone,
        updated_at=becomes(clock.now()),
        **of_a_saga,
    )
    with transaction.atomic(using="orders"):
        search.reindex(list(theirs.select_for_update(no_key=True).order_by("pk")))
    search.purge()
    returns = Return.objects.filter(order__id__in=buyer.order_ids)
    labels = LabelPurchase.objects.filter(order__id__in=buyer.order_ids)
    scrub(
        returns, note=blank, rejection=blank, key=buyer.drop_if_named, fingerprint=gone, **of_a_saga
    )
    scrub(labels, **of_a_saga)
    later = [*returns.values_list("id", flat=True), *labels.values_list("id", flat=True)]
    _journals(buyer, [*buyer.order_ids, *later])
    scrub_events(OutboxEvent, buyer)
    scrub(AuditRun.objects.filter(finding_count__gt=0), findings=lambda old: _findings(buyer, old))


def deliveries(buyer: Buyer) -> Waiting | None:
    """An attempt that began earlier may yet write mail, points or an error, so it is waited for."""
    before = traces.being_delivered(buyer)
    traces.erase_deliveries(buyer)
    return IN_FLIGHT if before or traces.being_delivered(buyer) else None


def staff_records(buyer: Buyer) -> None:
    theirs = Order.objects.filter(id__in=buyer.order_ids).values_list("number", flat=True)
    returns = Return.objects.filter(order__id__in=buyer.order_ids).values_list("number", flat=True)
    subjects: dict[str, Iterable[object]] = {
        "orders.order": theirs,
        "orders.return": returns,
        "shipping.shipment": buyer.order_ids,
        "promotions.account": buyer.aliases,
    }
    traces.erase_admin_records(
        buyer, {f"{m}:{key}" for m, keys in subjects.items() for key in keys}
    )
    traces.erase_alerts(buyer)


def own_journal(erasures: Sequence[Erasure]) -> Answers:
    """The row itself forgets the buyer in the transition that ends it."""
    for erasure in erasures:
        _journals(erasure.buyer, [erasure.id])
    return {erasure.id: Done() for erasure in erasures}


def _journals(buyer: Buyer, saga_ids: Collection[UUID]) -> None:
    entries = JournalEntry.objects.filter(saga_id__in=saga_ids)
    scrub(entries.filter(IN_OUR_WORDS), detail=buyer.redact, actor=buyer.redact_if_named)
    scrub(entries.exclude(IN_OUR_WORDS), detail=blank, actor=buyer.redact_if_named)
    scrub(Attention.objects.filter(saga_id__in=saga_ids), message=buyer.redact)


def _findings(buyer: Buyer, findings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [each | {"text": buyer.redact_if_named(each["text"])} for each in findings]
