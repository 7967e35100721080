"""The books are no table, so the admin does not list them by itself."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse


def may_read_books(request: HttpRequest) -> bool:
    return request.user.has_perm("orders.export_order")


def add_to_menu(request: HttpRequest, menu: list[dict[str, Any]]) -> None:
    for app in menu:
        if app["app_label"] == "orders" and may_read_books(request):
            url = reverse("admin:orders_invoice_books")
            entry = {"name": "Books", "object_name": "Books", "admin_url": url, "view_only": True}
            app["models"].append(entry)
