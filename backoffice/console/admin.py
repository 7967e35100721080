"""The order list and an order's page."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from backoffice.console import (
    actions,
    audits,
    columns,
    erasures,
    export,
    finding,
    labels,
    returns,
    story,
    waivers,
)
from backoffice.console.forms import ExportForm
from orders import reasons
from orders.models import AuditRun, Order, Waiver
from shop.admin.columns import minute
from shop.admin.operations import On
from shop.admin.pages import render
from shop.values import money

admin.site.register(AuditRun, audits.AuditAdmin)
admin.site.register(Waiver, waivers.WaiverAdmin)


@admin.register(Order)
class OrderAdmin(actions.OrderOperations):
    list_display = ["order", "placed", "buyer", "amount", "state", "situation"]
    list_filter = [
        finding.AttentionFilter,
        "status",
        finding.DeliveryFilter,
        finding.ReturnFilter,
        finding.StepFilter,
        finding.ReasonFilter,
        finding.PlacedFilter,
    ]
    list_per_page = 50
    ordering = ["-number"]
    sortable_by = ["order"]
    search_fields = ["number"]  # only shows the box: `get_search_results` does the work
    search_help_text = finding.SEARCH_HELP
    actions = ["export_selection"]

    @admin.display(ordering="number")
    def order(self, order: Order) -> int:
        return order.number

    @admin.display
    def placed(self, order: Order) -> str:
        return minute(order.created_at)

    def buyer(self, order: Order) -> str:
        return columns.buyer(order)

    @admin.display(description="total")
    def amount(self, order: Order) -> str:
        return money.display(order.total, order.currency)

    @admin.display(description="status")
    def state(self, order: Order) -> str:
        return columns.badge(order.status, order.get_status_display())

    @admin.display
    def situation(self, order: Order) -> str:
        if held_up := columns.situation(order):
            return held_up
        if order.partly_dispatched:
            return "Partly dispatched"
        if order.return_count and not order.called_off and (words := returns.situation(order)):
            return words
        return reasons.label(order.reason_code) or finding.words(order.delivery_status)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Order]:
        return columns.with_first_cause(super().get_queryset(request))

    def prefetch(self, rows: list[Order]) -> None:
        prefetch_related_objects([order for order in rows if order.return_count], "returns")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Order], search_term: str
    ) -> tuple[QuerySet[Order], bool]:
        term = search_term.strip()
        return queryset.filter(finding.searched(request, term)) if term else queryset, False

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **kw: Any) -> HttpResponse:
        if request.method == "POST":
            raise PermissionDenied
        order = self.found(request, object_id)
        page = story.context(order, whole_timeline=request.GET.get("timeline") == "whole")
        payment = page["payment"].value
        applicable = actions.applicable(order, payment)
        page |= {
            "title": str(order),
            "opts": self.opts,
            "preserved_filters": self.get_preserved_filters(request),
            "returns": returns.stories(request, order),
            "erasures": erasures.stories(request, order),
            "labels": labels.stories(request, order),
            "ledgers": story.ledgers(request, order),
            "advice": actions.advice(order, payment),
            "buttons": [
                (op.title, self.url(op.name, order))
                for op in self.operations(On.OBJECT, On.SELECTION)
                if op.allows(request) and applicable[op.name]
            ],
        }
        return render(request, "admin/orders/order/page.html", page)

    # The export

    def has_export_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("orders.export_order")

    def buttons(self, request: HttpRequest, obj: Order | None = None) -> list[tuple[str, str]]:
        return [("Export", self.url("export"))] if self.has_export_permission(request) else []

    def get_urls(self) -> list[URLPattern]:
        return [self.route("export/", self.export_view, "export"), *super().get_urls()]

    def export_view(self, request: HttpRequest) -> Any:
        if not self.has_export_permission(request):
            raise PermissionDenied
        form = ExportForm(request.GET or None)
        if form.is_valid():
            first, last = form.cleaned_data["first"], form.cleaned_data["last"]
            return export.download(export.placed_on(first, last), f"orders-{first}-to-{last}")
        return render(
            request, "admin/orders/order/export.html", {"title": "Export orders", "form": form}
        )

    @admin.action(description="Export as CSV", permissions=["export"])
    def export_selection(self, request: HttpRequest, orders: QuerySet[Order]) -> Any:
        return export.download(orders, "orders")
