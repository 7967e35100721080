from django.db import models
from django.utils import timezone

from saga.barrier import Barrier
from shop.db import clock
from shop.events.inbox import Inbox
from shop.events.outbox import Outbox


class Shipment(Barrier):
    class Status(models.TextChoices):
        CREATED = "created"
        READY = "ready"  # its order is confirmed, so it may leave
        ON_HOLD = "on_hold", "On hold"  # it would be ready, but for its holds
        REFUSED = "refused"
        CANCELLED = "cancelled"
        DISPATCHED = "dispatched"
        DELIVERED = "delivered"

    changing = ("status", "tracking_number", "dispatched_at", "dispatched_by", "delivered_at")

    order_id = models.UUIDField(primary_key=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.CREATED)
    order_number = models.BigIntegerField(null=True, blank=True)
    address = models.JSONField(default=dict)
    items = models.JSONField(default=list)
    method = models.TextField(blank=True)
    tracking_number = models.CharField(max_length=100, blank=True)
    dispatched_at = models.DateTimeField(null=True, blank=True)
    dispatched_by = models.TextField(blank=True)
    delivered_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ("view",)
        permissions = [
            ("dispatch_shipment", "Can dispatch shipments and mark them delivered"),
            ("release_shipment", "Can release shipments that are on hold"),
        ]
        indexes = [
            models.Index(fields=["status", "order_id"], name="shipments_by_status"),
            models.Index(fields=["order_number"], name="shipments_by_number"),
            models.Index(
                fields=["tracking_number"],
                condition=~models.Q(tracking_number=""),
                name="shipments_by_tracking",
            ),
        ]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(dispatched_at=None) | models.Q(state="done"),
                name="a_dispatched_shipment_stands",
            )
        ]

    def __str__(self) -> str:
        return f"Shipment of order {self.order_number or self.order_id}"


class Hold(models.Model):
    """One reason to keep a parcel here. It can be older than the shipment, and outlives release."""

    order_id = models.UUIDField()
    cause = models.CharField(max_length=300)  # the same cause never holds a parcel twice
    reason = models.TextField()
    actor = models.TextField(blank=True)
    created_at = models.DateTimeField(default=clock.now)
    released_at = models.DateTimeField(null=True, blank=True)
    released_by = models.TextField(blank=True)
    release_reason = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["order_id", "cause"], name="held_once")]

    def __str__(self) -> str:
        when = f"{timezone.localtime(self.created_at):%Y-%m-%d %H:%M}"
        held = f"{', '.join(filter(None, [when, self.actor]))}: {self.reason}"
        released = f" Released by {self.released_by}: {self.release_reason}"
        return held + released if self.released_at else held


class OutboxEvent(Outbox):
    pass


class InboxEvent(Inbox):
    pass
