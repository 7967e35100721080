"""What the database holds for a saga. It is the whole truth: messages are only hints."""

from django.db import models
from django.db.models import Q
from django.utils import timezone


class Status(models.TextChoices):
    PENDING = "pending"
    RESERVED = "reserved"
    PAID = "paid"
    CONFIRMED = "confirmed"
    COMPENSATING = "compensating"
    CANCELLED = "cancelled"


UNSETTLED = (Status.PENDING, Status.RESERVED, Status.PAID, Status.COMPENSATING)


class Saga(models.Model):
    number = models.BigAutoField(primary_key=True)
    id = models.UUIDField(unique=True, editable=False)
    status = models.CharField(max_length=12, choices=Status, default=Status.PENDING)
    reason_code = models.CharField("reason", max_length=32, blank=True)
    reason = models.TextField("reason in words", blank=True)
    action_url = models.TextField(blank=True)
    settled_at = models.DateTimeField(null=True, blank=True)
    traceparent = models.CharField(max_length=55, blank=True)

    # Fixed at the start, so that a deploy never shifts a saga in flight.
    steps = models.JSONField(default=list)
    step = models.CharField(max_length=32, blank=True, help_text="What runs next, if anything.")
    # The undos still to do, each with its failures in a row. While it has any, `step` is an undo.
    undos = models.JSONField(default=dict, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    failing_since = models.DateTimeField(null=True, blank=True)

    # The next attempt or, while there is a token, the end of the lease.
    due_at = models.DateTimeField(null=True, blank=True)
    token = models.UUIDField(null=True, blank=True)
    straggling = models.BooleanField(default=False)  # held for a slow call, not by a chain
    lost_leases = models.PositiveIntegerField(default=0)

    woken = models.BooleanField(default=False)
    cancel_requested = models.BooleanField(default=False)

    needs_attention = models.BooleanField(default=False)
    attention = models.TextField("why it needs attention", blank=True)
    flagged = models.BooleanField(default=False)  # only an operator can clear this attention

    class Meta:
        abstract = True
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="sagas_due"),
            models.Index(fields=["token"], condition=Q(token__isnull=False), name="sagas_claimed"),
            models.Index(
                fields=["number"], condition=Q(needs_attention=True), name="sagas_needing_attention"
            ),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(due_at__isnull=False)
                | Q(step="", status__in=[Status.CONFIRMED, Status.CANCELLED]),
                name="an_unsettled_saga_is_due",
            )
        ]

    @property
    def settled(self) -> bool:
        return self.status not in UNSETTLED

    @property
    def undoing(self) -> bool:
        return bool(self.undos)


FIXED = ("number", "id", "steps", "traceparent")
CHANGING = tuple(field.name for field in Saga._meta.fields if field.name not in FIXED)


class Journal(models.Model):
    """An attempt, a decision or a request. Committed with the change that it explains."""

    order_id = models.UUIDField(db_index=True)
    at = models.DateTimeField(default=timezone.now)
    step = models.CharField(max_length=32, blank=True)
    action = models.CharField(max_length=32)
    outcome = models.CharField(max_length=16)
    detail = models.TextField(blank=True)
    actor = models.TextField(blank=True)

    class Meta:
        abstract = True
        verbose_name_plural = "journal entries"
        default_permissions = ()
