from django.contrib import admin
from django.db.models import QuerySet

from shop.admin.base import ReadOnlyAdmin
from shop.admin.operations import On, operation
from shop.events import dead_letters
from shop.models import Delivery


def is_dead(delivery: Delivery) -> bool:
    return delivery.status == Delivery.Status.DEAD


@admin.register(Delivery)
class DeliveryAdmin(ReadOnlyAdmin[Delivery]):
    list_display = ["type", "subscriber", "status", "attempts", "due_at", "error"]
    list_filter = ["status"]

    @operation("Replay", permission="shop.replay_delivery", on=On.SELECTION, offered=is_dead)
    def replay(self, deliveries: QuerySet[Delivery], *, actor: str, reason: str) -> str:
        """Each dead letter gets a fresh schedule of attempts. Other deliveries are left alone."""
        count = dead_letters.replay(deliveries, actor=actor, reason=reason)
        return f"Dead letters replayed: {count}."

    @operation("Discard", permission="shop.discard_delivery", on=On.SELECTION, offered=is_dead)
    def discard(self, deliveries: QuerySet[Delivery], *, actor: str, reason: str) -> str:
        """The subscriber will never get these events. Only webhooks and e-mail can be discarded."""
        count = dead_letters.discard(deliveries, actor=actor, reason=reason)
        return f"Dead letters discarded: {count}."
