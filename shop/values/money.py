"""Money is a whole number of minor units: cents, yen, fils."""

from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from babel import Locale
from babel.numbers import format_currency, get_currency_precision
from django import forms
from django.conf import settings
from django.core.validators import MaxValueValidator
from django.db import models

from shop import language
from shop.values import numbers
from shop.values.number_fields import Typed

MAX_AMOUNT = 99_999_999  # the most that every payment method takes


@cache
def places(currency: str) -> int:
    return get_currency_precision(currency)


def to_major(amount: int, currency: str = "") -> Decimal:
    """1999 → Decimal("19.99"), with exactly the currency's decimal places."""
    return Decimal(amount).scaleb(-places(currency or settings.SHOP_CURRENCY))


def to_minor(amount: Decimal, currency: str = "") -> int:
    """Decimal("19.99") → 1999. Never rounds: a ValueError says what is wrong with the amount."""
    currency = currency or settings.SHOP_CURRENCY
    if not amount.is_finite() or not 0 <= amount <= to_major(MAX_AMOUNT, currency):
        raise ValueError(f"An amount must be from 0 to {to_major(MAX_AMOUNT, currency)}.")
    if amount != amount.quantize(to_major(1, currency)):
        raise ValueError(f"{currency} has {places(currency)} decimal places.")
    return int(amount.scaleb(places(currency)))


def plain(amount: int, currency: str = "") -> str:
    """1999 → "19.99 USD", for journals and logs."""
    return f"{to_major(amount, currency)} {currency or settings.SHOP_CURRENCY}"


def display(amount: int, currency: str = "") -> str:
    """1999 → "$19.99", as the reader's language writes it."""
    return _display(amount, currency or settings.SHOP_CURRENCY, language.locale())


@lru_cache(4096)  # prices recur, and Babel is slow
def _display(amount: int, currency: str, locale: Locale) -> str:
    return format_currency(to_major(amount, currency), currency, locale=locale)


class MoneyFormField(Typed, forms.DecimalField):
    """Typed and shown in major units; cleans to minor units."""

    def __init__(self, *, currency: str = "", **kwargs: Any) -> None:
        self.currency = currency
        super().__init__(**kwargs)

    def read(self, text: str) -> Decimal:
        return numbers.TYPED.price(text, self.currency)

    def prepare_value(self, value: Any) -> Any:
        return to_major(value, self.currency) if isinstance(value, int) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> int | None:
        amount = super().clean(value)
        try:
            return None if amount is None else to_minor(amount, self.currency)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class MoneyField(models.PositiveBigIntegerField):
    default_validators = [MaxValueValidator(MAX_AMOUNT)]

    def formfield(self, *args: Any, **kwargs: Any) -> forms.Field | None:
        kwargs |= {"form_class": MoneyFormField, "widget": None}  # not the admin's number input
        return super().formfield(*args, **kwargs)
