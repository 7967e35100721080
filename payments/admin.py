"""Payments can only be read here. Money moves from its order's page."""

from typing import Any

from django.contrib import admin
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from payments.models import Dispute, Payment, Refund
from shop.admin.base import LedgerAdmin
from shop.admin.columns import list_url, order
from shop.admin.dates import DaysFilter
from shop.values import money


class OwingFilter(admin.SimpleListFilter):
    title = "refunds"
    parameter_name = "owing"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Still owed to the buyer"), ("disputed", "Disputed")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "disputed":
            return queryset.filter(pk__in=Dispute.objects.values("payment"))
        if self.value():
            unpaid = queryset.filter(refunded__lt=F("promised"))
            covered = [p.pk for p in unpaid.filter(withdrawn__gt=0) if not p.balance.owed]
            return unpaid.exclude(pk__in=covered)
        return queryset


@admin.register(Payment)
class PaymentAdmin(LedgerAdmin[Payment]):
    list_display = ["created_at", "order_id", "status", "amount", "refunded", "reference"]
    list_filter = [("created_at", DaysFilter), "charged", OwingFilter]
    search_fields = ["order_id", "reference", "charge_reference"]
    search_help_text = "An order's number or id, or the gateway's reference."
    fields = [
        "order_id",
        "created_at",
        "status",
        "detail",
        "amount",
        "refunded",
        "withdrawn",
        "still_owed",
        "overpaid",
        "gateway",
        "reference",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Payment]:
        return super().get_queryset(request).exclude(gateway="")  # those are only tombstones

    def status(self, payment: Payment) -> str:
        return payment.status.label

    def still_owed(self, payment: Payment) -> str:
        return money.display(payment.balance.owed, payment.currency)

    def overpaid(self, payment: Payment) -> str:
        return money.display(payment.balance.overpaid, payment.currency)

    def buttons(self, request: HttpRequest, obj: Payment | None = None) -> list[tuple[str, str]]:
        if obj and request.user.has_perm("payments.view_refund"):
            return [("Refunds", list_url("payments_refund", q=obj.pk))]
        return []


@admin.register(Refund)
class RefundAdmin(LedgerAdmin[Refund]):
    list_display = [
        "created_at",
        "order_id",
        "amount",
        "status",
        "kind",
        "at_gateway",
        "actor",
        "detail",
    ]
    list_display_links = None
    list_filter = [("created_at", DaysFilter), "status", "kind"]
    order_field = "payment"
    search_fields = ["payment", "reference"]
    search_help_text = "An order's number or id, or the gateway's reference."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Refund]:
        of_payment = {"currency": F("payment__currency"), "order_id": F("payment")}
        return super().get_queryset(request).annotate(**of_payment)

    order_id = staticmethod(order)  # it is annotated, so the admin's checks cannot see it

    @admin.display(description="reference")
    def at_gateway(self, refund: Refund) -> str:
        url = reverse("admin:payments_payment_change", args=[refund.payment_id])
        return format_html('{} <a class="nowrap" href="{}">Its payment</a>', refund.reference, url)
