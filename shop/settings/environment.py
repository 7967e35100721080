"""Reading the environment, and the few values that several settings modules need."""

import os
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

django_stubs_ext.monkeypatch()  # lets annotations subscript Django's generic classes


YES, NO = ("true", "yes", "y", "on", "ok", "1"), ("false", "no", "n", "off", "0")


class Verbatim(environ.Env):  # type: ignore[misc]
    """django-environ takes `$abc` for the name of another variable, and `ture` for false."""

    def get_value(self, var: str, cast: Any = None, default: Any = None, **_: Any) -> Any:
        if cast is bool:
            return checked(var, str(default), _boolean, "true or false")
        return self.parse_value(os.environ[var], cast) if var in os.environ else default


env = Verbatim()


def checked[T](name: str, default: str, parse: Callable[[str], T], expected: str) -> T:
    """Parse a variable, and name it when its value will not do."""
    text = env.str(name, "").strip() or default
    try:
        return parse(text)
    except ValueError, ArithmeticError:
        raise ImproperlyConfigured(f"{name} must be {expected}, not {text!r}.") from None


def _boolean(text: str) -> bool:
    if text.lower() not in YES + NO:
        raise ValueError(text)
    return text.lower() in YES


def positive(text: str) -> float:
    if not 0 < (value := float(text)) < 1e9:
        raise ValueError(text)
    return value


def up_to(most: int) -> Callable[[str], Decimal]:
    def parse(text: str) -> Decimal:
        if not 0 <= (value := Decimal(text)) <= most:
            raise ValueError(text)
        return value

    return parse


def number(name: str, *, most: int) -> float:
    return float(checked(name, "0", up_to(most), f"from 0 to {most}"))


def seconds(name: str, default: float) -> float:
    return checked(name, str(default), positive, "a positive number of seconds")


def count(name: str, default: int) -> int:
    return checked(name, str(default), lambda text: int(positive(str(int(text)))), "1 or more")


def _redis_url(text: str) -> str:
    """Spelt so that the broker reads it as the cache does. Left alone, kombu trusts any server."""
    url = urlsplit(text)
    if url.scheme not in ("redis", "rediss") or "://" not in text or url.port == 0:
        raise ValueError(url.scheme)
    query = dict(parse_qsl(url.query))
    if url.scheme == "rediss":
        query = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} | query
        query["ssl_cert_reqs"] = query["ssl_cert_reqs"].lower().removeprefix("cert_")
        if query["ssl_cert_reqs"] not in ("required", "optional", "none"):
            raise ValueError(query["ssl_cert_reqs"])
    return f"{url.scheme}://{url.netloc}{url.path}?{urlencode(query)}".removesuffix("?")


def _redis() -> str:
    try:
        return _redis_url(text) if (text := env.str("SHOP_REDIS_URL", "").strip()) else ""
    except ValueError:  # the value may hold a password, so it is not shown
        raise ImproperlyConfigured(
            "SHOP_REDIS_URL must look like redis://host:6379/0, or rediss:// for TLS."
        ) from None


SHOP_DATA_DIR = Path(env.str("SHOP_DATA_DIR", "data")).expanduser().resolve()
SHOP_REDIS_URL = _redis()
