"""The pages of a refund by hand. Each passes on the very amount or refund that it showed."""

from typing import Any

from django import forms

from orders.models import Order
from payments import contract as payments
from shop.admin.operations import ReasonForm
from shop.values import money

NONE_TAKEN_OVER = "No refund of this order is taken over."


class RefundForm(ReasonForm):
    def __init__(self, *args: Any, target: Order) -> None:
        super().__init__(*args, target=target)
        statement = payments.statement(target.id)
        self.balance = statement.balance if statement else payments.Balance()
        self.taken_over = statement.taken_over if statement else None
        self.handed_back = statement.handed_back if statement else []

    def show(self, amount: int) -> str:
        return money.display(amount, self.target.currency)

    @property
    def details(self) -> list[str]:
        sums = {
            "Charged": self.balance.charged,
            "Refunded so far": self.balance.refunded,
            "Taken back by the buyer's bank": self.balance.withdrawn,
        }
        return [f"{name}: {self.show(amount)}" for name, amount in sums.items() if amount]


class TakeOverForm(RefundForm):
    @property
    def summary(self) -> str:
        return f"{self.target.email} is owed {self.show(self.balance.owed)}."

    def clean(self) -> dict[str, Any]:
        return self.cleaned_data | {"amount": self.balance.owed}


class RecordForm(RefundForm):
    """A refund that was handed back can be recorded too, since somebody may have paid it anyway."""

    def __init__(self, *args: Any, target: Order) -> None:
        super().__init__(*args, target=target)
        self.fields["reason"].help_text = "How it was paid, such as the bank transfer's reference."
        refunds = filter(None, [self.taken_over, *reversed(self.handed_back)])
        self.refunds = {str(refund.id): refund for refund in refunds}
        if len(self.refunds) > 1:
            self.fields["refund"] = forms.ChoiceField(
                label="Which was paid",
                choices={key: self._describe(refund) for key, refund in self.refunds.items()},
                widget=forms.RadioSelect,
            )
            self.order_fields(["refund"])

    def _describe(self, refund: payments.RefundLine) -> str:
        words = f"{self.show(refund.amount)}, taken over by {refund.actor}."
        if refund is not self.taken_over:
            return f"{words} {refund.detail.rstrip('.')}. If paid anyway, it may be an overpayment."
        if refund.amount > self.balance.owed:
            return f"{words} Only {self.show(self.balance.owed)} is owed: the rest is overpaid."
        return words

    @property
    def summary(self) -> str:
        if len(self.refunds) != 1:
            return "" if self.refunds else NONE_TAKEN_OVER
        (refund,) = self.refunds.values()
        return f"Confirm that {self.show(refund.amount)} has been paid to {self.target.email}."

    @property
    def details(self) -> list[str]:
        only = [] if "refund" in self.fields else map(self._describe, self.refunds.values())
        return [*only, *super().details]

    def pinned(self) -> object:
        return [super().pinned(), self.refunds]

    def clean(self) -> dict[str, Any]:
        if not self.refunds:
            raise forms.ValidationError(NONE_TAKEN_OVER)
        refund = self.refunds[self.cleaned_data.pop("refund", next(iter(self.refunds)))]
        chosen = {"refund_id": refund.id, "handed_back": refund is not self.taken_over}
        return self.cleaned_data | chosen


class HandBackForm(RefundForm):
    def __init__(self, *args: Any, target: Order) -> None:
        super().__init__(*args, target=target)
        if refund := self.taken_over:
            self.fields["unpaid"] = forms.BooleanField(
                label=f"I have made sure that {refund.actor} has not paid it, and will not",
                error_messages={"required": "If it was paid, the buyer would be paid twice."},
            )
            self.order_fields(["unpaid"])

    @property
    def summary(self) -> str:
        if not (refund := self.taken_over):
            return NONE_TAKEN_OVER
        return f"{refund.actor} took over a refund of {self.show(refund.amount)}."

    def pinned(self) -> object:
        return [super().pinned(), self.taken_over]

    def clean(self) -> dict[str, Any]:
        if not self.taken_over:
            raise forms.ValidationError(NONE_TAKEN_OVER)
        self.cleaned_data.pop("unpaid", None)
        return self.cleaned_data | {"refund_id": self.taken_over.id}
