"""What a cell can hold, and the value that it gives. A `ValueError` says why it gives none."""

import re
import unicodedata
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError

from catalog import contract as catalog
from shop.errors import quoted
from shop.values import money
from shop.values.numbers import SIGNIFICANT, Notation
from shop.values.skus import validate_sku

MAX_NAME, MAX_DESCRIPTION = catalog.MAX_NAME_LENGTH, catalog.MAX_DESCRIPTION_LENGTH
MAX_POSITION = 2**31 - 1
EXACT_DIGITS = 15  # of a number in a spreadsheet

UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
SHORTENED = re.compile(r"\d([.,]\d+)?E\+\d\d")  # what a spreadsheet makes of a barcode
PADDED = re.compile(r"0+(?:\.(0+))?")  # number formats such as 00000 and 0.00
TAX_CLASS = re.compile(r"[\w-]{1,64}", re.ASCII)
AS_TEXT = "Format the column as text, and enter it again."

# A spreadsheet saves TRUE and FALSE in its own language.
YES = {"yes", "y", "true", "1", "on", "active", "ja", "wahr", "vrai", "verdadero", "vero", "waar"}
NO = {"no", "n", "false", "0", "off", "inactive", "nein", "falsch", "faux", "falso", "onwaar"}


class Number(NamedTuple):
    value: int | float
    format: str


class Unreadable(NamedTuple):
    reason: str
    date: str = ""  # in ISO form, if it is one


Value = str | Number | bool
Cell = Value | Unreadable

KEEP: Any = object()  # given by a blank cell that leaves the stored value alone


def value(cell: Cell) -> Value:
    if isinstance(cell, Unreadable):
        raise ValueError(cell.reason)
    return tidy(cell) if isinstance(cell, str) else cell


def sku(cell: Value, notation: Notation) -> str:
    text = shown(cell).strip("\u200b\ufeff ")
    try:
        validate_sku(_required(text))
    except ValidationError as error:
        raise ValueError(f"{quoted(text)} cannot be used. {error.message}") from None
    if SHORTENED.fullmatch(text):
        raise ValueError(f"A spreadsheet has shortened this SKU to {text}. {AS_TEXT}")
    return text


def name(cell: Value, notation: Notation) -> str:
    return _text(_required(cell), MAX_NAME)


def group_name(cell: Value, notation: Notation) -> Any:
    return _text(cell, MAX_NAME) or KEEP


def handle(cell: Value, notation: Notation) -> str | None:
    if not (text := _text(cell, catalog.MAX_HANDLE_LENGTH)):
        return None
    try:
        catalog.validate_handle(text)
    except ValidationError as error:
        raise ValueError(f"{quoted(text)} cannot be used. {error.message}") from None
    return text


def text_format(cell: Value, notation: Notation) -> Any:
    if (word := shown(cell).casefold()) not in ("text", "html", ""):
        raise ValueError(f"{quoted(word)} is neither text nor html.")
    return word or KEEP


def tax_class(cell: Value, notation: Notation) -> Any:
    if (text := shown(cell)) and not TAX_CLASS.fullmatch(text):
        raise ValueError(
            f"{quoted(text)} is not a tax class, such as standard, reduced or exempt. "
            "One has up to 64 letters, digits, hyphens and underscores."
        )
    return text or KEEP


def free_text(cell: Value, notation: Notation) -> str:
    return _text(cell, MAX_DESCRIPTION)


def price(cell: Value, notation: Notation) -> int:
    amount = notation.price(_required(cell)) if isinstance(cell, str) else _exact(cell)
    try:
        return money.to_minor(amount)
    except ValueError as error:
        raise ValueError(f"{amount} cannot be a price. {error}") from None


def earlier_price(cell: Value, notation: Notation) -> int | None:
    return None if cell == "" else price(cell, notation)


def grams(cell: Value, notation: Notation, *, per_unit: Decimal = Decimal(1)) -> Any:
    if cell == "":
        return KEEP
    try:
        weight = notation.count(cell) if isinstance(cell, str) else _exact(cell)
    except ValueError as error:
        raise type(error)(str(error).replace("a number of units", "a weight")) from None
    if not weight.is_finite() or not 0 <= weight * per_unit <= catalog.MAX_GRAMS:
        raise ValueError(f"A weight must be from 0 to {catalog.MAX_GRAMS // 1000:,} kg.")
    return int((weight * per_unit).to_integral_value(ROUND_HALF_UP))


def position(cell: Value, notation: Notation) -> Any:
    if (place := units(cell, notation)) is not KEEP and place > MAX_POSITION:
        raise ValueError(f"A position must be from 0 to {MAX_POSITION}.")
    return place


def units(cell: Value, notation: Notation) -> Any:
    if cell == "":
        return KEEP
    count = notation.count(cell) if isinstance(cell, str) else _exact(cell)
    if not count.is_finite() or count < 0 or count != count.to_integral_value():
        raise ValueError(f"{count} is not a whole number of units, from 0 up.")
    return int(count)


def truth(cell: Value, notation: Notation) -> Any:
    if isinstance(cell, bool):
        return cell
    word = cell.casefold() if isinstance(cell, str) else f"{cell.value:g}"
    if word and word not in YES and word not in NO:
        raise ValueError(f"{quoted(word)} is neither yes nor no.")
    return word in YES if word else KEEP


def shown(cell: Value) -> str:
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


def tidy(text: str) -> str:
    """Text differs in neither its line ends nor the space around it."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def comparable(text: str) -> str:
    """The same however a program that saved it writes line ends and accents."""
    return unicodedata.normalize("NFC", tidy(text))


def _required(cell: Value) -> Any:
    if cell == "":
        raise ValueError("This cell is blank. Fill it in, or remove the row.")
    return cell


def _text(cell: Value, limit: int) -> str:
    text = shown(cell)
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
