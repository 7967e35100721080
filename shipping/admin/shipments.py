from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.html import format_html_join

from shipping import carriers
from shipping.admin import slips
from shipping.admin.operations import ShipmentOperations
from shipping.models import LEAVING, Hold, Parcel, Shipment
from shipping.reading import with_labels, with_parcels
from shop.directory import method_names
from shop.templatetags.shop import address
from shop.values import skus

Status = Shipment.Status

MAX_SLIPS = 200
RARE = ("Hold", "Correct tracking number", "Void label")  # left out of the list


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
class ShipmentAdmin(ShipmentOperations):
    list_display = ["number", "created_at", "recipient", "sent_by", "status", "latest_label"]
    list_filter = [QueueFilter]
    search_fields = ["order_number", "order_id"]
    search_help_text = "An order's number or id, or a tracking number."
    actions = ["print_slips", "print_labels"]
    change_list_template = "admin/shipping/queue.html"
    change_form_template = "admin/shipping/shipment.html"
    fields = [
        "order_id",
        "status",
        "detail",
        "hold_history",
        "ship_to",
        "contents",
        "left_to_pack",
        "sent_by",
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

        columns = super().get_list_display(request)
        return [*(columns if carriers.sells_labels() else columns[:-1]), row_buttons]

    @admin.display(description="order")
    def number(self, shipment: Shipment) -> str:
        return str(shipment.order_number or shipment.order_id)

    def recipient(self, shipment: Shipment) -> str:
        parts = (shipment.address.get(part) for part in ("name", "city", "country"))
        return ", ".join(filter(None, parts))

    @admin.display(description="method")
    def sent_by(self, shipment: Shipment) -> str:
        name: str | None = vars(shipment).get("method_name")
        return method_names().get(shipment.method, shipment.method) if name is None else name

    @admin.display(description="label")
    def latest_label(self, shipment: Shipment) -> str:
        if not shipment.all_labels:
            return ""
        label = shipment.all_labels[-1]
        return f"{label.get_status_display()}. {label.detail}".strip(" .")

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

    def buttons(self, request: HttpRequest, obj: Shipment | None = None) -> list[tuple[str, str]]:
        buttons = super().buttons(request, obj)
        if obj and obj.status in (*LEAVING, Status.DISPATCHED, Status.DELIVERED):
            buttons.insert(0, ("Packing slip", self.url("slip", obj)))
        if obj and slips.usable_labels(obj):
            buttons.insert(1, ("Print label", self.url("label", obj)))
        return buttons

    def prefetch(self, rows: list[Shipment]) -> None:
        with_labels(with_parcels(rows))  # the rows' buttons depend on them
        names = method_names()
        for shipment in rows:
            vars(shipment)["method_name"] = names.get(shipment.method, shipment.method)

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("<path:object_id>/slip/", self.slip, "slip"),
            self.route("<path:object_id>/slip/<int:number>/", self.parcel_slip, "parcel_slip"),
            self.route("<path:object_id>/label/", self.label, "label"),
            *super().get_urls(),
        ]

    def slip(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return slips.page(request, slips.of_shipment(self.found(request, object_id)))

    def parcel_slip(self, request: HttpRequest, object_id: str, number: int) -> HttpResponse:
        shipment = self.found(request, object_id)
        if not 0 < number <= len(shipment.sent_parcels):
            raise Http404
        return slips.page(request, [slips.of_parcel(shipment, shipment.sent_parcels[number - 1])])

    def label(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return slips.labels_page(request, [self.found(request, object_id)])

    @admin.action(description="Print packing slips", permissions=["view"])
    def print_slips(self, request: HttpRequest, selection: QuerySet[Shipment]) -> Any:
        if shipments := _few(request, selection, "slips"):
            return slips.page(request, (s for each in shipments for s in slips.of_shipment(each)))
        return None

    @admin.action(description="Print labels", permissions=["view"])
    def print_labels(self, request: HttpRequest, selection: QuerySet[Shipment]) -> Any:
        shipments = _few(request, selection, "labels")
        return slips.labels_page(request, shipments) if shipments else None


def _few(request: HttpRequest, selection: QuerySet[Shipment], what: str) -> list[Shipment]:
    if len(shipments := list(selection[: MAX_SLIPS + 1])) <= MAX_SLIPS:
        return with_labels(with_parcels(shipments))
    messages.error(request, f"At most {MAX_SLIPS} {what} can be printed at once.")
    return []


def _listed(lines: list[dict[str, Any]]) -> str:
    return format_html_join(
        "",
        "{} of {} ({})<br>",
        ((line["quantity"], skus.label(line), line["sku"]) for line in lines),
    )
