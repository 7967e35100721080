"""Form fields for numbers as people type them.

They are text inputs, because a browser's number input drops what it does not expect: in English,
Chromium sends 19,99 as 1999.
"""

from decimal import Decimal
from typing import Any

from django import forms

from shop.values import numbers


class Typed(forms.Field):
    def __init__(self, *, widget: Any = None, **kwargs: Any) -> None:
        # No `inputmode`: a phone's keypad may lack the minus, or the person's own decimal mark.
        super().__init__(widget=widget or forms.TextInput({"size": 14}), **kwargs)

    def read(self, text: str) -> Any:
        raise NotImplementedError

    def to_python(self, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        try:
            return self.read(value) if value.strip() else None
        except ValueError as error:
            raise forms.ValidationError(str(error), code="invalid") from None


class CountField(Typed, forms.IntegerField):
    def read(self, text: str) -> int:
        count = numbers.signed(text, numbers.TYPED.count)
        if count != count.to_integral_value():
            raise ValueError("Enter a whole number.")
        return int(count)


class NumberField(Typed, forms.DecimalField):
    """A percentage, or some other small decimal. Amounts have `money.MoneyFormField`."""

    def read(self, text: str) -> Decimal:
        return numbers.signed(text, numbers.TYPED.percent)
