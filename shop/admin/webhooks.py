from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from shop.admin.base import ShopAdmin
from shop.admin.columns import list_url
from shop.admin.deliveries import REPLAY, retry_now
from shop.admin.operations import RetryForm, actor, operation
from shop.admin.secret import show_once
from shop.events.types import TYPES
from shop.models import Delivery, WebhookEndpoint
from shop.webhooks import endpoints


class EndpointForm(forms.ModelForm[WebhookEndpoint]):
    types = forms.MultipleChoiceField(
        label="Event types",
        choices=[(name, name) for name in TYPES],
        widget=forms.CheckboxSelectMultiple(attrs={"class": "radiolist"}),
        required=False,
        help_text="Choose none to send every type.",
    )

    class Meta:
        help_texts = {
            "enabled": "Events that occur while it is disabled are never sent to it. Its receiver "
            "can read the past 30 days' order events from /api/events/."
        }


@admin.register(WebhookEndpoint)
class EndpointAdmin(ShopAdmin[WebhookEndpoint]):
    form = EndpointForm
    fields = ["url", "description", "enabled", "types"]
    list_display = ["url", "description", "enabled", "event_types", "waiting", "dead_letters"]
    ordering = ["id"]

    def get_fields(self, request: HttpRequest, obj: WebhookEndpoint | None = None) -> Any:
        return [*super().get_fields(request, obj), *self.get_readonly_fields(request, obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: WebhookEndpoint | None = None) -> Any:
        return ["waiting", "dead_letters", "current_error"] if obj else []

    def event_types(self, endpoint: WebhookEndpoint) -> str:
        return ", ".join(endpoint.types) or "All"

    def waiting(self, endpoint: WebhookEndpoint) -> int:
        return _deliveries(endpoint, Delivery.Status.PENDING).count()

    def dead_letters(self, endpoint: WebhookEndpoint) -> int:
        return _deliveries(endpoint, Delivery.Status.DEAD).count()

    def current_error(self, endpoint: WebhookEndpoint) -> str:
        failed = _deliveries(endpoint, Delivery.Status.PENDING).exclude(error="")
        return failed.order_by("-due_at", "-pk").values_list("error", flat=True).first() or "None"

    def buttons(self, request: HttpRequest, obj: WebhookEndpoint | None = None) -> Any:
        buttons = super().buttons(request, obj)
        if obj and request.user.has_perm("shop.view_delivery"):
            buttons.append(
                ("Deliveries", list_url("shop_delivery", subscriber=obj.subscriber_name))
            )
        return buttons

    @operation(
        "Retry now",
        permission=REPLAY,
        form=RetryForm,
        offered=lambda each: _deliveries(each, Delivery.Status.PENDING).exclude(error="").exists(),
    )
    def retry(self, endpoint: WebhookEndpoint, *, actor: str, reason: str) -> str:
        """All that is waiting to be sent to it again is sent at once."""
        return retry_now(_deliveries(endpoint, Delivery.Status.PENDING), actor=actor, reason=reason)

    def save_model(
        self, request: HttpRequest, obj: WebhookEndpoint, form: Any, change: bool
    ) -> None:
        obj.save()
        if not obj.enabled:
            endpoints.disable(obj, reason=f"{actor(request)} disabled the endpoint.")

    def response_add(self, request: HttpRequest, obj: Any, *args: Any, **kw: Any) -> HttpResponse:
        usage = "The receiver checks each webhook's signature with it."
        return show_once(self, request, title="Signing secret", secret=obj.secret, usage=usage)

    def delete_model(self, request: HttpRequest, obj: WebhookEndpoint) -> None:
        endpoints.delete(obj, actor=actor(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[WebhookEndpoint]) -> None:
        for endpoint in queryset:
            self.delete_model(request, endpoint)


def _deliveries(endpoint: WebhookEndpoint, status: str) -> QuerySet[Delivery]:
    return Delivery.objects.filter(subscriber=endpoint.subscriber_name, status=status)
