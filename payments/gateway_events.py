"""A gateway's event is never believed. It is only a prompt to go and read the payment."""

import logging
from collections.abc import Collection, Sequence
from datetime import timedelta
from uuid import UUID, uuid4

from django.db import transaction

from payments import bookkeeping, disputes, gateway
from payments.gateway import GatewayError, NoSuchPayment
from payments.models import GatewayEvent, OutboxEvent, Payment
from payments.reading import order_with_reference
from shop.background.backoff import by_age
from shop.background.trigger import task_trigger
from shop.db import bulk, clock
from shop.db.connections import release_connections
from shop.errors import describe

logger = logging.getLogger(__name__)

KEPT_FOR = timedelta(days=30)  # as long as a provider may send an event again
SOONEST, LATEST = timedelta(seconds=15), timedelta(hours=1)
READING_TIME = timedelta(seconds=4)  # then the worker's thread is given back

# The delay lets a saga that is just hearing of the charge commit it first.
reader = task_trigger("payments.tasks.read_gateway_events", delay=1)


def report(gateway_name: str, reference: str, *, event_id: str = "") -> None:
    """Something happened to this payment: it was paid, declined, refunded or disputed.

    Call it from a webhook's view or a poll. Once it returns, the payment will be read again.
    An `event_id` that was seen before is ignored.
    """
    event = GatewayEvent(
        id=event_id or uuid4().hex,
        gateway=gateway_name,
        reference=reference,
        received_at=clock.now(),
        read_at=clock.now(),
    )
    with transaction.atomic(using="payments"):
        if bulk.insert([event], skip_existing=True):
            undecided = Payment.objects.filter(reference=reference, charged=False, void=False)
            announce_update(undecided.values_list("pk", flat=True))
            transaction.on_commit(reader.notify, using="payments")


@transaction.atomic(using="payments")
def announce_update(order_ids: Collection[UUID]) -> None:
    """Wakes the sagas that are waiting on these payments."""
    OutboxEvent.publish(OutboxEvent.about(order_id, "payment.updated") for order_id in order_ids)


def refresh(payment: Payment) -> bool:
    """Read a charge's refunds and disputes into its books. False if they must be read again."""
    provider, before = gateway.named(payment.gateway), disputes.standing(payment.disputes.all())
    reference = payment.charge_reference or payment.reference
    release_connections()
    refunds, disputed = provider.refunds(reference), gateway.disputes_of(provider, reference)
    with bookkeeping.opened([payment.pk]) as (book,):
        book.absorb(refunds)
        current = disputes.absorb(book, disputed, before=before)
        if book.events and book.payment.state == Payment.State.UNDONE:
            book.events.append(OutboxEvent.about(payment.pk, "payment.updated"))
    return current


def read_due() -> None:
    """Read the payments that events name. One that fails is tried again, ever less often."""
    deadline = clock.now() + READING_TIME
    while clock.now() < deadline and (events := _claim()):
        try:
            if _read(events[0].gateway, events[0].reference):
                GatewayEvent.objects.filter(pk__in=[e.pk for e in events]).update(read_at=None)
        except GatewayError as error:
            logger.warning("%s could not be read: %s", events[0].reference, describe(error))


def prune() -> None:
    GatewayEvent.objects.filter(read_at=None, received_at__lt=clock.now() - KEPT_FOR).delete()


@transaction.atomic(using="payments")
def _claim() -> Sequence[GatewayEvent]:
    """One payment's due events. One that comes during the read is not among them."""
    now = clock.now()
    due = GatewayEvent.objects.select_for_update(skip_locked=True).filter(read_at__lte=now)
    first = due.order_by("read_at").first()
    if first is None:
        return []
    events = list(due.filter(gateway=first.gateway, reference=first.reference))
    for event in events:
        event.read_at = now + by_age(now - event.received_at, SOONEST, LATEST)
    bulk.update(events, ["read_at"])
    return events


def _read(gateway_name: str, reference: str) -> bool:
    """False while its saga has yet to hear whether it was paid."""
    order_id = order_with_reference(reference) or _ask_whose(gateway_name, reference)
    payment = Payment.objects.filter(pk=order_id).first() if order_id else None
    if payment is None:
        return True  # money that is not in our books is the audit's to report
    if payment.charged and payment.is_called(reference):
        return refresh(payment)
    return payment.charged or payment.void


def _ask_whose(gateway_name: str, reference: str) -> UUID | None:
    release_connections()
    try:
        return gateway.named(gateway_name).read(reference).order_id
    except NoSuchPayment:
        return None
