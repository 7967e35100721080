"""Reading the environment, and the few values that several settings modules need."""

from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

django_stubs_ext.monkeypatch()  # lets annotations subscript Django's generic classes

T = TypeVar("T")

env = environ.Env()


def checked(name: str, default: str, parse: Callable[[str], T], expected: str) -> T:
    """Parse a variable, and name it when its value will not do."""
    text = env.str(name, "").strip() or default
    try:
        return parse(text)
    except (ValueError, ArithmeticError):
        raise ImproperlyConfigured(f"{name} must be {expected}, not {text!r}.") from None


def positive(text: str) -> float:
    if not 0 < (number := float(text)) < 1e9:
        raise ValueError(text)
    return number


def percentage(text: str) -> Decimal:
    if not 0 <= (number := Decimal(text)) <= 100:
        raise ValueError(text)
    return number


def seconds(name: str, default: float) -> float:
    return checked(name, str(default), positive, "a positive number of seconds")


def count(name: str, default: int) -> int:
    return checked(name, str(default), lambda text: int(positive(str(int(text)))), "1 or more")


SHOP_DATA_DIR = Path(env.str("SHOP_DATA_DIR", "data")).expanduser().resolve()
SHOP_REDIS_URL: str = env.str("SHOP_REDIS_URL", "")
