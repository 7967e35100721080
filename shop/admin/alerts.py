from django.contrib import admin

from shop.admin.base import ReadOnlyAdmin
from shop.models import Alert


@admin.register(Alert)
class AlertAdmin(ReadOnlyAdmin[Alert]):
    list_display = ["raised_at", "kind", "message", "mailed_at"]
    list_display_links = None
    search_fields = ["kind", "message"]
    ordering = ["-pk"]
