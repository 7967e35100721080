"""Buyers read the shop's language. Staff and programs read English, and English is what is stored.

So a process runs in English, and only a buyer's request, or the writing of a letter, leaves it.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import cache

from babel import Locale
from babel.numbers import format_decimal, format_percent
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation

NOT_FOR_BUYERS = ("admin", "api")  # as the first part of a path


def of_buyers() -> translation.override:
    return translation.override(settings.SHOP_LANGUAGE)


def speak_to_buyers(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info[1:].partition("/")[0] in NOT_FOR_BUYERS:
            return get_response(request)
        with of_buyers():
            return get_response(request)

    return middleware


def locale() -> Locale:
    """How the reader writes money, numbers and the names of countries."""
    return _locale(translation.get_language() or settings.LANGUAGE_CODE)


def number(value: Decimal) -> str:
    return format_decimal(value, locale=locale())


def percent(value: Decimal | str) -> str:
    """8.25 → "8.25%", or "8,25 %"."""
    return format_percent(Decimal(value) / 100, locale=locale(), decimal_quantization=False)


@cache
def _locale(language: str) -> Locale:
    return Locale.parse(translation.to_locale(language))
