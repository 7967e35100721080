from collections import Counter
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property

from saga.barrier import Barrier
from shipping.models.labels import MAX_TRACKING_LENGTH, STANDING, Label
from shop.db import clock
from shop.values import skus


class Shipment(Barrier):
    """All that an order has to send. Its lock covers its parcels and its labels too."""

    class Status(models.TextChoices):
        CREATED = "created"
        READY = "ready"  # its order is confirmed, so it may leave
        ON_HOLD = "on_hold", "On hold"  # what is left would be ready, but for its holds
        REFUSED = "refused"
        CANCELLED = "cancelled"
        PARTLY_DISPATCHED = "partly_dispatched", "Partly dispatched"
        DISPATCHED = "dispatched"  # nothing is left
        DELIVERED = "delivered"

    changing = ("status", "address", "readdressed_at", "withdrawn", "dispatched_at", "delivered_at")

    order_id = models.UUIDField(primary_key=True)
    status = models.CharField(max_length=20, choices=Status, default=Status.CREATED)
    order_number = models.BigIntegerField(null=True, blank=True)
    address = models.JSONField(default=dict)
    readdressed_at = models.DateTimeField(null=True, blank=True)
    items = models.JSONField(default=list)
    # Both are units by SKU: goods that need no parcel, and so count as leaving with the first,
    # and goods that were refunded before they left.
    unshipped = models.JSONField(default=dict, blank=True)
    withdrawn = models.JSONField(default=dict, blank=True)
    method = models.TextField(blank=True)
    dispatched_at = models.DateTimeField(null=True, blank=True)  # the first parcel
    delivered_at = models.DateTimeField(null=True, blank=True)  # the last

    class Meta:
        default_permissions = ("view",)
        permissions = [
            ("dispatch_shipment", "Can dispatch shipments and mark them delivered"),
            ("release_shipment", "Can release shipments that are on hold"),
        ]
        indexes = [
            models.Index(fields=["status", "order_id"], name="shipments_by_status"),
            models.Index(fields=["order_number"], name="shipments_by_number"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(dispatched_at=None) | models.Q(state="done"),
                name="a_dispatched_shipment_stands",
            )
        ]

    def __str__(self) -> str:
        return f"Shipment of order {self.order_number or self.order_id}"

    @cached_property
    def sent_parcels(self) -> list[Parcel]:
        return list(self.parcels.all()) if self.dispatched_at else []

    @cached_property
    def all_labels(self) -> list[Label]:
        return list(self.labels.all())

    @property
    def standing_labels(self) -> list[Label]:
        return [label for label in self.all_labels if label.status in STANDING]

    @property
    def ready_labels(self) -> list[Label]:
        return [label for label in self.all_labels if label.status == Label.Status.READY]

    @property
    def to_label(self) -> Counter[str]:
        """The units that need a parcel, and have no label."""
        labelled = skus.count(line for label in self.standing_labels for line in label.items)
        return self.to_pack - labelled

    @property
    def to_pack(self) -> Counter[str]:
        """The units that still need a parcel."""
        packed = skus.count(line for parcel in self.sent_parcels for line in parcel.items)
        return skus.count(self.items) - packed - Counter(self.withdrawn)

    @property
    def lines_to_pack(self) -> list[dict[str, Any]]:
        called_off = self.status in (self.Status.CANCELLED, self.Status.REFUSED)
        return [] if called_off else skus.pick(self.items, self.to_pack)

    @property
    def to_hand_over(self) -> Counter[str]:
        """The units that need none, and have not left."""
        waiting = Counter({} if self.dispatched_at else self.unshipped)
        return waiting - Counter(self.withdrawn)

    @property
    def unsent(self) -> Counter[str]:
        return self.to_pack + self.to_hand_over

    @property
    def sent(self) -> Counter[str]:
        ordered = skus.count(self.items) + Counter(self.unshipped)
        return ordered - self.unsent - Counter(self.withdrawn)


# What is left of it may be packed and sent.
LEAVING = (Shipment.Status.READY, Shipment.Status.PARTLY_DISPATCHED)


class Parcel(models.Model):
    """Part or all of a shipment, once it has left."""

    shipment = models.ForeignKey(Shipment, models.PROTECT, related_name="parcels", db_index=False)
    number = models.PositiveIntegerField()  # from 1, within its shipment
    items = models.JSONField()
    tracking_number = models.CharField(max_length=MAX_TRACKING_LENGTH)
    first_tracking_number = models.CharField(  # noqa: DJ001  (so SQLite adds it in place)
        max_length=MAX_TRACKING_LENGTH, null=True, blank=True, help_text="If it was corrected."
    )
    dispatched_at = models.DateTimeField()
    dispatched_by = models.TextField(blank=True)
    delivered_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ()
        ordering = ["number"]
        indexes = [models.Index(fields=["tracking_number"], name="parcels_by_tracking")]
        constraints = [models.UniqueConstraint(fields=["shipment", "number"], name="parcel_once")]

    def __str__(self) -> str:
        return f"Parcel {self.number}"

    @property
    def status(self) -> str:
        return Shipment.Status.DELIVERED if self.delivered_at else Shipment.Status.DISPATCHED


class Withdrawal(Barrier):
    """Units that a return took off a shipment before they left."""

    return_id = models.UUIDField(primary_key=True)
    order_id = models.UUIDField(null=True)  # a tombstone has none
    units = models.JSONField(default=dict)

    class Meta:
        default_permissions = ()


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
