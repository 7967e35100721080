"""Labels on their order's page, and each label's own."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from backoffice.console.flows import SagaAdmin, story
from backoffice.outages import read
from orders.models import LabelPurchase, Order
from shipping import contract as shipping


@admin.register(LabelPurchase)
class LabelAdmin(SagaAdmin):
    list_display = ["__str__", "order_id", *SagaAdmin.list_display[1:]]
    page_template = "admin/orders/label.html"


def stories(request: HttpRequest, order: Order) -> list[dict[str, Any]]:
    if not (sagas := list(order.labels.order_by("number"))):
        return []
    kept = {each.id: each for each in read(lambda: shipping.label_holdings([order.id])).value or ()}
    return [story(request, saga) | {"label": kept.get(saga.id)} for saga in sagas]
