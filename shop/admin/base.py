"""The kinds of ModelAdmin. `shop.admin.operations` says how to give one an operation."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME, AdminForm
from django.contrib.admin.utils import quote, unquote
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import DateTimeField, Model, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst

from shop.admin.careful import CarefulAdmin
from shop.admin.columns import readable
from shop.admin.confirming import Confirmation
from shop.admin.counting import CountsAhead
from shop.admin.operations import On, Operation
from shop.admin.pages import render
from shop.db.connections import OUTAGES
from shop.directory import directory, number_orders
from shop.values.times import validate_year

NAMED = 10  # how many of a selection the confirmation page lists
MOST_COLUMNS_BESIDE_THE_MENU = 4


class ShopAdmin[M: Model](CarefulAdmin[M]):
    """Serves its operations, and never counts a whole table.

    A page with a template of its own gets the buttons from "admin/shop/buttons.html".
    """

    change_form_template = "admin/shop/change_form.html"
    change_list_template = "admin/shop/change_list.html"
    formfield_overrides = {DateTimeField: {"validators": [validate_year]}}
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def get_paginator(
        self, request: HttpRequest, queryset: Any, per_page: int, *_: Any, **kw: Any
    ) -> Any:
        page = request.GET.get("p", "")
        reading = int(page) if page.isdecimal() and len(page) < 10 else 1
        return CountsAhead(queryset, per_page, reading=max(reading, 1))

    def get_list_display(self, request: HttpRequest) -> Any:
        return [readable(self.opts, name, request, listed=True) for name in self.list_display]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listed = super().get_changelist_instance(request)
        if not (listed.query or listed.get_filters_params()):
            listed.full_result_count = listed.result_count  # or the page offers to "Show all"
        self.prefetch(list(listed.result_list))
        return listed

    def prefetch(self, rows: list[M]) -> None:
        """Fetch, once for a page of the list, what its columns would ask for row by row."""
        number_orders(rows)

    def get_fields(self, request: HttpRequest, obj: M | None = None) -> Any:
        names = super().get_fields(request, obj)
        if obj is None or self.has_change_permission(request, obj):
            return names
        return [readable(self.opts, name, request) for name in names]

    def operations(self, *kinds: On) -> list[Operation]:
        members = {k: v for cls in reversed(type(self).__mro__) for k, v in vars(cls).items()}
        return [op for op in members.values() if isinstance(op, Operation) and op.on in kinds]

    def url(self, page: str, obj: M | None = None) -> str:
        args = [] if obj is None else [quote(obj.pk)]
        return reverse(f"admin:{self._url_name(page)}", args=args)

    def buttons(self, request: HttpRequest, obj: M | None = None) -> list[tuple[str, str]]:
        """The title and address of what this user can do to the object, or without one."""
        kinds = [On.NOTHING] if obj is None else [On.OBJECT, On.SELECTION]
        allowed = [op for op in self.operations(*kinds) if op.allows(request)]
        return [(op.title, self.url(op.name, obj)) for op in allowed if op.offered(obj)]

    def route(self, pattern: str, view: Callable[..., HttpResponseBase], page: str) -> URLPattern:
        return path(pattern, self.admin_site.admin_view(view), name=self._url_name(page))

    def found(self, request: HttpRequest, object_id: str) -> M:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (obj := self.get_object(request, unquote(object_id))) is None:
            raise Http404
        return obj

    def get_urls(self) -> list[URLPattern]:
        pages = [
            self.route(
                f"do/{op.name}/" if op.on is On.NOTHING else f"<path:object_id>/do/{op.name}/",
                partial(self._from_button, op),
                op.name,
            )
            for op in self.operations(*On)
        ]
        return pages + super().get_urls()

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:  # type: ignore[override]
        return super().get_actions(request) | {
            op.name: (partial(ShopAdmin._from_list, op=op), op.name, op.title)
            for op in self.operations(On.SELECTION)
            if op.allows(request)
        }

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = capfirst(self.opts.verbose_name_plural)
        context: dict[str, Any] = {"title": title, "buttons": self.buttons(request)}
        if len(self.list_display) > MOST_COLUMNS_BESIDE_THE_MENU:
            context["is_nav_sidebar_enabled"] = False
        return super().changelist_view(request, context | (extra_context or {}))

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kw: Any) -> Any:
        if (obj := context["original"]) is not None:
            context["buttons"] = self.buttons(request, obj)
        return super().render_change_form(request, context, *args, **kw)

    def _url_name(self, page: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{page}"

    def _from_button(self, op: Operation, request: HttpRequest, object_id: str = "") -> Any:
        if not op.allows(request):
            raise PermissionDenied
        obj = self.found(request, object_id) if object_id else None

        def find() -> Any:
            if obj is not None and op.on is On.SELECTION:
                return self.get_queryset(request).filter(pk=obj.pk)
            return obj and self.found(request, object_id)

        to_list = obj is None or "from_list" in request.GET
        back = self.url("changelist") if to_list else self.url("change", obj)
        confirmation = Confirmation(request, self, op, find, back)
        return self._confirm(confirmation, {"original": obj}, sent=request.method == "POST")

    def _from_list(self, request: HttpRequest, selection: QuerySet[M], *, op: Operation) -> Any:
        """The filters stay in the address, so "select all" needs no more ids than one page has."""
        keys = selection.order_by("-pk").values_list("pk", flat=True)
        newest = request.POST.get("_newest") or keys.first()
        if newest is None:
            self.message_user(request, "Nothing matches that selection any more.", "warning")
            return None
        selection = selection.filter(pk__lte=newest)  # not what arrives while the page is read
        carried = [
            (name, value)
            for name in ("action", "select_across", ACTION_CHECKBOX_NAME)
            for value in request.POST.getlist(name)
        ]
        page = {
            "carried": [*carried, ("_newest", newest)],
            "count": selection.count,
            "named": selection[:NAMED],
        }
        confirmation = Confirmation(request, self, op, selection.all, request.get_full_path())
        return self._confirm(confirmation, page, sent="index" not in request.POST)

    def _confirm(
        self, confirmation: Confirmation, page: dict[str, Any], *, sent: bool
    ) -> HttpResponse:
        request, op = confirmation.request, confirmation.operation
        if (form := confirmation.send() if sent else confirmation.open()) is None:
            return HttpResponseRedirect(confirmation.back)
        if op.on is On.NOTHING:  # a link may fill in what it is about
            form.initial.update(
                {f.name: request.GET[f.name] for f in form if f.name in request.GET}
            )
        page["carried"] = [*page.get("carried", ()), *confirmation.carried(form)]
        page["back"] = confirmation.back
        fieldsets: Any = [(None, {"fields": [field.name for field in form.visible_fields()]})]
        page |= {"title": op.title, "operation": op, "opts": self.opts, "form": form}
        page |= {"fieldsets": AdminForm(form, fieldsets, {}), "media": self.media + form.media}  # type: ignore[arg-type]
        return render(request, "admin/shop/operation.html", page)


class ReadOnlyAdmin[M: Model](ShopAdmin[M]):
    """Nothing can be added, edited or deleted, even by a superuser, except through operations."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False


class LedgerAdmin[M: Model](ReadOnlyAdmin[M]):
    """A table that grows with every order: newest first, and searched for one whole value."""

    ordering = ["-pk"]
    sortable_by = ()
    order_field = "order_id"  # if it is among the search fields, an order's number finds it too

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[M], search_term: str
    ) -> tuple[QuerySet[M], bool]:
        """The stock search splits words and compares them as text, which no index can answer."""
        if not (term := search_term.strip()):
            return queryset, False
        matches = Q(pk__in=[])
        for name in self.search_fields:
            field: Any = self.opts.get_field(name)
            with suppress(ValidationError):
                matches |= Q(**{name: field.to_python(term)})
        if self.order_field in self.search_fields:
            try:
                if order_id := directory().order_id(term):
                    matches |= Q(**{self.order_field: order_id})
            except OUTAGES:
                warning = "The orders database cannot be reached, so numbers were not searched."
                self.message_user(request, warning, "warning")
        return queryset.filter(matches), False
