"""What a cell can hold, and the value that it gives. A `ValueError` says why it gives none."""

import re
from decimal import Decimal
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError

from shop.errors import quoted
from shop.values import money
from shop.values.numbers import SIGNIFICANT, Notation
from shop.values.skus import validate_sku

MAX_NAME, MAX_DESCRIPTION = 200, 30_000
EXACT_DIGITS = 15  # of a number in a spreadsheet

UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
SHORTENED = re.compile(r"\d([.,]\d+)?E\+\d\d")  # what a spreadsheet makes of a barcode
PADDED = re.compile(r"0+(?:\.(0+))?")  # number formats such as 00000 and 0.00
AS_TEXT = "Format the column as text, and enter it again."

# A spreadsheet saves TRUE and FALSE in its own language.
YES = {"yes", "y", "true", "1", "on", "active", "ja", "wahr", "vrai", "verdadero", "vero", "waar"}
NO = {"no", "n", "false", "0", "off", "inactive", "nein", "falsch", "faux", "falso", "onwaar"}


class Number(NamedTuple):
    value: int | float
    format: str


class Unreadable(NamedTuple):
    reason: str


Value = str | Number | bool
Cell = Value | Unreadable


def value(cell: Cell) -> Value:
    if isinstance(cell, Unreadable):
        raise ValueError(cell.reason)
    return tidy(cell) if isinstance(cell, str) else cell


def sku(cell: Value, notation: Notation) -> str:
    text = _shown(cell).strip("\u200b\ufeff ")
    try:
        validate_sku(_required(text))
    except ValidationError as error:
        raise ValueError(f"{quoted(text)} cannot be used. {error.message}") from None
    if SHORTENED.fullmatch(text):
        raise ValueError(f"A spreadsheet has shortened this SKU to {text}. {AS_TEXT}")
    return text


def name(cell: Value, notation: Notation) -> str:
    return _text(_required(cell), MAX_NAME)


def free_text(cell: Value, notation: Notation) -> str:
    return _text(cell, MAX_DESCRIPTION)


def price(cell: Value, notation: Notation) -> int:
    amount = notation.price(_required(cell)) if isinstance(cell, str) else _exact(cell)
    try:
        return money.to_minor(amount)
    except ValueError as error:
        raise ValueError(f"{amount} cannot be a price. {error}") from None


def units(cell: Value, notation: Notation) -> int | None:
    if cell == "":
        return None
    count = notation.count(cell) if isinstance(cell, str) else _exact(cell)
    if not count.is_finite() or count < 0 or count != count.to_integral_value():
        raise ValueError(f"{count} is not a whole number of units, from 0 up.")
    return int(count)


def truth(cell: Value, notation: Notation) -> bool | None:
    if isinstance(cell, bool):
        return cell
    word = cell.casefold() if isinstance(cell, str) else f"{cell.value:g}"
    if word and word not in YES and word not in NO:
        raise ValueError(f"{quoted(word)} is neither yes nor no.")
    return word in YES if word else None


def tidy(text: str) -> str:
    """Text differs in neither its line ends nor the space around it."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def comparable(stored: Any) -> Any:
    """A stored value, as its cell would be read."""
    return tidy(stored) if isinstance(stored, str) else stored


def _required(cell: Value) -> Any:
    if cell == "":
        raise ValueError("This cell is blank. Fill it in, or remove the row.")
    return cell


def _text(cell: Value, limit: int) -> str:
    text = _shown(cell)
    if len(text) > limit:
        raise ValueError(f"This has {len(text):,} characters, and the limit is {limit:,}.")
    if found := UNSTORABLE.search(text):
        raise ValueError(f"The character {found[0]!r} cannot be stored. Remove it.")
    return text


def _number(cell: Number | bool) -> Number:
    if isinstance(cell, bool):
        raise ValueError(
            f"The spreadsheet holds the truth value {cell} here. Enter text or a number."
        )
    return cell


def _exact(cell: Number | bool) -> Decimal:
    return SIGNIFICANT.create_decimal(str(_number(cell).value))


def _shown(cell: Value) -> str:
    """A number where text belongs is what the spreadsheet shows: 42 formatted 00000 is 00042."""
    if isinstance(cell, str):
        return cell
    cell = _number(cell)
    if not abs(cell.value) < 10**EXACT_DIGITS:
        raise ValueError(f"A spreadsheet keeps only {EXACT_DIGITS} digits of a number. {AS_TEXT}")
    if cell.format.casefold() in ("general", "@"):
        return f"{cell.value:.{EXACT_DIGITS}g}"
    if padded := PADDED.fullmatch(cell.format):
        shown = f"{cell.value:0{len(cell.format)}.{len(padded[1] or '')}f}"
        if float(shown) == cell.value:
            return shown
    raise ValueError(f"This is the number {cell.value}, shown as {quoted(cell.format)}. {AS_TEXT}")
