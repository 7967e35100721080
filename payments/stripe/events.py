"""Stripe's events, from its webhooks or from its list. Each is only a prompt to go and read."""

import logging
from collections.abc import Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any, cast

from django.db import transaction

from payments import gateway, gateway_events
from payments.gateway import GatewayError
from payments.models import Account, GatewayEvent, Payment
from payments.stripe import account
from shop.db import bulk, clock
from shop.db.connections import release_connections
from shop.errors import describe

if TYPE_CHECKING:
    from payments.stripe.gateway import StripeGateway

logger = logging.getLogger(__name__)

# A saga that waits on one of these polls for it, so the event only saves time.
PROGRESS = {
    "checkout.session.async_payment_failed",
    "checkout.session.async_payment_succeeded",
    "checkout.session.completed",
    "checkout.session.expired",
    "payment_intent.canceled",
    "payment_intent.payment_failed",
    "payment_intent.processing",
    "payment_intent.succeeded",
}
# These can come weeks after an order settled, when nothing else is looking.
AFTERMATH = {
    "charge.dispute.closed",
    "charge.dispute.created",
    "charge.dispute.updated",
    "refund.created",
    "refund.failed",
    "refund.updated",
}

OVERLAP = timedelta(minutes=10)  # for Stripe's clock, and events that reach its list late


def take(event: Mapping[str, Any]) -> None:
    """Store what the event asks of us, unless it has been seen before."""
    subject = event["data"]["object"]
    if event["type"] in AFTERMATH and (intent_id := subject.get("payment_intent")):
        gateway_events.report("stripe", intent_id, event_id=event["id"])
    elif event["type"] in PROGRESS and (order_id := account.label(subject, account.ORDER)):
        undecided = Payment.objects.filter(pk=order_id, charged=False, void=False)
        if undecided.exists():
            seen = GatewayEvent(id=event["id"], gateway="stripe", reference=subject["id"])
            with transaction.atomic(using="payments"):
                if bulk.insert([seen], skip_existing=True):
                    gateway_events.announce_update([order_id])


def poll() -> None:
    """Take the events that no webhook brought. It costs one request, unless there are many."""
    now, provider, since = clock.now(), _stripe(), account.load().polled_at - OVERLAP
    release_connections()
    try:
        for event in provider.events(AFTERMATH, since=since):
            take(event)
    except GatewayError as error:
        logger.warning("Stripe's events could not be listed: %s", describe(error))
    else:
        Account.objects.filter(gateway="stripe").update(polled_at=now)


def _stripe() -> StripeGateway:
    return cast("StripeGateway", gateway.named("stripe"))
