"""An event as a receiver sees it."""

from datetime import UTC
from typing import Any

import orjson
from django.conf import settings
from standardwebhooks import Webhook

from shop.db import clock
from shop.events.event import Event

# Fields that are written for operators, and can name one.
WITHHELD = {"order.needs_attention": {"message"}}
ALWAYS_WITHHELD = {"actor"}


def cloud_event(event: Event) -> dict[str, Any]:
    withheld = ALWAYS_WITHHELD.union(WITHHELD.get(event.type, ()))
    return {
        "specversion": "1.0",
        "id": event.id,
        "source": settings.SHOP_BASE_URL,
        "type": event.type,
        "subject": event.order_id,
        "time": f"{event.occurred_at.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
        "datacontenttype": "application/json",
        **({"traceparent": event.traceparent} if event.traceparent else {}),
        "data": {name: value for name, value in event.data.items() if name not in withheld},
    }


def signed(event: Event, secret: str) -> tuple[dict[str, str], bytes]:
    """The headers and body of one attempt."""
    body, now = orjson.dumps(cloud_event(event)), clock.now()
    headers = {
        "Content-Type": "application/cloudevents+json",
        "User-Agent": "Shop-Webhooks",
        "webhook-id": str(event.id),
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(str(event.id), now, body),
    }
    return headers, body
