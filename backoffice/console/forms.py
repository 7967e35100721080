"""What the console's confirmation pages ask for, and what they say first."""

from datetime import date
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils import timezone

from orders import attention
from orders.models import Order
from shop.admin.base import NAMED
from shop.admin.operations import ReasonForm, RetryForm
from shop.values import money

MOST_AT_ONCE = 20_000
EARLIEST, LATEST = date(1971, 1, 1), date(2999, 12, 31)


class SelectionForm(ReasonForm):
    target: QuerySet[Order]

    def clean(self) -> None:
        if self.target.order_by()[MOST_AT_ONCE:].exists():
            raise forms.ValidationError(
                f"One action takes at most {MOST_AT_ONCE:,} orders. Narrow the list with a filter."
            )


class RetryOrdersForm(SelectionForm, RetryForm):
    pass


class CancelForm(SelectionForm):
    @property
    def details(self) -> list[str]:
        return [
            f"{order}: {money.display(order.total, order.currency)}, "
            f"placed by {'an erased buyer' if order.erased_at else order.email}."
            for order in self.target.order_by("-pk")[:NAMED]
        ]


class DismissForm(ReasonForm):
    def __init__(self, *args: Any, target: Order) -> None:
        super().__init__(*args, target=target)
        self.flags = {flag.cause: flag.message for flag in attention.dismissable(target)}
        if len(self.flags) > 1:
            self.fields["causes"] = forms.MultipleChoiceField(
                label="Dealt with", choices=self.flags, widget=forms.CheckboxSelectMultiple
            )
            self.order_fields(["causes"])

    @property
    def summary(self) -> str:
        return "" if "causes" in self.fields else "".join(self.flags.values())

    def pinned(self) -> object:
        return self.flags

    def clean(self) -> dict[str, Any]:
        return {"causes": list(self.flags)} | self.cleaned_data


class ExportForm(forms.Form):
    first = forms.DateField(
        label="First day",
        initial=lambda: timezone.localdate().replace(day=1),
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
    )
    last = forms.DateField(
        label="Last day",
        initial=timezone.localdate,
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
    )

    def clean(self) -> None:
        if self.errors:
            return
        first, last = self.cleaned_data["first"], self.cleaned_data["last"]
        if last < first:
            self.add_error("last", "The last day cannot be before the first.")
        elif first < EARLIEST or last > LATEST:
            self.add_error(None, f"Days must be from {EARLIEST} to {LATEST}.")
