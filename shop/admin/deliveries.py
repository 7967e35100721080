from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from shop.admin.base import LedgerAdmin
from shop.admin.operations import On, RetryForm, operation
from shop.delivery import dead_letters, names
from shop.errors import Conflict
from shop.events.event import all_subscribers
from shop.models import Delivery

REPLAY = "shop.replay_delivery"


def is_dead(delivery: Delivery) -> bool:
    return delivery.status == Delivery.Status.DEAD


def is_backing_off(delivery: Delivery) -> bool:
    pending = delivery.status == Delivery.Status.PENDING
    return pending and delivery.error not in ("", dead_letters.UNANSWERED)


class SubscriberFilter(admin.SimpleListFilter):
    title = parameter_name = "subscriber"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        known = names.endpoints()
        return [(n, names.subscriber(n, known)) for n in sorted({*all_subscribers(), *known})]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(subscriber=self.value()) if self.value() else queryset


@admin.register(Delivery)
class DeliveryAdmin(LedgerAdmin[Delivery]):
    list_display = ["type", "order_id", "to", "status", "attempts", "due_at", "error"]
    list_filter = ["status", SubscriberFilter]
    search_fields = ["order_id", "event_id"]
    search_help_text = "An order's number or id, or an event's id."
    fields = [
        "type",
        "to",
        "status",
        "attempts",
        "due_at",
        "error",
        "notes",
        "order_id",
        "event_id",
        "occurred_at",
        "data",
    ]

    def prefetch(self, rows: list[Delivery]) -> None:
        super().prefetch(rows)
        known = names.endpoints()
        for row in rows:
            vars(row)["endpoints"] = known

    @admin.display(description="subscriber")
    def to(self, delivery: Delivery) -> str:
        known = vars(delivery)["endpoints"] if "endpoints" in vars(delivery) else names.endpoints()
        name = names.subscriber(delivery.subscriber, known)
        if not (endpoint := known.get(delivery.subscriber)):
            return name
        url = reverse("admin:shop_webhookendpoint_change", args=[endpoint.pk])
        return format_html('<a href="{}">{}</a>', url, name)

    @operation(
        "Retry now", permission=REPLAY, on=On.SELECTION, form=RetryForm, offered=is_backing_off
    )
    def retry(self, deliveries: QuerySet[Delivery], *, actor: str, reason: str) -> str:
        """Those that are waiting to be tried again are tried at once. Others are left alone."""
        return retry_now(deliveries, actor=actor, reason=reason)

    @operation("Replay", permission=REPLAY, on=On.SELECTION, offered=is_dead)
    def replay(self, deliveries: QuerySet[Delivery], *, actor: str, reason: str) -> str:
        """Each dead letter gets a fresh schedule of attempts. Other deliveries are left alone."""
        count = dead_letters.replay(deliveries, actor=actor, reason=reason)
        return f"Dead letters replayed: {count}."

    @operation("Discard", permission="shop.discard_delivery", on=On.SELECTION, offered=is_dead)
    def discard(self, deliveries: QuerySet[Delivery], *, actor: str, reason: str) -> str:
        """The subscriber will never get these events. Only webhooks and e-mail can be discarded."""
        count = dead_letters.discard(deliveries, actor=actor, reason=reason)
        return f"Dead letters discarded: {count}."


def retry_now(deliveries: QuerySet[Delivery], *, actor: str, reason: str) -> str:
    if not (count := dead_letters.hasten(deliveries, actor=actor, reason=reason)):
        raise Conflict("Nothing here is waiting to be tried again. A dead letter needs Replay.")
    return f"Deliveries to be tried now: {count:,}."
