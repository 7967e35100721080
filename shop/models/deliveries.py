from typing import Self

from django.db import models

from shop.db import clock, instances
from shop.directory import order_name
from shop.events.event import Event
from shop.events.outbox import EventFields, Outbox


class Delivery(EventFields):
    """One event on its way to one subscriber."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        DEAD = "dead", "Dead letter"
        DISCARDED = "discarded"

    event_id = models.UUIDField()
    subscriber = models.CharField(max_length=64)
    status = models.CharField(max_length=9, choices=Status, default=Status.PENDING)
    attempts = models.PositiveIntegerField(default=0)
    # The next attempt, or the end of the lease during one, or else when the status was reached.
    due_at = models.DateTimeField(default=clock.now)
    error = models.TextField(blank=True)
    notes = models.TextField(blank=True, help_text="What operators did about it.")

    class Meta:
        verbose_name_plural = "deliveries"
        default_permissions = ("view",)
        permissions = [
            ("replay_delivery", "Can replay dead letters"),
            ("discard_delivery", "Can discard dead letters"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["event_id", "subscriber"], name="delivered_once")
        ]
        indexes = [
            models.Index(
                fields=["subscriber", "due_at"],
                condition=models.Q(status="pending"),
                name="deliveries_due",
            ),
            models.Index(fields=["id"], condition=models.Q(status="dead"), name="dead_letters"),
        ]

    def __str__(self) -> str:
        return f"{self.type} of {order_name(self)}"

    @classmethod
    def of(cls, event: Outbox, *, to: str) -> Self:
        return instances.new(
            cls,
            event_id=event.id,
            subscriber=to,
            type=event.type,
            order_id=event.order_id,
            data=event.data,
            occurred_at=event.occurred_at,
            traceparent=event.traceparent,
        )

    @property
    def event(self) -> Event:
        return Event(
            self.event_id, self.type, self.order_id, self.data, self.occurred_at, self.traceparent
        )
