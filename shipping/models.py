from django.db import models

from saga.barrier import Barrier
from shop.events.inbox import Inbox
from shop.events.outbox import Outbox


class Shipment(Barrier):
    class Status(models.TextChoices):
        CREATED = "created"
        READY = "ready"  # its order is confirmed, so it may leave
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
        permissions = [("dispatch_shipment", "Can dispatch shipments and mark them delivered")]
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


class OutboxEvent(Outbox):
    pass


class InboxEvent(Inbox):
    pass
