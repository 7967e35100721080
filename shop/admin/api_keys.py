from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from rest_framework_api_key import admin as library

from shop.admin.base import ShopAdmin
from shop.admin.secret import show_once
from shop.models import ApiKey

admin.site.unregister(library.APIKey)  # type: ignore[attr-defined]  # its keys would open nothing


@admin.register(ApiKey)
class ApiKeyAdmin(ShopAdmin[ApiKey]):
    """A key is revoked, never deleted, so that its history stays."""

    list_display = ["name", "prefix", "scope", "created", "expiry_date", "works"]
    list_filter = ["scope", "revoked"]
    search_fields = ["name", "prefix"]

    @admin.display(boolean=True)
    def works(self, key: ApiKey) -> bool:
        return not key.revoked and not key.has_expired

    def get_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> Any:
        if obj is None:
            return ["name", "scope", "expiry_date"]
        return ["name", "prefix", "scope", "expiry_date", "revoked"]

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return [] if obj is None else ["name", "prefix", "scope"]

    def has_change_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        # The stored value counts: a form with errors has already changed the instance.
        revoked = obj is not None and ApiKey.objects.filter(pk=obj.pk, revoked=True).exists()
        return not revoked and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if not change:
            obj.secret = ApiKey.objects.assign_key(obj)
        obj.save()

    def response_add(self, request: HttpRequest, obj: Any, *args: Any, **kw: Any) -> HttpResponse:
        usage = "Send it in the header “Authorization: Api-Key KEY”."
        return show_once(self, request, title=f"API key for {obj}", secret=obj.secret, usage=usage)
