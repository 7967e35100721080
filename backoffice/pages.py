"""Where staff write the shop's pages, and read what buyers accepted."""

from django.contrib import admin
from django.utils.html import format_html

from orders.models import Page, TermsVersion
from shop.admin.base import ReadOnlyAdmin, ShopAdmin


@admin.register(Page)
class PageAdmin(ShopAdmin[Page]):
    fields = ["title", "slug", "kind", "body", "format", "published", "position"]
    prepopulated_fields = {"slug": ["title"]}
    radio_fields = {"kind": admin.VERTICAL}
    list_display = ["title", "address", "published", "position", "version"]
    list_select_related = ["version"]
    view_on_site = False

    def address(self, page: Page) -> str:
        link = '<a href="{0}">{0}</a>' if page.published else "{0}"
        return format_html(link, page.get_absolute_url())


@admin.register(TermsVersion)
class TermsVersionAdmin(ReadOnlyAdmin[TermsVersion]):
    list_display = ["__str__", "created_at"]
    fields = ["number", "title", "created_at", "wording"]
    ordering = ["-number"]

    def wording(self, version: TermsVersion) -> str:
        return version.text.html
