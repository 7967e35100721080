import logging
from collections.abc import Sequence

from django.db import models
from django.utils import timezone

logger = logging.getLogger("shop.alerts")


class Alert(models.Model):
    """Something that an operator should hear of."""

    kind = models.CharField(max_length=32)
    message = models.TextField()
    raised_at = models.DateTimeField(default=timezone.now)
    mailed_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        default_permissions = ("view",)

    @staticmethod
    def about(kind: str, messages: Sequence[str]) -> None:
        for message in messages:
            logger.error("%s: %s", kind, message)
        Alert.objects.bulk_create(Alert(kind=kind, message=message) for message in messages)
