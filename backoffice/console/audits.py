"""The scheduled audit's runs and findings."""

from django.utils.html import format_html, format_html_join

from backoffice.console.finding import list_url
from orders.audit import schedule
from orders.models import AuditRun
from shop.admin.base import ReadOnlyAdmin
from shop.admin.operations import On, OperationForm, operation


class AuditAdmin(ReadOnlyAdmin[AuditRun]):
    list_display = ["__str__", "status", "orders_checked", "finding_count", "error"]
    fields = ["what_disagrees", "status", "orders_checked", "started_at", "gateway_since", "error"]

    def what_disagrees(self, run: AuditRun) -> str:
        lines = [
            format_html('<a href="{}">{}</a>', list_url(q=finding["order_id"]), finding["text"])
            if finding["order_id"]
            else finding["text"]
            for finding in run.findings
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
