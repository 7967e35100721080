"""Deletes what has been delivered. Barriers, tombstones and dead letters are never pruned."""

from datetime import timedelta
from typing import Any

from django.apps import apps
from django.db.models import QuerySet

from shop.db import clock
from shop.events.inbox import Inbox
from shop.events.outbox import outboxes
from shop.models import Alert, Delivery, Tally
from shop.values.ids import first_id_at

KEEP_DELIVERED = timedelta(days=3)
# A receipt must outlive every delivery of its event that could still be repeated.
KEEP_RECEIPTS = timedelta(days=90)
KEEP_DISCARDED = timedelta(days=30)  # with the record of who gave up on it, and why
KEEP_ALERTS = timedelta(days=30)
BATCH_SIZE = 5000


def prune() -> None:
    now = clock.now()
    old = first_id_at(now - KEEP_DELIVERED)
    for outbox in outboxes().values():
        if outbox.pruned_once_relayed:
            delete(outbox._default_manager.filter(relayed=True, id__lt=old))
    delete(Delivery.objects.filter(status=Delivery.Status.DELIVERED, event_id__lt=old))
    discarded = Delivery.objects.filter(status=Delivery.Status.DISCARDED, event_id__lt=old)
    delete(discarded.filter(due_at__lt=now - KEEP_DISCARDED))
    delete(Alert.objects.filter(mailed_at__lt=now - KEEP_ALERTS))
    delete(Tally.objects.filter(expires_at__lt=now))
    expired = now - KEEP_RECEIPTS
    for model in apps.get_models():
        if issubclass(model, Inbox):
            receipts = model._default_manager.filter(event_id__lt=first_id_at(expired))
            delete(receipts.filter(received_at__lt=expired))


def delete(rows: QuerySet[Any]) -> None:
    """In batches, so that no lock is held for long."""
    while rows.model._default_manager.filter(pk__in=rows.values("pk")[:BATCH_SIZE]).delete()[0]:
        pass
