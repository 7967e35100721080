"""What the database holds for a saga. It is the whole truth: messages are only hints.

An app with flows subclasses `Saga` for each of them, and `Journal` and `Attention` once.
"""

from functools import cache
from typing import Any, ClassVar, cast
from uuid import UUID

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.db.models import Q

from saga.outcomes import MAX_NAME_LENGTH
from shop.db import clock
from shop.values.ids import new_id


class Phase(models.TextChoices):
    RUNNING = "running"
    COMPENSATING = "compensating"
    DONE = "done"
    UNDONE = "undone"


class Saga(models.Model):
    """Only the engine changes these fields."""

    # A flow's own fields that `derive` keeps in step with them.
    derived: ClassVar[tuple[str, ...]] = ()
    stamped: ClassVar[str] = ""  # one of those, for the time of its last change that shows

    number = models.BigAutoField(primary_key=True)
    id = models.UUIDField(unique=True, editable=False, default=new_id)
    traceparent = models.CharField(max_length=55, blank=True)
    # Fixed at the start, so that a deploy never shifts a saga in flight.
    steps = models.JSONField(default=list)
    without_undo = models.JSONField(default=list, blank=True)

    phase = models.CharField(max_length=12, choices=Phase, default=Phase.RUNNING)
    settled_at = models.DateTimeField(null=True, blank=True)
    # Why it compensates, and from which step.
    reason_code = models.CharField("reason", max_length=MAX_NAME_LENGTH, blank=True)
    reason = models.TextField("reason in words", blank=True)
    stopped_at = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)

    step = models.CharField(
        max_length=MAX_NAME_LENGTH, blank=True, help_text="What runs next, if anything."
    )
    # The undos still to do, each with its failures in a row. While it has any, `step` is an undo.
    undos = models.JSONField(default=dict, blank=True)
    data = models.JSONField(default=dict, blank=True)  # what each step's `Done` carried
    attempts = models.PositiveIntegerField(default=0)
    failing_since = models.DateTimeField(null=True, blank=True)
    awaiting = models.CharField(max_length=8, blank=True)  # who its step waits for
    action_url = models.TextField(blank=True)

    # The next attempt or, while there is a token, the end of the lease.
    due_at = models.DateTimeField(null=True, blank=True)
    token = models.UUIDField(null=True, blank=True)
    straggling = models.BooleanField(default=False)  # held for a slow call, not by a chain
    lost_leases = models.PositiveIntegerField(default=0)

    woken = models.BooleanField(default=False)
    cancel_requested = models.BooleanField(default=False)
    needs_attention = models.BooleanField(default=False)  # whether it has any `causes`

    class Meta:
        abstract = True
        indexes = [
            models.Index(
                fields=["due_at"], condition=Q(due_at__isnull=False), name="%(class)s_due"
            ),
            models.Index(fields=["token"], condition=Q(token__isnull=False), name="%(class)s_held"),
            models.Index(
                fields=["number"], condition=Q(needs_attention=True), name="%(class)s_needy"
            ),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(due_at__isnull=False)
                | Q(step="", phase__in=[Phase.DONE, Phase.UNDONE]),
                name="%(app_label)s_%(class)s_is_due_or_settled",
            )
        ]

    def __str__(self) -> str:
        return f"{str(self._meta.verbose_name).capitalize()} {self.number}"

    def derive(self) -> None:
        """Called when the phase or step has changed, before the row is saved."""

    @classmethod
    def journal_model(cls) -> type[Journal]:
        return cast("type[Journal]", _subclass_in(cls._meta.app_label, Journal))

    @classmethod
    def attention_model(cls) -> type[Attention]:
        return cast("type[Attention]", _subclass_in(cls._meta.app_label, Attention))

    @property
    def subject(self) -> UUID:
        """What traces and logs file its work under."""
        return self.id

    @property
    def settled(self) -> bool:
        return self.phase in (Phase.DONE, Phase.UNDONE)

    @property
    def called_off(self) -> bool:
        """It is being undone, or has been."""
        return self.phase in (Phase.COMPENSATING, Phase.UNDONE)

    @property
    def undoing(self) -> bool:
        return bool(self.undos)

    @property
    def steps_so_far(self) -> list[str]:
        """The current one too, because it may have run without being recorded."""
        steps: list[str] = self.steps
        return steps[: steps.index(self.step) + 1] if self.phase == Phase.RUNNING else steps

    @property
    def timeline(self) -> models.QuerySet[Journal]:
        return self.journal_model()._default_manager.filter(saga_id=self.id).order_by("pk")

    @property
    def causes(self) -> models.QuerySet[Attention]:
        """Why it needs attention, oldest first."""
        causes = self.attention_model()._default_manager.filter(saga_id=self.id)
        return causes.order_by("raised_at", "cause") if self.needs_attention else causes.none()


FIXED = ("number", "id", "steps", "without_undo", "traceparent")
CHANGING = tuple(field.name for field in Saga._meta.fields if field.name not in FIXED)


class Journal(models.Model):
    """An attempt, a decision or a request. Committed with the change that it explains."""

    saga_id = models.UUIDField(db_index=True)
    at = models.DateTimeField(default=clock.now)
    step = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    action = models.CharField(max_length=32)
    outcome = models.CharField(max_length=16)
    detail = models.TextField(blank=True)
    actor = models.TextField(blank=True)

    class Meta:
        abstract = True
        verbose_name_plural = "journal entries"
        default_permissions = ()


class Attention(models.Model):
    """One reason for an operator to look at a saga. The row goes when its cause ends."""

    id = models.UUIDField(primary_key=True, default=new_id)
    saga_id = models.UUIDField()
    cause = models.CharField(max_length=300)
    message = models.TextField()
    flagged = models.BooleanField(default=False)  # raised from outside: no step will end it
    raised_at = models.DateTimeField(default=clock.now)
    alerted = models.BooleanField(default=False)

    class Meta:
        abstract = True
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["saga_id", "cause"], name="%(app_label)s_cause_once")
        ]


# A phase that a saga has entered, or a new cause for attention.
Milestone = Phase | Attention


@cache
def _subclass_in(app_label: str, base: Any) -> type[models.Model]:
    found = [m for m in apps.get_app_config(app_label).get_models() if issubclass(m, base)]
    if len(found) != 1:
        raise ImproperlyConfigured(
            f"The app {app_label} has a flow, so it needs one subclass of saga.models."
            f"{base.__name__}."
        )
    return found[0]
