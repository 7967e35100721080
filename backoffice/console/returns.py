"""The list of returns, and a return's page."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from backoffice.console import columns, finding, return_forms
from backoffice.console.flows import PERMISSION, SagaAdmin, story
from orders import recovery
from orders.models import Order, Return
from orders.returns import deciding
from saga import failures
from shop.admin.operations import On, RetryForm, operation
from shop.errors import Conflict
from shop.values import money

RETURN = "orders.return_order"


def _is_requested(each: Return) -> bool:
    return each.status == Return.Status.REQUESTED


@admin.register(Return)
class ReturnAdmin(SagaAdmin):
    list_display = ["__str__", "order_id", "buyer", "created_at", "contents", "refund", "state"]
    list_filter = [finding.AttentionFilter, "status"]
    list_select_related = ["order"]
    search_fields = ["number"]  # only shows the box
    search_help_text = finding.SEARCH_HELP
    page_template = "admin/orders/return/page.html"

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("orders.view_order")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Return], search_term: str
    ) -> tuple[QuerySet[Return], bool]:
        term = search_term.strip()
        orders = Q(order__in=Order.objects.filter(finding.searched(request, term))) if term else Q()
        return queryset.filter(orders), False

    def buyer(self, each: Return) -> str:
        return columns.buyer(each.order)

    def contents(self, each: Return) -> str:
        return return_forms.contents(each)

    def refund(self, each: Return) -> str:
        return money.display(each.amount, each.currency)

    @admin.display(description="status")
    def state(self, each: Return) -> str:
        if each.needs_attention or failures.steps_of(each):
            return columns.situation(each)
        return columns.badge(each.status, each.get_status_display())

    @operation("Approve", permission=RETURN, form=return_forms.ApproveForm, offered=_is_requested)
    def approve(self, each: Return, **fields: Any) -> str:
        """Do this once the goods have arrived. The buyer is refunded, which cannot be reversed."""
        return accepted(deciding.approve(each, **fields))

    @operation("Reject", permission=RETURN, form=return_forms.RejectForm, offered=_is_requested)
    def reject(self, each: Return, *, actor: str, reason: str) -> str:
        """Nothing is refunded or restocked. The buyer may ask again while there is time."""
        return f"{deciding.reject(each, actor=actor, reason=reason)} is rejected."

    @operation(
        "Retry now",
        permission=PERMISSION,
        on=On.SELECTION,
        form=RetryForm,
        offered=lambda each: each.status == Return.Status.PROCESSING,
    )
    def retry(self, returns: QuerySet[Return], *, actor: str, reason: str) -> str:
        """Whatever each is waiting on is tried at once, and a refund that failed is requested
        again. Nothing is ever refunded or restocked twice."""
        if not (count := recovery.retry_returns(returns, actor=actor, reason=reason)):
            raise Conflict("There is nothing to retry.")
        return f"Retrying {count:,}."


def accepted(each: Return) -> str:
    refund = f"{money.display(each.amount, each.currency)} will be" if each.amount else "Nothing is"
    return f"{each} is accepted. {refund} refunded."


def situation(order: Order) -> str:
    """For the order list, which has fetched the returns of its page."""
    stored = order.returns.all()
    if any(each.status == Return.Status.REQUESTED for each in stored):
        return "Return requested"
    if not (accepted := [each for each in stored if each.status in Return.PRICED]):
        return ""
    if not (units := sum(each.units().total() for each in accepted)):
        return f"Refunded {money.display(sum(each.amount for each in accepted), order.currency)}"
    return "Returned" if units == sum(order.units.values()) else "Partly returned"


def stories(request: HttpRequest, order: Order) -> list[dict[str, Any]]:
    """For the order's page."""
    returns = order.returns.order_by("number") if order.return_count else ()
    return [story(request, each) for each in returns]
