"""Waiving an item of the set-up list. Deleting its waiver brings the item back."""

from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.functional import cached_property

from backoffice.console import setting_up
from orders.models import Waiver
from shop.admin.base import ShopAdmin
from shop.admin.operations import On, ReasonForm, operation


class WaiveForm(ReasonForm):
    field_order = ["item", "reason"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = {name: item.text for name, item in self.items.items()}
        self.fields["item"] = forms.ChoiceField(
            choices=choices, widget=forms.RadioSelect({"class": "radiolist"})
        )
        self.order_fields(self.field_order)

    @cached_property
    def items(self) -> dict[str, setting_up.Item]:
        return {item.name: item for item in setting_up.remaining()}

    def pinned(self) -> object:
        return [sorted(item.waivers) for item in self.items.values()]

    def clean_item(self) -> setting_up.Item:
        return self.items[self.cleaned_data["item"]]


class WaiverAdmin(ShopAdmin[Waiver]):
    fields = list_display = ("what", "reason", "actor", "at")
    ordering = ["-pk"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Waiver | None = None) -> bool:
        return False

    @operation("Waive", permission="orders.add_waiver", on=On.NOTHING, form=WaiveForm)
    def waive(self, nothing: None, *, item: setting_up.Item, actor: str, reason: str) -> str:
        """It leaves the dashboard's set-up list. Delete its waiver to bring it back."""
        waivers = [
            Waiver(key=key, what=what, actor=actor, reason=reason)
            for key, what in item.waivers.items()
        ]
        Waiver.objects.bulk_create(waivers, ignore_conflicts=True)
        return "It is off the set-up list."
