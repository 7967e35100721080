"""The form that corrects an order's address."""

from typing import Any

from django import forms

from orders.models import Order
from shop.admin.operations import OperationForm
from shop.values import addresses


def _part(max_length: int, label: str | None = None) -> forms.CharField:
    widget = forms.TextInput({"class": "vTextField"})
    return forms.CharField(label=label, max_length=max_length, required=False, widget=widget)


class AddressForm(OperationForm):
    name = _part(200)
    line1 = _part(200, "Address")
    line2 = _part(200, "Second line")
    city = _part(100)
    region = _part(100, "State or region")
    postal_code = _part(20)

    def __init__(self, *args: Any, target: Order) -> None:
        super().__init__(*args, target=target)
        self.initial.update(target.address)

    @property
    def summary(self) -> str:
        return f"Now: {', '.join(addresses.lines(self.target.address))}"

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data | {"country": self.target.address["country"]}
        try:
            return {} if self.errors else {"address": addresses.normalize(typed)}
        except addresses.InvalidAddress as error:
            raise forms.ValidationError(dict(error.faults)) from None
