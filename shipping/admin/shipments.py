from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.html import format_html_join

from shipping import fulfilment, holds
from shipping.admin import slips
from shipping.admin.forms import CorrectionForm, DeliveryForm, DispatchForm, ReleaseForm
from shipping.models import LEAVING, Hold, Parcel, Shipment
from shipping.reading import with_parcels
from shop.admin.base import LedgerAdmin
from shop.admin.operations import operation
from shop.templatetags.shop import address
from shop.values import skus

Status = Shipment.Status

MAX_SLIPS = 200
PERMISSION = "shipping.dispatch_shipment"
RARE = ("Hold", "Correct tracking number")  # on a shipment's page, but not in the list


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
        return queryset.filter(
            status__in=LEAVING if self.value() == Status.READY else [self.value()]
        )


@admin.register(Shipment)
class ShipmentAdmin(LedgerAdmin[Shipment]):
    list_display = ["number", "created_at", "recipient", "method", "status"]
    list_filter = [QueueFilter]
    search_fields = ["order_number", "order_id"]
    search_help_text = "An order's number or id, or a tracking number."
    actions = ["print_slips"]
    change_list_template = "admin/shipping/queue.html"
    change_form_template = "admin/shipping/shipment.html"
    fields = [
        "order_number",
        "order_id",
        "status",
        "detail",
        "hold_history",
        "ship_to",
        "contents",
        "left_to_pack",
        "method",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Shipment]:
        return super().get_queryset(request).exclude(state=Shipment.State.OPEN)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Shipment], search_term: str
    ) -> tuple[QuerySet[Shipment], bool]:
        found, _ = super().get_search_results(request, queryset, search_term)
        if term := search_term.strip():
            tracked = Parcel.objects.filter(tracking_number=term).values_list("shipment", flat=True)
            found |= queryset.filter(pk__in=list(tracked[:MAX_SLIPS]))
        return found, False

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
            buttons = (each for each in self.buttons(request, shipment) if each[0] not in RARE)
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
        return _listed(shipment.items)

    def left_to_pack(self, shipment: Shipment) -> str:
        return _listed(shipment.lines_to_pack) or "Nothing"

    @operation(
        "Dispatch",
        permission=PERMISSION,
        form=DispatchForm,
        offered=lambda shipment: shipment.status in LEAVING,
    )
    def dispatch(self, shipment: Shipment, **fields: Any) -> str:
        """Do this before the parcel leaves: until then, its order can still be cancelled.

        What you leave out stays in the queue, for another parcel.
        """
        number = fulfilment.dispatch(shipment.pk, **fields)
        return f"{shipment}: parcel {number} was dispatched."

    @operation(
        "Mark delivered",
        permission=PERMISSION,
        form=DeliveryForm,
        offered=lambda shipment: any(not each.delivered_at for each in shipment.sent_parcels),
    )
    def deliver(self, shipment: Shipment, *, actor: str, parcel: int | None) -> str:
        """The parcel has reached the buyer."""
        fulfilment.deliver(shipment.pk, parcel)
        return f"{shipment}: parcel {parcel} was delivered."

    @operation(
        "Correct tracking number",
        permission=PERMISSION,
        form=CorrectionForm,
        offered=lambda shipment: shipment.sent_parcels,
    )
    def correct(self, shipment: Shipment, *, parcel: int | None, **fields: Any) -> str:
        """The buyer is sent the new number."""
        fulfilment.correct_tracking_number(shipment.pk, parcel or 1, **fields)
        return f"{shipment}: parcel {parcel} has its new tracking number."

    @operation("Hold", permission=PERMISSION, offered=lambda each: each.status in LEAVING)
    def hold(self, shipment: Shipment, *, actor: str, reason: str) -> str:
        """Nothing more can be dispatched until an operator releases it."""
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
        if obj and obj.status in (*LEAVING, Status.DISPATCHED, Status.DELIVERED):
            buttons.insert(0, ("Packing slip", self.url("slip", obj)))
        return buttons

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        with_parcels(list(changelist.result_list))  # the rows' buttons depend on them
        return changelist

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("<path:object_id>/slip/", self.slip, "slip"),
            self.route("<path:object_id>/slip/<int:number>/", self.parcel_slip, "parcel_slip"),
            *super().get_urls(),
        ]

    def slip(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return slips.page(request, slips.of_shipment(self.found(request, object_id)))

    def parcel_slip(self, request: HttpRequest, object_id: str, number: int) -> HttpResponse:
        shipment = self.found(request, object_id)
        if not 0 < number <= len(shipment.sent_parcels):
            raise Http404
        return slips.page(request, [slips.of_parcel(shipment, shipment.sent_parcels[number - 1])])

    @admin.action(description="Print packing slips", permissions=["view"])
    def print_slips(self, request: HttpRequest, selection: QuerySet[Shipment]) -> Any:
        shipments = with_parcels(list(selection[: MAX_SLIPS + 1]))
        if len(shipments) <= MAX_SLIPS:
            return slips.page(request, (s for each in shipments for s in slips.of_shipment(each)))
        return messages.error(request, f"At most {MAX_SLIPS} slips can be printed at once.")


def _listed(lines: list[dict[str, Any]]) -> str:
    return format_html_join(
        "",
        "{} of {} ({})<br>",
        ((line["quantity"], skus.label(line), line["sku"]) for line in lines),
    )
