from datetime import timedelta
from uuid import uuid4

from django.db import models
from django.db.models import F, Q

from payments.balance import Balance
from saga.barrier import Barrier
from shop.db import clock
from shop.directory import order_name
from shop.events.inbox import Inbox
from shop.events.outbox import Outbox
from shop.values import money
from shop.values.ids import new_id

# A refund, or a cancellation that the gateway has yet to make, goes to an operator after this long.
LONGEST_WAIT = timedelta(days=2)


class Payment(Barrier):
    class Status(models.TextChoices):
        PENDING = "pending"
        CHARGED = "charged"
        DECLINED = "declined"
        CANCELLED = "cancelled"
        REFUNDING = "refunding"
        REFUNDED = "refunded"
        CHARGED_BACK = "charged_back", "Charged back"

    SUMS = Balance.__match_args__[1:]
    changing = (
        *("reference", "charge_reference", "charged", "charged_at", "void", "processing_since"),
        *SUMS,
    )

    order_id = models.UUIDField(primary_key=True)
    gateway = models.CharField(max_length=20, blank=True)
    reference = models.CharField(max_length=255, blank=True)
    charge_reference = models.CharField(  # noqa: DJ001  (NULL keeps it out of its index)
        max_length=255, null=True, blank=True, help_text="The gateway's other name for it."
    )
    amount = money.MoneyField(default=0)
    currency = models.CharField(max_length=3, blank=True)
    # What the provider has told us. Each only ever turns true, so a late reply cannot undo it.
    charged = models.BooleanField(default=False)
    void = models.BooleanField(default=False, help_text="It can never be paid.")
    charged_at = models.DateTimeField(null=True, blank=True)
    processing_since = models.DateTimeField(null=True, blank=True)
    # `Balance` says what each is. They are kept here so that one row gives it whole.
    promised = money.MoneyField(default=0)
    refunded = money.MoneyField(default=0)
    under_way = money.MoneyField(default=0)
    withdrawn = money.MoneyField("charged back", default=0)
    set_apart = money.MoneyField(default=0)

    class Meta:
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["reference"], name="payments_by_reference"),
            models.Index(
                fields=["charged_at", "order_id"],
                condition=Q(charged_at__isnull=False),
                name="payments_by_day",
            ),
            models.Index(
                fields=["charge_reference"],
                condition=Q(charge_reference__isnull=False),
                name="payments_by_charge",
            ),
            models.Index(
                fields=["order_id"], condition=Q(refunded__lt=F("promised")), name="payments_owing"
            ),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(promised__lte=F("amount")), name="owed_within_amount"
            ),
            models.CheckConstraint(
                condition=Q(charged=True) | Q(promised=0), name="only_a_charge_is_owed_back"
            ),
        ]

    def __str__(self) -> str:
        return f"Payment of {order_name(self)}"

    @property
    def balance(self) -> Balance:
        return Balance(self.amount * self.charged, *(getattr(self, name) for name in self.SUMS))

    @property
    def status(self) -> Payment.Status:
        if self.charged:
            if self.balance.owed:
                return self.Status.REFUNDING
            if self.withdrawn:
                return self.Status.CHARGED_BACK
            return self.Status.REFUNDED if self.refunded >= self.amount else self.Status.CHARGED
        if self.refusal_code == "payment_declined":
            return self.Status.DECLINED
        return self.Status.CANCELLED if self.void else self.Status.PENDING

    @property
    def is_processing(self) -> bool:
        return bool(self.processing_since) and not (self.charged or self.void)

    def is_called(self, reference: str) -> bool:
        return bool(reference) and reference in (self.reference, self.charge_reference)

    def event(self, type: str, amount: int | None = None, **data: object) -> OutboxEvent:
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
    bounced = models.BooleanField(default=False, help_text="It failed after being pending.")
    created_at = models.DateTimeField(default=clock.now)
    # For a refund that no undo sends, such as a return's: when to ask the gateway next.
    follow_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ("view",)
        indexes = [
            models.Index(
                fields=["follow_at"], condition=Q(follow_at__isnull=False), name="refunds_to_follow"
            )
        ]

    @property
    def followed(self) -> bool:
        return self.follow_at is not None

    @property
    def overdue(self) -> bool:
        return self.followed and self.created_at + LONGEST_WAIT <= clock.now()


class Debt(Barrier):
    """What one return has added to a payment's promises."""

    return_id = models.UUIDField(primary_key=True)
    amount = money.MoneyField()

    class Meta:
        default_permissions = ()


class Dispute(models.Model):
    """The buyer's bank has questioned a payment. Changed only under that payment's lock."""

    class Status(models.TextChoices):
        UNREAD = "unread"  # known to exist, and taken to be open until the gateway says more
        INQUIRY = "inquiry"
        OPEN = "open"
        WON = "won"
        LOST = "lost"
        CLOSED = "closed"

    UNDECIDED = (Status.UNREAD, Status.INQUIRY, Status.OPEN)
    WITHDRAWING = (Status.UNREAD, Status.OPEN, Status.LOST)

    reference = models.CharField(max_length=255, primary_key=True)
    payment = models.ForeignKey(Payment, models.PROTECT, related_name="disputes")
    status = models.CharField(max_length=7, choices=Status, default=Status.UNREAD)
    amount = money.MoneyField()
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        default_permissions = ()

    @property
    def withdrawn(self) -> int:
        return int(self.amount) if self.status in self.WITHDRAWING else 0


class Movement(models.Model):
    """Money that moved after the charge, dated when it was booked. Never changed or deleted."""

    class Kind(models.TextChoices):
        REFUND = "refund"
        CHARGEBACK = "chargeback"

    payment = models.ForeignKey(Payment, models.PROTECT, related_name="movements")
    kind = models.CharField(max_length=10, choices=Kind)
    amount = models.BigIntegerField(help_text="Negative to the buyer, positive if it came back.")
    reference = models.CharField(max_length=255, blank=True)
    at = models.DateTimeField(default=clock.now, db_index=True)

    class Meta:
        default_permissions = ()


class Account(models.Model):
    """This shop's standing with a gateway, whose account it may share with others."""

    gateway = models.CharField(max_length=20, primary_key=True)
    # Labels our payments there. It lives with them, so no change of address or key can lose it.
    marker = models.UUIDField(default=uuid4)
    polled_at = models.DateTimeField(default=clock.now)
    alerted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ()


class GatewayEvent(models.Model):
    """A gateway's word that something happened to a payment. Kept so that a repeat is ignored."""

    id = models.CharField(max_length=255, primary_key=True, help_text="The gateway's event id.")
    gateway = models.CharField(max_length=20)
    reference = models.CharField(max_length=255)
    received_at = models.DateTimeField(default=clock.now, db_index=True)
    read_at = models.DateTimeField(null=True, blank=True, help_text="When to read that payment.")

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["read_at"],
                condition=Q(read_at__isnull=False),
                name="gateway_events_to_read",
            )
        ]


class OutboxEvent(Outbox):
    pass


class InboxEvent(Inbox):
    pass
