"""No units can come in for a product between the check that it has none and its deletion."""

from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse

from catalog.admin.history import ImportedAdmin
from catalog.models import Product
from catalog.stockroom import stockroom
from shop.errors import Rejected

# Taken inside the page's transaction, and let go only after that has committed.
_held: ContextVar[ExitStack] = ContextVar("stock levels that are held")


class DeletingAdmin(ImportedAdmin):
    def changeform_view(self, *args: Any, **kwargs: Any) -> HttpResponse:
        return _with_stock(partial(super().changeform_view, *args, **kwargs))

    def delete_view(self, *args: Any, **kwargs: Any) -> HttpResponse:
        return _with_stock(partial(super().delete_view, *args, **kwargs))

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        """Django logs a deletion first, in a database that a refusal would not roll back."""
        _keep_empty([sku for obj in queryset for sku in self.skus(obj)])
        return super().log_deletions(request, queryset)

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        if formset.model is Product and formset.can_delete:
            _keep_empty([row.instance.sku for row in formset.deleted_forms if row.instance.pk])
        super().save_formset(request, form, formset, change)


def _with_stock(view: Callable[[], HttpResponse]) -> HttpResponse:
    def attempt() -> HttpResponse:
        with ExitStack() as stack:
            stack.callback(_held.reset, _held.set(stack))
            return view()

    with suppress(Rejected):  # stock moved at the last instant: now the page will say so
        return attempt()
    return attempt()


def _keep_empty(skus: Collection[str]) -> None:
    if skus:
        _held.get().enter_context(stockroom().kept_empty(skus))
