from collections import Counter
from collections.abc import Mapping

from django.db import models

from saga.barrier import Barrier
from shop.db import clock
from shop.events.inbox import Inbox
from shop.events.outbox import Outbox
from shop.values.skus import MAX_SKU_LENGTH, validate_sku

MAX_STOCK = 1_000_000_000


class Stock(models.Model):
    """Changed only by `ledger` and `stocktake`. The database refuses a level below zero."""

    sku = models.CharField(
        "SKU", max_length=MAX_SKU_LENGTH, primary_key=True, validators=[validate_sku]
    )
    available = models.PositiveBigIntegerField(default=0)
    reserved = models.PositiveBigIntegerField(default=0)
    tracked = models.BooleanField(
        default=True,
        db_default=True,  # `stocktake` inserts in SQL
        help_text="Goods that are not tracked never run out, and orders leave their count alone.",
    )

    class Meta:
        verbose_name_plural = "stock"
        default_permissions = ("view",)
        permissions = [("adjust_stock", "Can adjust stock")]

    def __str__(self) -> str:
        return self.sku

    @property
    def on_hand(self) -> int:
        return self.available + self.reserved


class Movement(models.Model):
    """One change to one SKU's levels. Never edited: the levels are the sums of these."""

    class Kind(models.TextChoices):
        ADJUSTED = "adjusted"
        RESERVED = "reserved"
        RELEASED = "released"
        DISPATCHED = "dispatched"
        RETURNED = "returned"

    sku = models.CharField("SKU", max_length=MAX_SKU_LENGTH)
    kind = models.CharField(max_length=10, choices=Kind)
    available = models.BigIntegerField("change in available", default=0)
    reserved = models.BigIntegerField("change in reserved", default=0)
    order_id = models.UUIDField(null=True, blank=True)
    reason = models.TextField(blank=True)
    actor = models.TextField(blank=True)
    key = models.TextField(blank=True, help_text="The actor's idempotency key.")
    at = models.DateTimeField(default=clock.now)

    class Meta:
        default_permissions = ("view",)
        indexes = [models.Index(fields=["sku"], name="movements_by_sku")]
        constraints = [
            models.UniqueConstraint(
                fields=["actor", "key"], condition=~models.Q(key=""), name="adjusted_once"
            )
        ]


class Reservation(Barrier):
    changing = ("dispatched", "counted", "remaining")

    order_id = models.UUIDField(primary_key=True)
    lines = models.JSONField(default=dict, help_text="Units by SKU.")
    counted = models.JSONField(
        null=True, blank=True, help_text="The lines that were tracked at the time, if not all were."
    )
    dispatched = models.BooleanField(default=False, help_text="Some units have left the building.")
    remaining = models.JSONField(
        null=True, blank=True, help_text="The counted units still held, once any were given up."
    )

    class Meta:
        default_permissions = ("view",)

    @property
    def held(self) -> dict[str, int]:
        """What it took from stock, and so the most that goes back, whatever is tracked by then."""
        return dict(self.lines if self.counted is None else self.counted)

    @property
    def reserved(self) -> dict[str, int]:
        """What it holds still. Before 0.2.0 everything left at once, and `remaining` is null."""
        if self.remaining is not None:
            return dict(self.remaining)
        return {} if self.dispatched else self.held

    def give_up(self, units: Mapping[str, int]) -> dict[str, int]:
        """Hold these no longer. Returns those that were counted, for the caller to move."""
        held, reserved = self.held, Counter(self.reserved)
        counted = Counter({sku: n for sku, n in units.items() if sku in held})
        if short := counted - reserved:
            raise LookupError(f"Order {self.order_id} holds too few of {min(short)}.")
        self.remaining = dict(reserved - counted)
        return dict(counted)


class Restocking(Barrier):
    """What one return has done to stock."""

    changing = ("units",)

    return_id = models.UUIDField(primary_key=True)
    order_id = models.UUIDField()
    items = models.JSONField()
    units = models.PositiveBigIntegerField(default=0, help_text="How many went back on sale.")

    class Meta:
        default_permissions = ()


class OutboxEvent(Outbox):
    pass


class InboxEvent(Inbox):
    pass
