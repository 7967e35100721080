"""From cells to values. A cell that has none is noted as a problem, so that one run finds all."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError

from backoffice.imports.table import Cell, Number, Options, Row, Table, Unreadable
from shop.errors import quoted
from shop.values import money
from shop.values.numbers import SIGNIFICANT, Ambiguous, Notation
from shop.values.skus import validate_sku

MAX_NAME, MAX_DESCRIPTION = 200, 30_000
EXACT_DIGITS = 15  # of a number in a spreadsheet

UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
SHORTENED = re.compile(r"\d([.,]\d+)?E\+\d\d")  # what a spreadsheet makes of a barcode
PADDED = re.compile(r"0+(?:\.(0+))?")  # number formats such as 00000 and 0.00
STATE_THE_MARK = "Or state the decimal mark (--decimal point or --decimal comma)."
AS_TEXT = "Format the column as text, and enter it again."


class Reader:
    def __init__(self, table: Table, options: Options) -> None:
        self.problems = table.problems
        self.notation = Notation(
            table.written_numbers(), decimal=options.decimal, delimiter=table.delimiter
        )
        self.rows: dict[str, int] = {}  # where each SKU stands
        self._readers: dict[str, Callable[[str | Number], Any]] = {
            "sku": self._sku,
            "name": lambda cell: _text(_required(cell), MAX_NAME),
            "description": lambda cell: _text(cell, MAX_DESCRIPTION),
            "price": self._price,
            "stock": self._stock,
        }

    def read(self, row: Row, *columns: str) -> dict[str, Any] | None:
        """The row's SKU and these columns; None if any is wrong."""
        values = {}
        for column in ("sku", *columns):
            try:
                values[column] = self._readers[column](_tidied(row.cells[column]))
            except Ambiguous as error:
                self.problems.add(row.number, column, f"{error} {STATE_THE_MARK}")
            except ValueError as error:
                self.problems.add(row.number, column, str(error))
        if "sku" in values:
            self.rows[values["sku"]] = row.number
        return values if len(values) > len(columns) else None

    def _sku(self, cell: str | Number) -> str:
        sku = _shown(cell) if isinstance(cell, Number) else cell.strip("\u200b\ufeff ")
        try:
            validate_sku(_required(sku))
        except ValidationError as error:
            raise ValueError(f"{quoted(sku)} cannot be used. {error.message}") from None
        if SHORTENED.fullmatch(sku):
            raise ValueError(f"A spreadsheet has shortened this SKU to {sku}. {AS_TEXT}")
        if sku in self.rows:
            raise ValueError(
                f"The SKU {quoted(sku)} is repeated: it is also in row {self.rows[sku]}. "
                f"Keep one row for each SKU."
            )
        return sku

    def _price(self, cell: str | Number) -> int:
        amount = _exact(cell) if isinstance(cell, Number) else self.notation.price(_required(cell))
        try:
            return money.to_minor(amount)
        except ValueError as error:
            raise ValueError(f"{amount} cannot be a price. {error}") from None

    def _stock(self, cell: str | Number) -> int | None:
        if cell == "":
            return None
        units = _exact(cell) if isinstance(cell, Number) else self.notation.count(cell)
        if not units.is_finite() or units < 0 or units != units.to_integral_value():
            raise ValueError(f"{units} is not a whole number of units, from 0 up.")
        return int(units)


def tidy(text: str) -> str:
    """Text differs in neither its line ends nor the space around it."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _tidied(cell: Cell) -> str | Number:
    if isinstance(cell, Unreadable):
        raise ValueError(cell.reason)
    return tidy(cell) if isinstance(cell, str) else cell


def _required(cell: str | Number) -> Any:
    if cell == "":
        raise ValueError("This cell is blank. Fill it in, or remove the row.")
    return cell


def _text(cell: str | Number, limit: int) -> str:
    text = _shown(cell) if isinstance(cell, Number) else cell
    if len(text) > limit:
        raise ValueError(f"This has {len(text):,} characters, and the limit is {limit:,}.")
    if found := UNSTORABLE.search(text):
        raise ValueError(f"The character {found[0]!r} cannot be stored. Remove it.")
    return text


def _exact(cell: Number) -> Decimal:
    return SIGNIFICANT.create_decimal(str(cell.value))


def _shown(cell: Number) -> str:
    """A number where text belongs is what the spreadsheet shows: 42 formatted 00000 is 00042."""
    if not abs(cell.value) < 10**EXACT_DIGITS:
        raise ValueError(f"A spreadsheet keeps only {EXACT_DIGITS} digits of a number. {AS_TEXT}")
    if cell.format.casefold() in ("general", "@"):
        return f"{cell.value:.{EXACT_DIGITS}g}"
    if padded := PADDED.fullmatch(cell.format):
        shown = f"{cell.value:0{len(cell.format)}.{len(padded[1] or '')}f}"
        if float(shown) == cell.value:
            return shown
    raise ValueError(f"This is the number {cell.value}, shown as {quoted(cell.format)}. {AS_TEXT}")
