"""What Django's own pages gain: each form counts once, and an edit saves only what was edited."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db import IntegrityError, connections, router
from django.db.models import BigIntegerField, DecimalField, IntegerField, Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from shop.admin import editing, sending
from shop.admin.inlines import Surviving
from shop.db.connections import OUTAGES
from shop.values.number_fields import CountField, NumberField

NUMBERS: dict[Any, Any] = {
    IntegerField: {"form_class": CountField, "widget": None},
    BigIntegerField: {"form_class": CountField, "widget": None},
    DecimalField: {"form_class": NumberField},
}


class RowsField(forms.ModelMultipleChoiceField[Any]):
    def clean(self, value: Any) -> Any:
        """Django looks these keys up together, which raises for one that is out of range."""
        for key in value or ():
            try:
                self.queryset.model._meta.pk.clean(key, None)  # type: ignore[union-attr]
            except ValidationError:
                raise ValidationError("Choose from the list.") from None
        return super().clean(value)


class CarefulAdmin[M: Model](admin.ModelAdmin[M]):
    """The admin site makes this a base of every ModelAdmin that is registered."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        _read_numbers(self)

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return super().formfield_for_manytomany(db_field, request, form_class=RowsField, **kwargs)

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        """Every page's menu asks this, and must not depend on this model's database."""
        with suppress(*OUTAGES):
            return super().get_model_perms(request)
        return {"add": False, "change": False, "delete": False, "view": True}

    def get_inline_instances(self, request: HttpRequest, obj: M | None = None) -> Any:
        inlines = super().get_inline_instances(request, obj)
        for inline in inlines:
            _read_numbers(inline)
        return inlines

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        view = partial(super().changeform_view, request, *args, **kwargs)

        def save() -> HttpResponse:
            with suppress(IntegrityError):  # someone else added it first: now the form will say so
                return view()
            return view()

        return sending.once(request, save)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        view = partial(super().delete_view, request, *args, **kwargs)
        return sending.once_per_page(request, view)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if sending.SENT not in request.GET:
            return super().changelist_view(request, extra_context)
        sending.key_to_open(request)  # Back has led to the confirmation of an action
        filters = request.GET.copy()
        del filters[sending.SENT]
        return HttpResponseRedirect(f"{request.path}?{filters.urlencode()}")

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:  # type: ignore[override]
        actions: dict[str, Any] = super().get_actions(request)  # the stubs describe Django 6.1's
        return {
            name: (partial(_act_once, action[0]), *action[1:])
            for name, action in actions.items()
            if action
        }

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> M | None:
        """A form is compared with the row and saved under one lock."""
        obj = super().get_object(request, *args, **kwargs)
        if obj is None or not _saving(self.model):
            return obj
        list(_locked(self.model._base_manager.filter(pk=obj.pk)).values("pk"))
        return super().get_object(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return _with(editing.Merging, super().get_form(request, *args, **kwargs))

    def get_formsets_with_inlines(self, request: HttpRequest, obj: Any = None) -> Iterator[Any]:
        for formset, inline in super().get_formsets_with_inlines(request, obj):
            formset.form = _with(editing.Merging, formset.form)
            yield _with(Surviving, formset), inline

    def get_formset_kwargs(self, request: HttpRequest, obj: Any, inline: Any, prefix: str) -> Any:
        kwargs = super().get_formset_kwargs(request, obj, inline, prefix)
        if _saving(inline.model):
            kwargs["queryset"] = _locked(kwargs["queryset"])
        return kwargs

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kw: Any) -> Any:
        inlines = [form for each in context["inline_admin_formsets"] for form in each.formset]
        if request.FILES:  # no page can fill in a file input
            names = ", ".join(f"“{file}”" for file in request.FILES.values())
            again = f"Nothing was saved, so choose {names} again before you save."
            self.message_user(request, again, "warning")
        context["carried"] = [
            (sending.KEY, sending.key_to_open(request) if kw.get("add") else uuid4()),
            (editing.OPENED, editing.opened([context["adminform"].form, *inlines])),
        ]
        return super().render_change_form(request, context, *args, **kw)


def _with(mixin: type, given: Any) -> Any:
    """The mixin comes first, so that it sees what the class sets up for itself."""
    return type(given)(given.__name__, (mixin, given), {"__module__": given.__module__})


def _read_numbers(page: Any) -> None:
    page.formfield_overrides = page.formfield_overrides | NUMBERS


def _act_once(action: Any, page: Any, request: HttpRequest, rows: QuerySet[Any]) -> HttpResponse:
    back = HttpResponseRedirect(request.get_full_path())
    return sending.once_per_page(request, lambda: action(page, request, rows) or back)


def _saving(model: type[Model]) -> bool:
    """Django's views open a transaction only for a form that was sent."""
    return connections[router.db_for_write(model)].in_atomic_block


def _locked[M: Model](rows: QuerySet[M]) -> QuerySet[M]:
    return rows.select_for_update(of=("self",), no_key=True)
