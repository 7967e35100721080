"""The stock admin site, with a dashboard for its home page."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path

from backoffice.console import books_menu, dashboard
from backoffice.console.guard import guarded
from backoffice.demo import controls
from backoffice.imports import pages as imports
from shop.admin.careful import CarefulAdmin

BUSIEST_FIRST = ("orders", "shipping", "inventory", "catalog", "promotions", "payments", "shop")
MENU_ORDER = {label: place for place, label in enumerate(BUSIEST_FIRST)}


class Console(admin.AdminSite):
    site_header = site_title = f"{settings.SHOP_NAME} admin"
    site_url = "/" if settings.SHOP_STOREFRONT else None
    index_title = "Dashboard"
    index_template = "admin/dashboard.html"

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        """Libraries' and plugins' pages take the same care as ours."""
        given = CarefulAdmin if admin_class in (None, admin.ModelAdmin) else admin_class
        if not issubclass(given, CarefulAdmin):
            given = type(given.__name__, (given, CarefulAdmin), {"__module__": given.__module__})
        super().register(model_or_iterable, given, **options)

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return super().admin_view(guarded(view), cacheable)

    def index(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> TemplateResponse:
        context = dict(extra_context or {})
        if request.user.has_perm("orders.view_order"):
            context |= dashboard.context(request.GET.get("period", ""))
            context["demo"] = controls.panel(request)
        return super().index(request, context)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        if app_label in (None, "catalog"):
            imports.add_to_menu(request, apps)
        books_menu.add_to_menu(request, apps)
        return sorted(apps, key=lambda app: MENU_ORDER.get(app["app_label"], len(MENU_ORDER)))

    def get_urls(self) -> list[URLResolver | URLPattern]:
        # "View on site" checks no permission, and no page links to it.
        stock = [url for url in super().get_urls() if getattr(url, "name", "") != "view_on_site"]
        return [
            path("outbox/", self.admin_view(dashboard.outbox_view), name="outbox"),
            path("demo/", self.admin_view(controls.press), name="demo"),
            *imports.urls(self),
            *stock,
        ]
