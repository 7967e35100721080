"""The outbox: an event is stored by the transaction that makes it true."""

from collections.abc import Iterable
from functools import cache
from typing import Any, ClassVar, Self
from uuid import UUID

from django.apps import apps
from django.db import connections, models, transaction

from shop.background.trigger import Trigger, task_trigger
from shop.db import bulk, clock, instances
from shop.events.event import Event
from shop.telemetry import spans
from shop.values.ids import new_id

# Lets the saga that published an event get on first, and a burst travel as one batch.
RELAY_DELAY_SECONDS = 0.15


class EventFields(models.Model):
    type = models.CharField(max_length=40)
    order_id = models.UUIDField()
    data = models.JSONField(default=dict)
    occurred_at = models.DateTimeField(default=clock.now)
    traceparent = models.CharField(max_length=55, blank=True)

    class Meta:
        abstract = True


class Outbox(EventFields):
    pruned_once_relayed: ClassVar[bool] = True

    id = models.UUIDField(primary_key=True, default=new_id)
    # A flag, not a cursor: ids do not commit in order.
    relayed = models.BooleanField(default=False)

    class Meta:
        abstract = True
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["id"],
                condition=models.Q(relayed=False),
                name="%(app_label)s_outbox_waiting",
            )
        ]

    @property
    def event(self) -> Event:
        return Event(
            self.id, self.type, self.order_id, self.data, self.occurred_at, self.traceparent
        )

    @classmethod
    def about(cls, order_id: UUID, type: str, **data: Any) -> Self:
        traceparent = spans.traceparent(order_id)
        return instances.new(cls, type=type, order_id=order_id, data=data, traceparent=traceparent)

    @classmethod
    def publish(cls, events: Iterable[Self]) -> None:
        alias = cls._meta.app_label
        assert connections[alias].in_atomic_block, "publish beside the change that it announces"
        if bulk.insert(list(events)):
            transaction.on_commit(relay_trigger(alias).notify, using=alias)


@cache
def outboxes() -> dict[str, type[Outbox]]:
    return {m._meta.app_label: m for m in apps.get_models() if issubclass(m, Outbox)}


@cache
def relay_trigger(context: str) -> Trigger:
    """Names its task, because the relay that it runs is built on this module."""
    return task_trigger("shop.tasks.relay_outbox", context, delay=RELAY_DELAY_SECONDS)
