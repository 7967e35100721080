"""Endpoints as subscribers, and what becomes of their deliveries when they go."""

from collections.abc import Sequence
from functools import partial
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import DEFAULT_DB_ALIAS, IntegrityError, transaction

from shop.db import bulk
from shop.delivery import dead_letters
from shop.errors import Invalid, KeyReused
from shop.events.event import Event, Subscriber, Undelivered
from shop.events.types import TYPES
from shop.models import Alert, Delivery, WebhookEndpoint
from shop.webhooks import posting

MINUTE, HOUR = 60, 3600
# The schedule that Standard Webhooks suggests: ten attempts over about three days.
RETRY_SECONDS = (5, 5 * MINUTE, 30 * MINUTE, *(hours * HOUR for hours in (2, 5, 10, 14, 20, 24)))


def subscribers() -> list[Subscriber]:
    """Read afresh each time, so that an endpoint gets every event from the moment it is made."""
    return [
        Subscriber(
            name=endpoint.subscriber_name,
            types=endpoint.types or TYPES,
            handle=partial(_send, endpoint),
            retry_seconds=RETRY_SECONDS,
            batch_size=200,
            lease_seconds=posting.LONGEST_BATCH_SECONDS + 10,
            discardable=True,
        )
        for endpoint in bulk.fetch(WebhookEndpoint, [True], by="enabled")
    ]


def add(
    url: str, *, description: str = "", types: Sequence[str] = (), actor: str, key: str
) -> tuple[WebhookEndpoint, bool]:
    """The endpoint, and whether it is new. The same actor and key always get the same one."""
    asked = {"url": url, "description": description, "types": list(types)}
    earlier = WebhookEndpoint.objects.filter(actor=actor, key=key).exclude(key="")
    if not earlier.exists():
        endpoint = WebhookEndpoint(actor=actor, key=key, **asked)
        try:
            endpoint.clean()
            endpoint.save(force_insert=True)
            return endpoint, True
        except ValidationError as error:
            raise Invalid(error.messages[0]) from None
        except IntegrityError:
            pass  # a retry that was sent meanwhile got there first
    if earlier.values(*asked).first() != asked:
        raise KeyReused
    return earlier.get(), False


@transaction.atomic(using=DEFAULT_DB_ALIAS)
def disable(endpoint: WebhookEndpoint, *, reason: str) -> bool:
    """Its dead letters stay, to be replayed once it is enabled again. False if it was disabled."""
    changed = WebhookEndpoint.objects.filter(pk=endpoint.pk, enabled=True).update(enabled=False)
    dead_letters.drop(endpoint.subscriber_name, [Delivery.Status.PENDING], reason=reason)
    return bool(changed)


@transaction.atomic(using=DEFAULT_DB_ALIAS)
def delete(endpoint: WebhookEndpoint, *, actor: str) -> None:
    name, unsent = endpoint.subscriber_name, [Delivery.Status.PENDING, Delivery.Status.DEAD]
    WebhookEndpoint.objects.filter(pk=endpoint.pk).delete()
    dead_letters.drop(name, unsent, reason=f"{actor} deleted the endpoint.")


def _send(endpoint: WebhookEndpoint, events: Sequence[Event]) -> dict[UUID, Undelivered]:
    failures = posting.post_all(endpoint, events)
    if posting.GONE in failures.values():
        with transaction.atomic(using=DEFAULT_DB_ALIAS):
            if disable(endpoint, reason=posting.GONE.error):
                Alert.about("webhook_disabled", [f"{endpoint} answered 410 Gone, and is disabled."])
    return failures
