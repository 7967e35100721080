"""Returns on a buyer's order page: the form that asks for one, and how each stands."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.models import Order, Return, Seller
from orders.returns import making
from orders.returns.limits import Item, Limits, objection
from shop.db import clock
from shop.errors import KeyReused, Rejected
from shop.values import money
from storefront import outages
from storefront.forms import QuantityField
from storefront.progress import Progress

NOT_NOW = gettext_lazy("Nothing in this order can be returned now.")


class RequestForm(forms.Form):
    """Its key counts the order's returns, so sending one page twice makes one request."""

    key = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**31)
    reason = forms.CharField(
        label=gettext_lazy("Why are you returning it? (optional)"),
        required=False,
        max_length=500,
        widget=forms.Textarea({"rows": 3}),
    )

    def __init__(self, data: Any = None, *, limits: Limits) -> None:
        super().__init__(data, initial={"key": limits.order.return_count}, label_suffix="")
        self.limits, self.names = limits, limits.order.item_names
        for index, (sku, name) in enumerate(self.names.items()):
            most = limits.sent[sku]
            if most or f"quantity_{index}" in self.data:
                self.fields[f"quantity_{index}"] = QuantityField(
                    label=name,
                    help_text=_("How many? Up to %d.") % most,
                    min_value=0,
                    required=False,
                )
        self.fields["reason"] = self.fields.pop("reason")

    @property
    def items(self) -> list[Item]:
        wanted = (self.cleaned_data.get(f"quantity_{index}") for index in range(len(self.names)))
        return [Item(sku, n) for sku, n in zip(self.names, wanted, strict=True) if n]

    def send(self) -> bool:
        """False if it is refused, and the form then says why."""
        reason, key = self.cleaned_data["reason"], str(self.cleaned_data["key"])
        try:
            making.request(self.limits.order, self.items, reason=reason, key=key)
        except KeyReused:
            self.data = dict(self.data.items()) | {"key": self.limits.order.return_count}
            why = _("You have made another request since you opened this page. Check it first.")
            self.add_error(None, why)
        except Rejected as error:
            self._explain(error)
        return not self.errors

    def _explain(self, error: Rejected) -> None:
        """Only what `making.request` says itself is written for buyers."""
        left = Limits(self.limits.order).sent
        for index, sku in enumerate(self.names):
            if (self.cleaned_data.get(f"quantity_{index}") or 0) > left[sku]:
                self.add_error(f"quantity_{index}", _("You can return at most %d.") % left[sku])
        if not self.errors:
            self.add_error(None, str(error) if error.field == "items" else NOT_NOW)


@dataclass(frozen=True, slots=True)
class Shown:
    number: int
    requested: bool
    headline: str
    explanation: str
    lines: list[tuple[str, int, bool]]  # name, quantity, and whether they never left


def context(order: Order, progress: Progress, form: RequestForm | None = None) -> dict[str, Any]:
    """A return that staff began and that came to nothing is none of the buyer's concern."""
    stored = order.returns.order_by("number") if order.return_count else ()
    theirs = [each for each in stored if each.by_buyer or each.status != each.Status.REJECTED]
    return _asking(order, form) | {
        "returns": [_shown(order, each) for each in theirs],
        "send_to": Seller.current() if _awaits_goods(order, theirs) else None,
        "progress": _with_returns(progress, order, theirs),
        "refusals": [why for whys in form.errors.values() for why in whys] if form else [],
    }


def _awaits_goods(order: Order, returns: list[Return]) -> bool:
    return order.ships and any(each.status == each.Status.REQUESTED for each in returns)


def _with_returns(progress: Progress, order: Order, returns: list[Return]) -> Progress:
    unsent = sum((each.units(unsent=True) for each in returns), Counter[str]())
    if unsent == Counter(order.units) and not (order.called_off or order.cancel_requested):
        progress = Progress(_("Nothing to send"), _("No item of this order will be sent."), "good")
    if any(each.status == each.Status.PROCESSING for each in returns):
        return replace(progress, poll_seconds=min(progress.poll_seconds or 5, 5))
    return progress


def _asking(order: Order, form: RequestForm | None) -> dict[str, Any]:
    page: dict[str, Any] = {}
    if objection(order) or not order.delivery_status:
        return {}
    limits = Limits(order)
    try:
        last_day = outages.read("shipping", lambda: limits.last_day)
    except outages.Away:
        return {"returns_away": True}
    if last_day and limits.sent:
        page["last_day"] = last_day
        if timezone.localdate(clock.now()) <= last_day:
            page["return_form"] = form or RequestForm(limits=limits)
    return page


def _shown(order: Order, each: Return) -> Shown:
    names = order.item_names
    lines = [
        (names[sku], quantity, unsent)
        for unsent in (False, True)
        for sku, quantity in each.units(unsent=unsent).items()
    ]
    headline, explanation = _words(each)
    facts = {"amount": money.display(each.amount, each.currency), "reason": each.rejection}
    return Shown(
        each.number, each.status == each.Status.REQUESTED, headline, explanation % facts, lines
    )


def _words(each: Return) -> tuple[str, str]:
    if each.status == Return.Status.REQUESTED:
        return _("Return requested"), _("If all is well with the items, we will refund %(amount)s.")
    if each.status == Return.Status.REJECTED:
        return _("Return declined"), "%(reason)s" if each.rejection else _("Please ask again.")
    if not each.amount:
        return _("Return accepted"), _("No money goes back for it.")
    if each.status == Return.Status.PROCESSING:
        return _("Refund on its way"), _("We are refunding %(amount)s.")
    return _("Refunded"), _("You have had %(amount)s back.")
