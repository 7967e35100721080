"""A product's or group's History page, with what imports did among what staff did."""

from typing import Any

from django.contrib.admin.views.main import PAGE_VAR
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from catalog.models import ImportedChange, ProductGroup
from shop.admin.base import ShopAdmin
from shop.db import bulk

ENTRIES_A_PAGE = 100


class ImportedAdmin(ShopAdmin[Any]):
    def skus(self, obj: Any) -> list[str]:
        raise NotImplementedError

    def history_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().history_view(request, *args, **kwargs)
        if isinstance(response, TemplateResponse) and (context := response.context_data):
            typed = context["action_list"].paginator.object_list
            entries = [*map(_typed, typed), *self._imported(context["object"])]
            entries.sort(key=lambda entry: entry["action_time"])
            paginator = Paginator(entries, ENTRIES_A_PAGE)
            context["action_list"] = page = paginator.get_page(request.GET.get(PAGE_VAR))
            context["page_range"] = paginator.get_elided_page_range(page.number)
            context["pagination_required"] = page.has_other_pages()
        return response

    def _imported(self, obj: Any) -> list[dict[str, Any]]:
        """A group's page is also its variants', so its history has theirs."""
        is_group = isinstance(obj, ProductGroup)
        about = Q(bulk.one_of(ImportedChange, "key", self.skus(obj)), owner="product")
        if is_group:
            about |= Q(owner="group", key=obj.handle)
        return [
            _entry(each.at, each.actor.removeprefix("staff:"), prefix + each.summary)
            for each in ImportedChange.objects.filter(about).order_by("pk")
            for prefix in [f"{each.key}: " if is_group and each.owner == "product" else ""]
        ]


def _typed(log: Any) -> dict[str, Any]:
    return _entry(log.action_time, log.user.get_username(), log.get_change_message())


def _entry(at: Any, actor: str, message: str) -> dict[str, Any]:
    """In the names that Django's template reads."""
    return {"action_time": at, "user": {"get_username": actor}, "get_change_message": message}
