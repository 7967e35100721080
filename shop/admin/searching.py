"""A list whose search box is answered by an index, and not by reading every row."""

from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest

from shop.admin.base import ShopAdmin
from shop.db import bulk
from shop.directory import Found

CUT_SHORT = "Many products have these words, so some may be missing. Add a word, or type a SKU."


class IndexedAdmin[M: Model](ShopAdmin[M]):
    """`find` gives values of the first of its `search_fields`."""

    list_per_page = 50

    def find(self, request: HttpRequest, search: str) -> Found:
        raise NotImplementedError

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[M], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        if not search_term.strip():
            return queryset, False
        found = self.find(request, search_term)
        if found.cut_short and request.resolver_match.url_name != "autocomplete":  # type: ignore[union-attr]
            self.message_user(request, CUT_SHORT, "warning")
        return queryset.filter(bulk.one_of(self.model, self.search_fields[0], found.keys)), False
