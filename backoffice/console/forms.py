"""What the console's confirmation pages ask for, and what they say first."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils import timezone

from orders import attention, recovery
from orders.models import Order
from payments import contract as payments
from shop.admin.base import NAMED
from shop.admin.operations import OnceForm, ReasonForm
from shop.values import money
from shop.values.number_fields import CountField

MOST_AT_ONCE = 20_000
EARLIEST, LATEST = date(1971, 1, 1), date(2999, 12, 31)


class SelectionForm(ReasonForm):
    target: QuerySet[Order]

    def clean(self) -> None:
        if self.target.order_by()[MOST_AT_ONCE:].exists():
            raise forms.ValidationError(
                f"One action takes at most {MOST_AT_ONCE:,} orders. Narrow the list with a filter."
            )


class RetryForm(SelectionForm):
    pins_selection = False  # after an outage, orders leave the list while the page is read


class CancelForm(SelectionForm):
    @property
    def details(self) -> list[str]:
        return [
            f"{order}: {money.display(order.total, order.currency)}, placed by {order.email}."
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


class ReturnForm(OnceForm):
    """The limits are checked under the order's lock, after a repeat has been recognised."""

    def __init__(self, *args: Any, target: Order) -> None:
        super().__init__(*args, target=target)
        most = money.display(recovery.refundable(target), target.currency)
        self.fields["amount"] = money.MoneyFormField(
            currency=target.currency,
            label=f"Refund ({target.currency})",
            help_text=f"Up to {most}. Enter 0 to restock without a refund.",
        )
        self.skus = {f"restock_{index}": sku for index, sku in enumerate(sorted(target.units))}
        left = recovery.restockable(target)
        for name, sku in self.skus.items():
            self.fields[name] = CountField(
                label=f"Restock {sku}",
                help_text=f"Units to put back on sale, up to {left[sku]}.",
                min_value=0,
                required=False,
            )
        self.order_fields(["amount", *self.skus])

    @property
    def summary(self) -> str:
        """What each line cost the buyer, which is what a return of it usually refunds."""
        order, lines = self.target, []
        for item in order.items:
            added_tax = 0 if order.tax_included else item["tax"]
            paid = item["unit_price"] * item["quantity"] - item["discount"] + added_tax
            lines.append(
                f"{money.display(paid, order.currency)} for {item['quantity']} {item['sku']}"
            )
        return (
            f"Of {money.display(order.total, order.currency)}, the buyer paid {', '.join(lines)}."
        )

    @property
    def details(self) -> list[str]:
        return [*self._earlier_returns(), *self._money_gone_otherwise()]

    def _money_gone_otherwise(self) -> Iterator[str]:
        if statement := payments.statement(self.target.id):
            balance, show = statement.balance, partial(money.display, currency=statement.currency)
            if balance.withdrawn:
                yield f"The buyer's bank has taken back {show(balance.withdrawn)} already."
            if balance.overpaid:
                yield f"The buyer was overpaid by {show(balance.overpaid)}, which counts as paid."

    def _earlier_returns(self) -> list[str]:
        return [
            f"Earlier return, {timezone.localtime(each.created_at):%Y-%m-%d %H:%M}, {each.actor}: "
            f"{money.display(each.amount, self.target.currency)} refunded"
            f"{''.join(f', {units} of {sku} restocked' for sku, units in each.restock.items())}. "
            f"{each.reason}"
            for each in self.target.returns.order_by("created_at")
        ]

    def clean(self) -> dict[str, Any]:
        restock = {sku: self.cleaned_data.pop(name, 0) or 0 for name, sku in self.skus.items()}
        return self.cleaned_data | {"restock": restock}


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
