"""The scheduled audit's runs and findings."""

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from orders.audit import schedule
from orders.models import AuditRun
from shop.admin.base import ReadOnlyAdmin
from shop.admin.columns import order_url
from shop.admin.operations import On, OperationForm, operation
from shop.directory import directory


class AuditAdmin(ReadOnlyAdmin[AuditRun]):
    list_display = ["__str__", "status", "orders_checked", "finding_count", "error"]
    fields = ["what_disagrees", "status", "orders_checked", "started_at", "gateway_since", "error"]
    search_fields = ["findings"]
    search_help_text = "An order's number or id."

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[AuditRun], search_term: str
    ) -> tuple[QuerySet[AuditRun], bool]:
        if not (term := search_term.strip()):
            return queryset, False
        if not (order_id := directory().order_id(term)):
            return queryset.none(), False
        return queryset.filter(findings__icontains=str(order_id)), False

    def what_disagrees(self, run: AuditRun) -> str:
        lines = [
            format_html('<a href="{}">{}</a>', order_url(number), text) if number else text
            for number, text in schedule.numbered(run.findings)
        ]
        if more := run.finding_count - len(lines):
            lines.append(f"And {more:,} more, which `shop audit` lists.")
        return format_html_join("", "<div>{}</div>", ([line] for line in lines)) or "-"

    @operation("Audit now", permission="orders.retry_order", on=On.NOTHING, form=OperationForm)
    def run(self, nothing: None, *, actor: str) -> str:
        """Checks the databases against each other and the gateway. It changes nothing, and is safe
        while orders are flowing."""
        schedule.trigger.notify()
        return "A worker will start the audit, unless one is running. Reload to see it."
