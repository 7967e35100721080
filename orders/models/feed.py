from django.db import models
from django.db.models import Q

from shop.events.outbox import Outbox


class OutboxEvent(Outbox):
    """Also an entry in the event feed, which prunes it."""

    pruned_once_relayed = False

    position = models.BigIntegerField(null=True, blank=True)

    class Meta(Outbox.Meta):
        indexes = [
            *Outbox.Meta.indexes,
            models.Index(
                fields=["occurred_at", "id"], condition=Q(position=None), name="feed_unnumbered"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["position"], condition=Q(position__isnull=False), name="feed_positions"
            )
        ]


class Feed(models.Model):
    """The feed's two ends. There is one row, and whoever gives out positions holds its lock."""

    last = models.BigIntegerField(default=0)
    pruned_to = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()
