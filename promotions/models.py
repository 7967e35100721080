from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import F, Q

from saga.barrier import Barrier
from shop.db import clock
from shop.events.inbox import Inbox
from shop.values.money import MoneyField

DISCOUNTS = ("percent_off", "amount_off")


def canonical(code: str) -> str:
    return code.strip().upper()


class Coupon(models.Model):
    code = models.CharField(
        max_length=64,
        unique=True,
        validators=[RegexValidator(r"\A[^/\x00-\x1f]+\Z", "A code cannot hold a slash.")],
        help_text="Case and surrounding spaces are ignored.",
    )
    percent_off = models.DecimalField(
        max_digits=5,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(100)],
    )
    amount_off = MoneyField(null=True, blank=True)
    free_shipping = models.BooleanField(default=False, help_text="Alone, or with a discount.")
    minimum_order = MoneyField(default=0, help_text="Before discounts, shipping and added tax.")
    valid_from = models.DateTimeField(null=True, blank=True)
    valid_until = models.DateTimeField(null=True, blank=True)
    max_uses = models.PositiveIntegerField(null=True, blank=True, help_text="Blank for no limit.")
    max_uses_per_customer = models.PositiveIntegerField(
        null=True, blank=True, help_text="A customer is known by their id and by their e-mail."
    )
    active = models.BooleanField(default=True)
    # Changed only under the row's lock, by redeem and restore.
    uses = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        default_permissions = ("add", "change", "view")
        constraints = [
            models.CheckConstraint(
                condition=Q(percent_off=None, amount_off__isnull=False)
                | Q(percent_off__isnull=False, amount_off=None)
                | Q(percent_off=None, amount_off=None, free_shipping=True),
                name="a_coupon_gives_something",
                violation_error_message=(
                    "Give either a percentage or an amount off, or only free shipping."
                ),
            ),
            models.CheckConstraint(
                condition=Q(max_uses=None) | Q(uses__lte=F("max_uses")),
                name="a_coupon_is_not_overused",
                violation_error_message="The limit cannot be below the uses so far.",
            ),
        ]

    def __str__(self) -> str:
        return self.code

    def clean(self) -> None:
        self.code = canonical(self.code)


class Redemption(Barrier):
    order_id = models.UUIDField(primary_key=True)
    code = models.CharField(max_length=64, blank=True)
    customer = models.CharField(max_length=255, blank=True)
    email = models.CharField(max_length=254, blank=True)

    class Meta:
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["code", "customer"], name="redemptions_by_customer"),
            models.Index(fields=["code", "email"], name="redemptions_by_email"),
        ]


class Account(models.Model):
    """A customer's loyalty points. The database refuses a balance below zero."""

    customer = models.CharField(max_length=255, primary_key=True)
    balance = models.PositiveBigIntegerField(default=0)

    class Meta:
        verbose_name = "loyalty account"
        default_permissions = ("view",)
        permissions = [("adjust_account", "Can adjust loyalty points")]

    def __str__(self) -> str:
        return self.customer


class PointsEntry(models.Model):
    """One change to a balance. Never edited: a balance is the sum of these."""

    class Kind(models.TextChoices):
        EARNED = "earned"
        SPENT = "spent"
        RETURNED = "returned"
        REVOKED = "revoked"
        RESTORED = "restored"  # had been revoked, for money that has since come back
        ADJUSTED = "adjusted"

    customer = models.CharField(max_length=255, db_index=True)
    kind = models.CharField(max_length=8, choices=Kind)
    points = models.BigIntegerField()
    order_id = models.UUIDField(null=True, blank=True)
    return_id = models.UUIDField(null=True, blank=True)
    reason = models.TextField(blank=True)
    actor = models.TextField(blank=True)
    key = models.TextField(blank=True, help_text="The actor's idempotency key.")
    at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name_plural = "points entries"
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(
                fields=["order_id", "kind"],
                # With IN, SQLite would not use this index to find an order's earnings.
                condition=Q(return_id=None)
                & (Q(kind="earned") | Q(kind="spent") | Q(kind="returned")),
                name="points_move_once_an_order",
            ),
            models.UniqueConstraint(
                fields=["actor", "key"], condition=~Q(key=""), name="points_adjusted_once"
            ),
        ]


class Spending(Barrier):
    order_id = models.UUIDField(primary_key=True)
    customer = models.CharField(max_length=255, blank=True)
    points = models.PositiveBigIntegerField(default=0)

    class Meta:
        default_permissions = ()


class Settlement(Barrier):
    """What one return means for its order's points. Changed only under the account's lock."""

    changing = ("revoked", "after_earning")

    return_id = models.UUIDField(primary_key=True)
    order_id = models.UUIDField(db_index=True)
    refund = MoneyField()
    returned = models.PositiveBigIntegerField(help_text="Of the points that the order spent.")
    revoked = models.PositiveBigIntegerField(default=0, help_text="Of those that it earned.")
    after_earning = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()


class Reversal(models.Model):
    """What an order's chargebacks and outside refunds mean for its points.

    Changed only under the account's lock.
    """

    order_id = models.UUIDField(primary_key=True)
    total = MoneyField()
    unreturned = MoneyField(help_text="The total less returns.")
    amount = MoneyField(help_text="How much of that has gone back.")
    due = models.PositiveBigIntegerField(default=0, help_text="The points that the amount earned.")
    revoked = models.PositiveBigIntegerField(default=0, help_text="Of those.")

    class Meta:
        default_permissions = ()


class InboxEvent(Inbox):
    pass
