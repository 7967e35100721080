from datetime import datetime, time
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.db.models import DateTimeField
from django.http import HttpRequest

from promotions import editing, points
from promotions.models import Account, Coupon, PointsEntry, Redemption, canonical
from shop.admin.base import LedgerAdmin, ReadOnlyAdmin, ShopAdmin
from shop.admin.columns import list_url
from shop.admin.operations import AdjustmentForm, On, operation
from shop.values import times


class DayOrTimeField(forms.SplitDateTimeField):
    def compress(self, data_list: Any) -> datetime | None:
        """A date without a time is taken as midnight."""
        day, at = data_list or (None, None)
        return super().compress((day, at or time.min) if day else data_list)


class CouponForm(forms.ModelForm[Coupon]):
    class Meta:
        help_texts = {"valid_until": "With no time, or with midnight, to the end of that day."}

    def clean_code(self) -> str:
        return canonical(self.cleaned_data["code"])

    def clean_max_uses(self) -> int | None:
        limit: int | None = self.cleaned_data["max_uses"]
        if limit is not None and limit < self.instance.uses:
            raise forms.ValidationError(
                f"The limit cannot be below the uses so far: {self.instance.uses}."
            )
        return limit

    def clean_valid_until(self) -> datetime | None:
        """Today and Midnight means through today. The form shows no fractions of a second."""
        end: datetime | None = self.cleaned_data["valid_until"]
        if "valid_until" not in self.changed_data:
            return self.instance.valid_until
        return times.end_of(end.date()) if end and end.time() == time.min else end

    def clean(self) -> None:
        super().clean()
        changes = {n: value for n, value in self.cleaned_data.items() if n in self.changed_data}
        for name, fault in editing.faults(self.instance, changes).items():
            self.add_error(name, fault)


@admin.register(Coupon)
class CouponAdmin(ShopAdmin[Coupon]):
    """Redemptions know a coupon by its code, so it is never renamed or deleted."""

    form = CouponForm
    formfield_overrides = {
        DateTimeField: {"form_class": DayOrTimeField, "validators": [times.validate_year]}
    }
    list_display = [
        "code",
        "percent_off",
        "amount_off",
        "free_shipping",
        "uses",
        "max_uses",
        "valid_until",
        "active",
    ]
    list_filter = ["active"]
    search_fields = ["code"]
    ordering = ["code"]
    fields = [
        "code",
        "percent_off",
        "amount_off",
        "free_shipping",
        "minimum_order",
        "valid_from",
        "valid_until",
        "uses",
        "max_uses",
        "max_uses_per_customer",
        "active",
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Coupon | None = None) -> list[str]:
        return ["code", "uses"] if obj else ["uses"]

    def has_delete_permission(self, request: HttpRequest, obj: Coupon | None = None) -> bool:
        return False

    def buttons(self, request: HttpRequest, obj: Coupon | None = None) -> list[tuple[str, str]]:
        if obj and request.user.has_perm("promotions.view_redemption"):
            return [("Redemptions", list_url("promotions_redemption", code=obj.code))]
        return []


@admin.register(Redemption)
class RedemptionAdmin(LedgerAdmin[Redemption]):
    list_display = ["created_at", "code", "order_id", "state", "customer", "email", "detail"]
    list_display_links = None
    list_filter = ["state"]
    search_fields = ["code", "order_id", "customer", "email"]
    search_help_text = "A whole code (in capitals), order number or id, customer or e-mail address."


class AccountForm(AdjustmentForm):
    @property
    def summary(self) -> str:
        return f"The balance is {self.target.balance}."


class AnyCustomerForm(AdjustmentForm):
    customer = forms.CharField(max_length=255, help_text="The id that their orders carry.")

    names_subject = "customer"
    field_order = ["customer", "change", "reason"]


@admin.register(Account)
class AccountAdmin(ReadOnlyAdmin[Account]):
    list_display = ["customer", "balance"]
    search_fields = ["customer"]
    ordering = ["customer"]

    def buttons(self, request: HttpRequest, obj: Account | None = None) -> list[tuple[str, str]]:
        buttons = super().buttons(request, obj)
        if obj and request.user.has_perm("promotions.view_pointsentry"):
            buttons.append(("Entries", list_url("promotions_pointsentry", q=obj.customer)))
        return buttons

    @operation("Adjust", permission="promotions.adjust_account", form=AccountForm)
    def adjust(self, account: Account, **fields: Any) -> str:
        """Add or remove points. A point is worth one minor unit, such as a cent."""
        return _adjust(account.customer, **fields)

    @operation(
        "Adjust any customer",
        permission="promotions.adjust_account",
        on=On.NOTHING,
        form=AnyCustomerForm,
    )
    def adjust_any(self, _: None, **fields: Any) -> str:
        """Add or remove points. A customer without an account gets one."""
        return _adjust(**fields)


def _adjust(customer: str, *, change: int, key: UUID, actor: str, reason: str) -> str:
    new = points.adjust(customer, change, actor=actor, reason=reason, key=str(key))
    return f"The points of {customer} were {'' if new else 'already '}adjusted by {change:+}."


@admin.register(PointsEntry)
class PointsEntryAdmin(LedgerAdmin[PointsEntry]):
    list_display = ["at", "customer", "kind", "points", "order_id", "actor", "reason"]
    list_display_links = None
    list_filter = ["kind"]
    search_fields = ["customer", "order_id"]
    search_help_text = "A customer's whole id, or an order's number or id."
