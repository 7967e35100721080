"""The order list and an order's page."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, Q, QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern
from django.utils import timezone
from django.utils.html import format_html

from backoffice.console import actions, audits, export, finding, labels, returns, story
from backoffice.console.forms import ExportForm
from backoffice.outages import read
from orders.models import Attention, AuditRun, Order
from payments import contract as payments
from shop.admin.operations import On
from shop.values import money

admin.site.register(AuditRun, audits.AuditAdmin)


@admin.register(Order)
class OrderAdmin(actions.OrderOperations):
    list_display = ["order", "placed", "email", "amount", "state", "situation"]
    list_filter = [
        finding.AttentionFilter,
        "status",
        finding.DeliveryFilter,
        finding.ReturnFilter,
        finding.StepFilter,
        finding.ReasonFilter,
        finding.PlacedFilter,
    ]
    ordering = ["-number"]
    sortable_by = ["order"]
    search_fields = ["number"]  # only shows the box: `get_search_results` does the work
    search_help_text = "A whole order number, order id, e-mail, customer or payment reference."
    actions = ["export_selection"]

    @admin.display(ordering="number")
    def order(self, order: Order) -> int:
        return order.number

    @admin.display
    def placed(self, order: Order) -> str:
        return f"{timezone.localtime(order.created_at):%Y-%m-%d %H:%M}"

    @admin.display(description="total")
    def amount(self, order: Order) -> str:
        return money.display(order.total, order.currency)

    @admin.display(description="status")
    def state(self, order: Order) -> str:
        badge = '<span class="badge {}">{}</span>'
        return format_html(badge, order.status, order.get_status_display())

    @admin.display
    def situation(self, order: Order) -> str:
        if order.needs_attention:
            badge = '<span class="badge bad">Needs attention</span> {}'
            return format_html(badge, getattr(order, "first_cause", ""))
        if order.step:
            return f"{'Undoing' if order.undoing else 'At'} {finding.words(order.step).lower()}"
        if order.partly_dispatched:
            return "Partly dispatched"
        if order.return_count and not order.called_off and (words := returns.situation(order)):
            return words
        return finding.words(order.reason_code or order.delivery_status)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Order]:
        causes = Attention.objects.filter(saga_id=OuterRef("id")).order_by("raised_at")
        return super().get_queryset(request).annotate(first_cause=causes.values("message")[:1])

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listed = super().get_changelist_instance(request)
        prefetch_related_objects([o for o in listed.result_list if o.return_count], "returns")
        return listed

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Order], search_term: str
    ) -> tuple[QuerySet[Order], bool]:
        if not (term := search_term.strip()):
            return queryset, False
        paid = read(lambda: payments.order_with_reference(term))
        if paid.outage:
            warning = "The payments database cannot be reached, so references were not searched."
            self.message_user(request, warning, "warning")
        by_reference = Q(id=paid.value) if paid.value else Q()
        return queryset.filter(finding.matching(term) | by_reference), False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        page = {"title": "Orders", "is_nav_sidebar_enabled": False}  # the table needs the width
        return super().changelist_view(request, page)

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
            "labels": labels.stories(request, order),
            "advice": actions.advice(order, payment),
            "buttons": [
                (op.title, self.url(op.name, order))
                for op in self.operations(On.OBJECT, On.SELECTION)
                if op.allows(request) and applicable[op.name]
            ],
        }
        context = self.admin_site.each_context(request) | page
        return TemplateResponse(request, "admin/orders/order/page.html", context)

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
        context = self.admin_site.each_context(request) | {"title": "Export orders", "form": form}
        return TemplateResponse(request, "admin/orders/order/export.html", context)

    @admin.action(description="Export as CSV", permissions=["export"])
    def export_selection(self, request: HttpRequest, orders: QuerySet[Order]) -> Any:
        return export.download(orders, "orders")
