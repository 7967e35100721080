"""What staff choose when they refund a return, or approve a buyer's request for one."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.html import escape

from orders import amounts
from orders.models import Order, Return
from orders.returns.limits import Item, Limits
from orders.returns.making import Terms
from shop.admin.operations import OnceForm, OperationForm, ReasonForm
from shop.values import money
from shop.values.number_fields import CountField


class TermsForm(OperationForm):
    """Units for each SKU, shipping and an amount. They are checked again under the order's lock."""

    limits: Limits

    @cached_property
    def labels(self) -> dict[str, str]:
        return self.limits.order.item_names

    @property
    def details(self) -> list[str]:
        return [*map(described, self.limits.returns), *self._money_gone_otherwise()]

    def ask_for_units(self, index: int, sku: str, most: int, *, initial: int | None = None) -> None:
        about = f"Up to {most}. {self._price_of(sku)}"
        self._count(f"returned_{index}", f"{self.labels[sku]}: returned", about, most, initial)
        self._count(f"restock_{index}", "Of those, back on sale", "", most, initial)

    def ask_for_unsent(self, index: int, sku: str, most: int) -> None:
        about = f"Up to {most}, which have not left. {self._price_of(sku)}"
        self._count(f"unsent_{index}", f"{self.labels[sku]}: do not send", about, most)

    def ask_for_money(self) -> None:
        if paid := self.limits.paid_for_shipping:
            label = f"Refund shipping, {self._shown(paid)}"
            self.fields["shipping"] = forms.BooleanField(label=label, required=False)
        currency = self.limits.order.currency
        self.fields["amount"] = money.MoneyFormField(
            currency=currency,
            required=False,
            label=f"Another amount ({currency})",
            help_text=(
                "Leave it empty to refund what was paid for the above. "
                f"Up to {self._shown(self.limits.refundable)}, or 0 for no refund."
            ),
        )
        self.fields["reason"] = self.fields.pop("reason")

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        items, shipping = tuple(self._items()), data.get("shipping", False)
        terms = Terms(items=items, shipping=shipping, amount=data.get("amount"))
        return {"terms": terms, "reason": data.get("reason", "")}

    def _money_gone_otherwise(self) -> Iterator[str]:
        if payment := self.limits.payment:
            if taken := payment.balance.withdrawn:
                yield f"The buyer's bank has taken back {self._shown(taken)} already."
            if excess := payment.balance.overpaid:
                yield f"The buyer was overpaid by {self._shown(excess)}, which counts as paid."

    def _items(self) -> Iterator[Item]:
        data = self.cleaned_data
        for index, sku in enumerate(self.labels):
            returned, restock, unsent = (
                data.get(f"{name}_{index}") or 0 for name in ("returned", "restock", "unsent")
            )
            if restock > returned and f"returned_{index}" not in self.errors:
                self.add_error(f"restock_{index}", "That is more than are returned.")
            items = (
                Item(sku, restock, restock=True),
                Item(sku, returned - restock),
                Item(sku, unsent, restock=not data.get("write_off"), unsent=True),
            )
            yield from (item for item in items if item.quantity > 0)

    def _count(
        self, name: str, label: str, about: str, most: int, initial: int | None = None
    ) -> None:
        self.fields[name] = CountField(
            label=label,
            help_text=escape(about),  # the admin takes it for HTML
            initial=initial,
            min_value=0,
            max_value=most,
            required=False,
            error_messages={"max_value": f"At most {most}."},
        )

    @cached_property
    def _parts(self) -> dict[str, list[amounts.Part]]:
        by_sku = defaultdict(list)
        for part in amounts.parts(self.limits.order).values():
            by_sku[part.sku].append(part)
        return by_sku

    def _price_of(self, sku: str) -> str:
        paid = [f"{self._shown(p.amount)} for {p.quantity}" for p in self._parts[sku]]
        return f"{sku}. The buyer paid {' and '.join(paid)}."

    def _shown(self, amount: int) -> str:
        return money.display(amount, self.limits.order.currency)


class ReturnForm(TermsForm, OnceForm):
    def __init__(self, *args: Any, target: Order) -> None:
        super().__init__(*args, target=target)
        self.limits = limits = Limits(target)
        for index, sku in enumerate(self.labels):
            if limits.sent[sku]:
                self.ask_for_units(index, sku, limits.sent[sku])
            if limits.unsent[sku]:
                self.ask_for_unsent(index, sku, limits.unsent[sku])
        if limits.unsent:
            self.fields["write_off"] = forms.BooleanField(
                label="The units not sent are missing or damaged",
                help_text="Otherwise they go back on sale.",
                required=False,
            )
        self.ask_for_money()


class ApproveForm(TermsForm):
    reason = forms.CharField(
        label="Note", required=False, max_length=500, widget=forms.Textarea({"rows": 2, "cols": 60})
    )

    def __init__(self, *args: Any, target: Return) -> None:
        super().__init__(*args, target=target)
        self.limits, asked = Limits(target.order, besides=target), target.units()
        for index, sku in enumerate(self.labels):
            if asked[sku]:
                self.ask_for_units(index, sku, asked[sku], initial=asked[sku])
        self.ask_for_money()

    @property
    def summary(self) -> str:
        return _asked(self.target)

    def clean(self) -> dict[str, Any]:
        if self.target.status != Return.Status.REQUESTED:
            raise forms.ValidationError(f"{self.target} has been decided already.")
        return super().clean()


class RejectForm(ReasonForm):
    def __init__(self, *args: Any, target: Return) -> None:
        super().__init__(*args, target=target)
        reason = self.fields["reason"]
        reason.help_text = "The buyer sees this, on their order's page and by e-mail."

    @property
    def summary(self) -> str:
        return _asked(self.target)


def contents(each: Return) -> str:
    goods = [
        f"{item['quantity']} {item['sku']}"
        + " not sent" * item["unsent"]
        + " (restocked)" * item["restock"]
        for item in each.items
    ]
    return ", ".join(goods + ["shipping"] * each.shipping) or "goodwill"


def described(each: Return) -> str:
    when = f"{timezone.localtime(each.created_at):%Y-%m-%d %H:%M}"
    if each.status == each.Status.REQUESTED:
        return f"{each}, {when}. The buyer asks to return {contents(each)}."
    amount = money.display(each.amount, each.currency)
    return f"{each}, {when}, {each.actor}: {amount} for {contents(each)}. {each.note}"


def _asked(each: Return) -> str:
    return f"{each.order}: the buyer asks to return {contents(each)}. {each.note}"
