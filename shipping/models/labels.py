from collections import Counter
from typing import Any

from django.db import models

from shipping.models.events import OutboxEvent
from shop.db import clock
from shop.values import skus
from shop.values.ids import new_id

MAX_TRACKING_LENGTH = 100


class Label(models.Model):
    """Postage for units that have not left, to the address that the shipment has now."""

    class Status(models.TextChoices):
        BUYING = "buying"
        READY = "ready"  # to be printed
        USED = "used"  # its parcel has left
        VOIDING = "voiding"  # it must not be used, whatever the carrier makes of that
        VOIDED = "voided"
        FAILED = "failed"  # it was never bought

    # What its saga's steps may change.
    changing = (
        *("status", "detail", "reference", "rate", "service", "price", "tracking_number", "url"),
        *("purchases_sent", "last_sent_at", "void_refused_at"),
    )

    id = models.UUIDField(primary_key=True, default=new_id)  # its saga's too
    shipment = models.ForeignKey("Shipment", models.PROTECT, related_name="labels")
    status = models.CharField(max_length=7, choices=Status, default=Status.BUYING)
    detail = models.TextField(blank=True, help_text="Why it failed, or was voided.")
    items = models.JSONField()
    actor = models.TextField()
    key = models.CharField(max_length=255, blank=True)  # the actor's idempotency key
    asked_for = models.JSONField(null=True, blank=True)  # units by SKU, or null for all
    created_at = models.DateTimeField(default=clock.now)
    revoked_at = models.DateTimeField(null=True, blank=True)

    carrier = models.CharField(max_length=20)
    reference = models.TextField(blank=True)  # stored once, before anything is bought
    rate = models.TextField(blank=True)
    service = models.TextField(blank=True)
    price = models.TextField(blank=True)  # in the carrier's currency, which it names
    # Each purchase is counted before it is sent, and stays counted unless the carrier refuses it.
    purchases_sent = models.PositiveIntegerField(default=0)
    last_sent_at = models.DateTimeField(null=True, blank=True)
    tracking_number = models.CharField(max_length=MAX_TRACKING_LENGTH, blank=True)
    url = models.TextField(blank=True)
    void_refused_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ()
        ordering = ["created_at", "id"]
        indexes = [
            models.Index(fields=["tracking_number"], name="labels_by_tracking"),
            models.Index(fields=["status"], name="labels_by_status"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["actor", "key"], condition=~models.Q(key=""), name="one_label_a_key"
            )
        ]

    def __str__(self) -> str:
        return f"Label {self.tracking_number}".strip()

    @property
    def units(self) -> Counter[str]:
        return skus.count(self.items)

    def event(self, what: str, **data: Any) -> OutboxEvent:
        about = {"label": str(self.id), "tracking_number": self.tracking_number}
        return OutboxEvent.about(self.shipment_id, f"shipment.label_{what}", **about, **data)


# Its units are spoken for.
STANDING = (Label.Status.BUYING, Label.Status.READY)
