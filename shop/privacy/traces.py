"""What a buyer leaves in the `default` database."""

from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import unquote_plus

import orjson
from django.contrib.admin.models import LogEntry
from django.contrib.admin.utils import unquote
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db.models import Q

from shop.db import bulk, clock
from shop.delivery.dead_letters import UNANSWERED
from shop.events.event import essential_subscribers
from shop.mail.sending import SERVER_FAILED
from shop.models import Alert, Delivery, Receipt
from shop.privacy.buyer import ERASED, Buyer, blank
from shop.privacy.scrubbing import scrub, scrub_events


def erase_deliveries(buyer: Buyer) -> None:
    def error(text: str) -> str:
        is_ours = text == UNANSWERED or text.startswith(SERVER_FAILED)  # and is looked for
        return str(buyer.redact(text)) if is_ours else blank(text)

    scrub_events(Delivery, buyer, error=error, notes=blank)


def being_delivered(buyer: Buyer) -> bool:
    """Whether a worker may hold an event about them as it was before it was scrubbed.

    One that has outlived its lease can still apply it to a context, until that has its receipt.
    """
    leased = Q(error=UNANSWERED, due_at__gt=clock.now())
    attempted = Q(subscriber__in=essential_subscribers(), attempts__gt=0)
    pending = Delivery.objects.filter(status=Delivery.Status.PENDING, order_id__in=buyer.order_ids)
    return pending.filter(leased | attempted).exists()


def erase_alerts(buyer: Buyer) -> None:
    scrub(Alert.objects.all(), message=buyer.redact_if_named)


def erase_admin_records(buyer: Buyer, subjects: Collection[str]) -> None:
    """`subjects` are the rows of theirs that staff may have sent a form about."""

    def location(url: str) -> str:
        return "" if buyer.named_in(unquote(unquote_plus(url))) else url

    def subject(text: str) -> str:
        model, colon, key = text.partition(":")
        return model + colon + buyer.alias(key) if text in subjects else text

    scrub(
        Receipt.objects.filter(subject__in=subjects),
        message=blank,
        subject=subject,
        location=lambda url: "",
    )
    scrub(Receipt.objects.all(), message=buyer.redact_if_named, location=location)
    scrub(
        LogEntry.objects.all(),
        object_repr=lambda text: ERASED if buyer.named_in(text) else text,
        change_message=buyer.redact_if_named,
    )


def sessions_of(buyer: Buyer) -> Iterator[tuple[str, dict[str, Any]]]:
    """By key. They are stored compressed, so each must be read to be known."""
    decode, order_ids = SessionStore().decode, set(buyer.orders)
    for key, stored in bulk.scan(Session.objects.all(), "pk", "session_data"):
        data = decode(stored)
        keys = (name for value in data.values() if isinstance(value, dict) for name in value)
        if buyer.addressed_in(orjson.dumps(data).decode()) or not order_ids.isdisjoint(keys):
            yield key, data


def erase_sessions(buyer: Buyer) -> None:
    """Deleted, so that a request in flight cannot save one back. Staff keep their login."""
    for key, data in sessions_of(buyer):
        session = Session.objects.filter(pk=key)
        if SESSION_KEY in data:
            login = {name: value for name, value in data.items() if name.startswith("_auth_")}
            session.update(session_data=SessionStore().encode(login))
        else:
            session.delete()
