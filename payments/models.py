from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from shop import money
from shop.barrier import Barrier
from shop.events.inbox import Inbox
from shop.events.outbox import Outbox
from shop.ids import new_id


class Payment(Barrier):
    class Status(models.TextChoices):
        PENDING = "pending"
        CHARGED = "charged"
        DECLINED = "declined"
        CANCELLED = "cancelled"
        REFUNDING = "refunding"
        REFUNDED = "refunded"

    changing = ("reference", "charged", "void", "owed", "refunded")

    gateway = models.CharField(max_length=20, blank=True)
    reference = models.CharField(max_length=255, blank=True)
    amount = money.MoneyField(default=0)
    currency = models.CharField(max_length=3, blank=True)
    # What the provider has told us. Each only ever turns true, so a late reply cannot undo it.
    charged = models.BooleanField(default=False)
    void = models.BooleanField(default=False, help_text="It can never be paid.")
    owed = money.MoneyField(default=0, help_text="All that must go back, or has.")
    refunded = money.MoneyField(default=0)

    class Meta:
        default_permissions = ("view",)
        indexes = [models.Index(fields=["reference"], name="payments_by_reference")]
        constraints = [
            models.CheckConstraint(condition=Q(owed__lte=F("amount")), name="owed_within_amount"),
            models.CheckConstraint(
                condition=Q(charged=True) | Q(owed=0), name="only_a_charge_is_owed_back"
            ),
        ]

    def __str__(self) -> str:
        return f"Payment of order {self.order_id}"

    @property
    def status(self) -> "Payment.Status":
        if self.charged:
            if self.refunded < self.owed:
                return self.Status.REFUNDING
            return self.Status.REFUNDED if self.refunded >= self.amount else self.Status.CHARGED
        if self.refusal_code == "payment_declined":
            return self.Status.DECLINED
        return self.Status.CANCELLED if self.void else self.Status.PENDING

    def event(self, type: str, amount: int | None = None, **data: object) -> "OutboxEvent":
        shown = money.to_major(self.amount if amount is None else amount, self.currency)
        return OutboxEvent.about(self.pk, type, amount=str(shown), currency=self.currency, **data)


class Refund(models.Model):
    """One attempt to pay money back. Changed only under its payment's lock."""

    class Kind(models.TextChoices):
        GATEWAY = "gateway", "Through the gateway"
        OUTSIDE = "outside", "Made at the gateway, by someone else"
        BY_HAND = "by_hand", "By hand"

    class Status(models.TextChoices):
        REQUESTED = "requested"  # may or may not have reached the gateway, or been paid by hand
        PENDING = "pending"
        SUCCEEDED = "succeeded"
        FAILED = "failed"

    OPEN = (Status.REQUESTED, Status.PENDING)

    id = models.UUIDField(primary_key=True, default=new_id, help_text="Its key at the gateway.")
    payment = models.ForeignKey(Payment, models.PROTECT, related_name="refunds")
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.GATEWAY)
    status = models.CharField(max_length=9, choices=Status, default=Status.REQUESTED)
    amount = money.MoneyField()
    reference = models.CharField(max_length=255, blank=True)
    detail = models.TextField(blank=True)
    actor = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # For the refunds of returns, which no saga follows: when to ask the gateway next.
    follow_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ("view",)
        indexes = [
            models.Index(
                fields=["follow_at"], condition=Q(follow_at__isnull=False), name="refunds_to_follow"
            )
        ]


class OutboxEvent(Outbox):
    pass


class InboxEvent(Inbox):
    pass
