"""Stripe's events, from its webhooks or from its list. Each is only a prompt to go and read."""

import logging
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, cast

from django.db import transaction
from django.utils import timezone

from payments import gateway, gateway_events
from payments.gateway import GatewayError
from payments.models import Account, Notice, Payment
from payments.reading import order_with_reference
from payments.stripe import account
from shop.db import bulk
from shop.db.connections import release_connections
from shop.errors import describe

if TYPE_CHECKING:
    from payments.stripe.gateway import StripeGateway

logger = logging.getLogger(__name__)

# A saga that waits on one of these polls for it, so the event only saves time.
PROGRESS = {
    "checkout.session.completed",
    "checkout.session.expired",
    "payment_intent.canceled",
    "payment_intent.payment_failed",
    "payment_intent.succeeded",
}
# These can come weeks after an order settled, when nothing else is looking.
AFTERMATH = {"charge.dispute.created", "refund.created", "refund.failed", "refund.updated"}

OVERLAP = timedelta(minutes=10)  # for Stripe's clock, and events that reach its list late
KEPT_FOR = timedelta(days=30)  # as long as Stripe can send an event again
SOONEST, LATEST = timedelta(seconds=15), timedelta(hours=1)
READING_SECONDS = 4  # then the worker's thread is given back, until beat's next tick


def take(event: Mapping[str, Any]) -> None:
    """Store what the event asks of us, unless it has been seen before."""
    subject = event["data"]["object"]
    if event["type"] in AFTERMATH and (intent_id := subject.get("payment_intent")):
        notice = Notice(id=event["id"], reference=intent_id, read_at=timezone.now())
        bulk.insert([notice], skip_existing=True)
    elif event["type"] in PROGRESS and (order_id := account.label(subject, account.ORDER)):
        undecided = Payment.objects.filter(pk=order_id, charged=False, void=False)
        if undecided.exists():
            with transaction.atomic(using="payments"):
                if bulk.insert(
                    [Notice(id=event["id"], reference=subject["id"])], skip_existing=True
                ):
                    gateway_events.announce_update([order_id])


def poll() -> None:
    """Take the events that no webhook brought. It costs one request, unless there are many."""
    now, provider, since = timezone.now(), _stripe(), account.load().polled_at - OVERLAP
    Notice.objects.filter(read_at=None, received_at__lt=now - KEPT_FOR).delete()
    release_connections()
    try:
        for event in provider.events(AFTERMATH, since=since):
            take(event)
    except GatewayError as error:
        logger.warning("Stripe's events could not be listed: %s", describe(error))
    else:
        Account.objects.filter(gateway="stripe").update(polled_at=now)


def read_due() -> None:
    """Read the payments that notices name. One that fails is tried again, ever less often."""
    deadline = time.monotonic() + READING_SECONDS
    while time.monotonic() < deadline and (notices := _claim()):
        try:
            if _read(notices[0].reference):
                Notice.objects.filter(pk__in=[each.pk for each in notices]).update(read_at=None)
        except GatewayError as error:
            logger.warning("%s could not be read: %s", notices[0].reference, describe(error))


@transaction.atomic(using="payments")
def _claim() -> Sequence[Notice]:
    """One payment's due notices. One that comes during the read is not among them."""
    now = timezone.now()
    due = Notice.objects.select_for_update(skip_locked=True).filter(read_at__lte=now)
    first = due.order_by("read_at").first()
    if first is None:
        return []
    notices = list(due.filter(reference=first.reference))
    for notice in notices:
        notice.read_at = now + min(max((now - notice.received_at) / 2, SOONEST), LATEST)
    bulk.update(notices, ["read_at"])
    return notices


def _read(intent_id: str) -> bool:
    provider = _stripe()
    order_id = order_with_reference(intent_id)
    release_connections()
    if not (order_id := order_id or provider.order_of(intent_id)):
        return True
    return gateway_events.record_aftermath(
        order_id, intent_id, provider.refunds(intent_id), provider.disputes(intent_id)
    )


def _stripe() -> "StripeGateway":
    return cast("StripeGateway", gateway.named("stripe"))
