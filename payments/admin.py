"""Payments can only be read here. Money moves from its order's page."""

from typing import Any

from django.contrib import admin
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.urls import reverse

from payments.models import Dispute, Payment, Refund
from shop.admin.base import LedgerAdmin
from shop.admin.columns import list_url, order_link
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
    list_filter = ["charged", OwingFilter]
    search_fields = ["order_id", "reference", "charge_reference"]
    search_help_text = "An order's id, or the gateway's reference."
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
        "order",
        "amount",
        "status",
        "kind",
        "reference",
        "actor",
        "detail",
    ]
    list_display_links = None
    list_filter = ["status", "kind"]
    search_fields = ["payment", "reference"]
    search_help_text = "An order's id, or the gateway's reference."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Refund]:
        return super().get_queryset(request).annotate(currency=F("payment__currency"))

    @admin.display(description="payment")
    def order(self, refund: Refund) -> str:
        url = reverse("admin:payments_payment_change", args=[refund.payment_id])
        return order_link(refund.payment_id, url)
