"""Numbers as people type them and spreadsheets write them, read without guessing."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Context, Decimal
from functools import cache, partial

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_precision, get_currency_symbol, get_group_symbol
from django.conf import settings

from shop.errors import quoted

# More digits than any price or count has, and too few for the noise in 19.990000000000002.
SIGNIFICANT = Context(prec=12)
MAX_LENGTH = 60


def _grammar(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"\d*|[1-9]\d{{0,2}}([{group} '\u2019])(?:\d{{3}}\2)*\d{{3}}"
    lakhs = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}" if group == "," else "(?!)"
    return re.compile(rf"(?=.*\d)({whole}|{lakhs})(?:[{decimal}](?:(\d*)|--?))?")


GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}  # by decimal mark
SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[eE][+-]\d\d")
MINUS = ("-", "\u2212")


class Ambiguous(ValueError):
    """The text has two readings, and nothing settles which."""


class Notation:
    """How one file writes numbers. 1,234 alone has two readings; 19.99 beside it leaves one."""

    def __init__(self, numbers: Iterable[str], *, decimal: str, delimiter: str) -> None:
        self.stated, self.delimiter = decimal, delimiter
        readings = (_readings(_without_currency(t, settings.SHOP_CURRENCY)) for t in set(numbers))
        self.proven = {mark for each in readings if len(each) == 1 for mark in each}

    def price(self, text: str, currency: str = "") -> Decimal:
        currency = currency or settings.SHOP_CURRENCY
        digits, usual = _without_currency(text, currency), partial(self._usual_in_price, currency)
        return self._read(digits, text, f"a price in {currency}", usual=usual)

    def count(self, text: str) -> Decimal:
        if text.isdecimal() and len(text) <= MAX_LENGTH:
            return Decimal(text)
        return self._read(_plain(text), text, "a number of units", usual=self._usual_in_count)

    def percent(self, text: str) -> Decimal:
        """No percentage here has thousands, so 8,875 and 8.875 are the same."""
        digits = _plain(text).removesuffix("%").removeprefix("%").strip()
        return self._read(digits, text, "a percentage", usual=lambda t: "," if "," in t else ".")

    def _usual_in_price(self, currency: str, text: str) -> str:
        """The decimal mark where the currency leaves only one sensible reading; else empty."""
        places, group = get_currency_precision(currency), get_group_symbol(_home(currency))
        if places == 3:  # 1.250 is how dinars are always written
            return "." if self.delimiter == "," and "." in text else ""
        if group == "," and "," in text and (places == 0 or not text[0].isdigit()):
            return "."  # yen have no fractions, and "$1,234" is never a dollar and 23.4 cents
        return "," if group == "." and "." in text and places == 0 else ""

    def _usual_in_count(self, text: str) -> str:
        return "." if self.delimiter == "," and "," in text else ""

    def _read(self, digits: str, text: str, kind: str, *, usual: Callable[[str], str]) -> Decimal:
        readings = _readings(digits)
        if not readings:
            negative = digits.startswith((*MINUS, "(")) and any(map(str.isdigit, digits))
            raise ValueError(f"{quoted(text)} is {'negative' if negative else f'not {kind}'}.")
        if self.stated:
            if self.stated not in readings:
                raise ValueError(f"{quoted(text)} does not have {self.stated!r} as decimal mark.")
            return readings[self.stated]
        low, high = min(readings.values()), max(readings.values())
        if low == high:
            return low
        mark = "".join(self.proven) or usual(_plain(text))
        if mark in readings:  # not if both are proven
            return readings[mark]
        raise Ambiguous(
            f"{quoted(text)} is ambiguous: it may mean {high} or {low.normalize():f}. "
            "Write it without a thousands separator."
        )


def signed(text: str, read: Callable[[str], Decimal]) -> Decimal:
    """For a change, which may be written +12 or -3."""
    text = _plain(text)
    if text[:1] in ("+", *MINUS) and text[1:]:
        return read(text[1:].strip()) * (1 if text[0] == "+" else -1)
    return read(text)


def currency_marks() -> list[str]:
    """The ways to write the shop's currency, longest first."""
    return _marks(settings.SHOP_CURRENCY)


@cache
def _marks(currency: str) -> list[str]:
    symbols = (get_currency_symbol(currency, where) for where in ("en", "en_001", _home(currency)))
    return sorted({currency, *map(_plain, symbols)}, key=len, reverse=True)


@cache
def _home(currency: str) -> Locale:
    """A currency's code begins with its country's."""
    try:
        return Locale.parse(f"und_{currency[:2]}")
    except UnknownLocaleError:
        return Locale("en")


def _plain(text: str) -> str:
    """With ordinary spaces and digits, and without marks of writing direction."""
    if not text.isascii():
        text = "".join(map(_plain_character, text[: 2 * MAX_LENGTH]))
    return text.strip()


def _plain_character(character: str) -> str:
    if character.isnumeric():  # ² and ½ stay, and so are refused
        return str(unicodedata.decimal(character, character))
    if unicodedata.category(character) == "Cf":
        return ""
    return unicodedata.normalize("NFKC", character)


def _without_currency(text: str, currency: str) -> str:
    text = _plain(text)
    for mark in _marks(currency):
        text = text.removeprefix(mark).removesuffix(mark).strip()
    return text


def _readings(digits: str) -> dict[str, Decimal]:
    """The value under each decimal mark that gives it one."""
    if SCIENTIFIC.fullmatch(digits):
        return dict.fromkeys(GRAMMARS, SIGNIFICANT.create_decimal(digits.replace(",", ".")))
    return {
        mark: SIGNIFICANT.plus(Decimal(f"0{''.join(filter(str.isdigit, m[1]))}.{m[3] or ''}"))
        for mark, grammar in GRAMMARS.items()
        if len(digits) <= MAX_LENGTH and (m := grammar.fullmatch(digits))
    }


# A number alone in a form. Forms write numbers as a comma-separated file does.
TYPED = Notation((), decimal="", delimiter=",")


def plain_percent(percent: Decimal) -> str:
    """19.0000 → "19", and 8.2500 → "8.25"."""
    return f"{abs(percent).normalize():f}"
