from collections import Counter
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Q

from orders.models.orders import Order
from saga.models import Phase, Saga
from shop.db import clock
from shop.values import skus
from shop.values.money import MoneyField


class Return(Saga):
    """Money or goods going back after confirmation. Made and decided under its order's lock."""

    class Status(models.TextChoices):
        REQUESTED = "requested"
        PROCESSING = "processing"
        COMPLETED = "completed"
        REJECTED = "rejected"

    PRICED = (Status.PROCESSING, Status.COMPLETED)  # a request holds units, but no money yet

    derived = ("status",)

    order = models.ForeignKey(Order, models.PROTECT, related_name="returns", to_field="id")
    status = models.CharField(max_length=10, choices=Status, default=Status.PROCESSING)
    by_buyer = models.BooleanField(default=False)
    actor = models.TextField(blank=True, help_text="Who made it, or decided the buyer's request.")
    key = models.TextField(blank=True, help_text="Its maker's name and idempotency key.")
    fingerprint = models.CharField(max_length=64, blank=True)
    note = models.TextField(blank=True, help_text="Why, in its maker's words.")
    rejection = models.TextField(blank=True, help_text="Why not, as its maker was told.")
    created_at = models.DateTimeField(default=clock.now)
    accepted_at = models.DateTimeField(null=True, blank=True, help_text="Its point of no return.")

    items = models.JSONField(default=list)  # each: sku, quantity, restock and unsent
    shipping = models.BooleanField(default=False)
    currency = models.CharField(max_length=3)
    amount = MoneyField(default=0)
    worth = MoneyField(default=0, help_text="What was paid for its items and shipping.")
    points = models.PositiveBigIntegerField(default=0, help_text="Spent, and to be given back.")
    shares = models.JSONField(default=list)  # of the amount: see orders.amounts.Share

    class Meta:
        default_permissions = ()
        indexes = [
            *Saga.Meta.indexes,
            models.Index(fields=["status", "number"], name="returns_by_status"),
        ]
        constraints = [
            *Saga.Meta.constraints,
            models.UniqueConstraint(fields=["key"], condition=~Q(key=""), name="one_return_a_key"),
        ]

    def derive(self) -> None:
        if self.called_off:
            self.status = self.Status.REJECTED
        elif self.phase == Phase.DONE:
            self.status = self.Status.COMPLETED

    @property
    def subject(self) -> UUID:
        return self.order_id

    @property
    def lines(self) -> list[dict[str, Any]]:
        """Its items, with the names and options that the order gave them."""
        bought = {line["sku"]: line for line in self.order.items}
        return [bought[item["sku"]] | item for item in self.items]

    def units(self, **flags: bool) -> Counter[str]:
        """By SKU, of the items that have these flags."""
        return skus.count(item for item in self.items if flags.items() <= item.items())
