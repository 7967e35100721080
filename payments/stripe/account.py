"""What this shop keeps about its Stripe account, and the labels that it puts on things there."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from payments.models import Account
from shop.db import clock
from shop.db.connections import release_connections
from shop.models import Alert

# Metadata keys. Payments that are already at Stripe carry them, so they must not change.
SHOP, ORDER, REFUND = "shop_id", "order_id", "refund_id"
ALERT_EVERY = timedelta(days=1)


def load() -> Account:
    return Account.objects.get_or_create(gateway="stripe")[0]


def label(thing: Mapping[str, Any], key: str) -> UUID | None:
    """An id from an object's metadata, where anyone with the account may have written anything."""
    try:
        return UUID((thing.get("metadata") or {}).get(key, ""))
    except ValueError:
        return None


def alert(message: str) -> None:
    """Tell an operator of a fault in the set-up, once, however many calls and workers meet it."""
    now = clock.now()
    quiet = Q(alerted_at=None) | Q(alerted_at__lte=now - ALERT_EVERY)
    try:
        with transaction.atomic(using="payments"):
            if Account.objects.filter(quiet, gateway="stripe").update(alerted_at=now):
                Alert.about("stripe", [message])
    finally:
        release_connections()
