import logging
from collections.abc import Sequence
from itertools import zip_longest
from uuid import UUID

from django.db import models

from shop.db import clock

logger = logging.getLogger("shop.alerts")


class Alert(models.Model):
    """Something that an operator should hear of."""

    kind = models.CharField(max_length=32)
    message = models.TextField()
    event_id = models.UUIDField(null=True, blank=True, unique=True, editable=False)
    raised_at = models.DateTimeField(default=clock.now)
    # Set before a digest is written, so that an alert which commits meanwhile waits for the next.
    gathered = models.BooleanField(default=False, editable=False)
    mailed_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.message

    @staticmethod
    def about(kind: str, messages: Sequence[str], *, event_ids: Sequence[UUID] = ()) -> None:
        """With the id of the event behind each message, a repeated event adds no second alert."""
        for message in messages:
            logger.error("%s: %s", kind, message)
        alerts = [
            Alert(kind=kind, message=message, event_id=event_id)
            for message, event_id in zip_longest(messages, event_ids)
        ]
        Alert.objects.bulk_create(alerts, ignore_conflicts=True)


class Digest(models.Model):
    """One row. Whoever moves `due_at` on has the turn to mail the alerts."""

    due_at = models.DateTimeField(default=clock.now)
    error = models.TextField(blank=True, help_text="Why the last one reached nobody.")

    class Meta:
        default_permissions = ()
