"""The inbox: a context applies each event once, however often it is delivered."""

from collections.abc import Callable, Collection, Sequence

from django.db import models, transaction

from shop.db import bulk, clock
from shop.events.event import Event, Subscriber
from shop.values.ids import new_id


class Inbox(models.Model):
    event_id = models.UUIDField(primary_key=True)
    batch = models.UUIDField()  # tells a transaction which rows are its own
    received_at = models.DateTimeField(default=clock.now)

    class Meta:
        abstract = True
        default_permissions = ()

    @classmethod
    def subscriber(
        cls, types: Collection[str], apply: Callable[[Sequence[Event]], None], *, name: str = ""
    ) -> Subscriber:
        """`apply` gets only new events, in the transaction that stores their receipts.

        A context's subscribers share its inbox, so no two of them may take the same type.
        """
        context = cls._meta.app_label

        def handle(events: Sequence[Event]) -> None:
            with transaction.atomic(using=context):
                if new := cls.admit(events):
                    apply(new)

        return Subscriber(name=name or context, types=types, handle=handle)

    @classmethod
    def admit(cls, events: Sequence[Event]) -> Sequence[Event]:
        batch, by_id = new_id(), {event.id: event for event in events}
        receipts = [cls(event_id=event_id, batch=batch) for event_id in sorted(by_id)]
        if bulk.insert(receipts, skip_existing=True) < len(receipts):
            receipts = [receipt for receipt in bulk.fetch(cls, by_id) if receipt.batch == batch]
        return [by_id[receipt.event_id] for receipt in receipts]
