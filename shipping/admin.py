from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern
from django.utils.html import format_html_join

from shipping import fulfilment, holds
from shipping.models import Hold, Shipment
from shop.admin.base import LedgerAdmin
from shop.admin.operations import OperationForm, ReasonForm, operation
from shop.templatetags.shop import address
from shop.values import skus

Status = Shipment.Status

MAX_SLIPS = 200
PERMISSION = "shipping.dispatch_shipment"


class QueueFilter(admin.SimpleListFilter):
    """The list opens on what is ready to leave. A search looks at every shipment."""

    title = parameter_name = "status"

    def __init__(self, request: HttpRequest, *args: Any) -> None:
        super().__init__(request, *args)
        self.used_parameters.setdefault("status", "all" if request.GET.get("q") else Status.READY)

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        others = [choice for choice in Status.choices if choice[0] != Status.READY]
        return [(Status.READY, "Ready to dispatch"), *others, ("all", "All")]

    def choices(self, changelist: Any) -> Iterator[Any]:
        _stock_all, *ours = super().choices(changelist)
        yield from ours

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "all":
            return queryset
        return queryset.filter(status=self.value())


class DispatchForm(OperationForm):
    tracking_number = forms.CharField(
        max_length=100, widget=forms.TextInput({"autofocus": True, "class": "vTextField"})
    )


class ReleaseForm(ReasonForm):
    def __init__(self, *args: Any, target: Shipment) -> None:
        super().__init__(*args, target=target)
        self.holds = list(holds.standing(target.pk))

    @property
    def details(self) -> list[str]:
        return [str(hold) for hold in self.holds]

    def clean(self) -> dict[str, Any]:
        return self.cleaned_data | {"seen": [hold.pk for hold in self.holds]}


@admin.register(Shipment)
class ShipmentAdmin(LedgerAdmin[Shipment]):
    list_display = ["number", "created_at", "recipient", "method", "status"]
    list_filter = [QueueFilter]
    search_fields = ["order_number", "order_id", "tracking_number"]
    search_help_text = "An order's number or id, or a tracking number."
    actions = ["print_slips"]
    change_list_template = "admin/shipping/queue.html"
    fields = [
        "order_number",
        "order_id",
        "status",
        "detail",
        "hold_history",
        "ship_to",
        "contents",
        "method",
        "tracking_number",
        "dispatched_at",
        "dispatched_by",
        "delivered_at",
    ]

    def get_ordering(self, request: HttpRequest) -> tuple[str]:
        """The queue is worked from its oldest end."""
        return ("pk" if request.GET.get("status", Status.READY) == Status.READY else "-pk",)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        on_hold = Shipment.objects.filter(status=Status.ON_HOLD).count
        return super().changelist_view(request, {"on_hold": on_hold})

    def get_list_display(self, request: HttpRequest) -> Any:
        @admin.display(description="")
        def row_buttons(shipment: Shipment) -> str:
            link = '<a class="button" href="{1}?from_list">{0}</a>'
            buttons = (each for each in self.buttons(request, shipment) if each[0] != "Hold")
            return format_html_join(" ", link, buttons)

        return [*super().get_list_display(request), row_buttons]

    @admin.display(description="order")
    def number(self, shipment: Shipment) -> str:
        return str(shipment.order_number or shipment.order_id)

    def recipient(self, shipment: Shipment) -> str:
        parts = (shipment.address.get(part) for part in ("name", "city", "country"))
        return ", ".join(filter(None, parts))

    def ship_to(self, shipment: Shipment) -> str:
        return address(shipment.address)

    @admin.display(description="holds")
    def hold_history(self, shipment: Shipment) -> str:
        history = Hold.objects.filter(order_id=shipment.pk).order_by("pk")
        return format_html_join("", "{}<br>", zip(history)) or self.get_empty_value_display()

    def contents(self, shipment: Shipment) -> str:
        lines = ((item["quantity"], skus.label(item), item["sku"]) for item in shipment.items)
        return format_html_join("", "{} of {} ({})<br>", lines)

    @operation(
        "Dispatch",
        permission=PERMISSION,
        form=DispatchForm,
        offered=lambda shipment: shipment.status == Status.READY,
    )
    def dispatch(self, shipment: Shipment, *, actor: str, tracking_number: str) -> str:
        """Do this before the parcel leaves: until then, its order can still be cancelled."""
        fulfilment.dispatch(shipment.pk, tracking_number=tracking_number, actor=actor)
        return f"{shipment} was dispatched."

    @operation(
        "Mark delivered",
        permission=PERMISSION,
        form=OperationForm,
        offered=lambda shipment: shipment.status == Status.DISPATCHED,
    )
    def deliver(self, shipment: Shipment, *, actor: str) -> str:
        """The parcel has reached the buyer."""
        fulfilment.deliver(shipment.pk)
        return f"{shipment} was delivered."

    @operation("Hold", permission=PERMISSION, offered=lambda each: each.status == Status.READY)
    def hold(self, shipment: Shipment, *, actor: str, reason: str) -> str:
        """The parcel cannot be dispatched until an operator releases it."""
        holds.hold(shipment.pk, actor=actor, reason=reason)
        return f"{shipment} is on hold."

    @operation(
        "Release",
        permission="shipping.release_shipment",
        form=ReleaseForm,
        offered=lambda shipment: shipment.status == Status.ON_HOLD,
    )
    def release(self, shipment: Shipment, **fields: Any) -> str:
        """The parcel goes back into the queue, in spite of what it was held for."""
        holds.release(shipment.pk, **fields)
        return f"{shipment} is ready to dispatch."

    def buttons(self, request: HttpRequest, obj: Shipment | None = None) -> list[tuple[str, str]]:
        buttons = super().buttons(request, obj)
        if obj and _may_be_packed(obj):
            buttons.insert(0, ("Packing slip", self.url("slip", obj)))
        return buttons

    def get_urls(self) -> list[URLPattern]:
        return [self.route("<path:object_id>/slip/", self.slip, "slip"), *super().get_urls()]

    def slip(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return _slips(request, [self.found(request, object_id)])

    @admin.action(description="Print packing slips", permissions=["view"])
    def print_slips(self, request: HttpRequest, selection: QuerySet[Shipment]) -> Any:
        shipments = list(selection[: MAX_SLIPS + 1])
        if len(shipments) <= MAX_SLIPS:
            return _slips(request, shipments)
        return messages.error(request, f"At most {MAX_SLIPS} slips can be printed at once.")


def _may_be_packed(shipment: Shipment) -> bool:
    return shipment.status in (Status.READY, Status.DISPATCHED, Status.DELIVERED)


def _slips(request: HttpRequest, shipments: Sequence[Shipment]) -> HttpResponse:
    slips = [(each, _may_be_packed(each)) for each in shipments]
    return TemplateResponse(request, "admin/shipping/packing_slips.html", {"slips": slips})
