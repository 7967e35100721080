from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from shop.admin.base import LedgerAdmin
from shop.admin.operations import On, operation
from shop.delivery import dead_letters
from shop.events.event import all_subscribers
from shop.models import Delivery


def is_dead(delivery: Delivery) -> bool:
    return delivery.status == Delivery.Status.DEAD


class SubscriberFilter(admin.SimpleListFilter):
    title = parameter_name = "subscriber"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name) for name in sorted(all_subscribers())]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(subscriber=self.value()) if self.value() else queryset


@admin.register(Delivery)
class DeliveryAdmin(LedgerAdmin[Delivery]):
    list_display = ["type", "subscriber", "status", "attempts", "due_at", "order_id", "error"]
    list_filter = ["status", SubscriberFilter]
    search_fields = ["order_id", "event_id"]
    search_help_text = "An order's id, or an event's."
    fields = [
        "type",
        "subscriber",
        "status",
        "attempts",
        "due_at",
        "error",
        "history",
        "order_id",
        "event_id",
        "occurred_at",
        "data",
    ]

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
