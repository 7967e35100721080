"""From rows to values. A cell that has none is noted as a problem, so that one run finds all."""

from typing import Any

from backoffice.imports import cells
from backoffice.imports.columns import COLUMNS
from backoffice.imports.table import Options, Row, Table
from shop.errors import quoted
from shop.values.numbers import Ambiguous, Notation

STATE_THE_MARK = "Or state the decimal mark (--decimal point or --decimal comma)."


class Reader:
    def __init__(self, table: Table, options: Options) -> None:
        self.problems = table.problems
        self.notation = Notation(
            table.written_numbers(), decimal=options.decimal, delimiter=table.delimiter
        )
        self.rows: dict[str, int] = {}  # where each SKU stands

    def read(self, row: Row, *columns: str) -> dict[str, Any] | None:
        """The row's SKU and these columns; None if any is wrong."""
        values = {}
        for column in ("sku", *columns):
            try:
                values[column] = COLUMNS[column].read(cells.value(row.cells[column]), self.notation)
            except Ambiguous as error:
                self.problems.add(row.number, column, f"{error} {STATE_THE_MARK}")
            except ValueError as error:
                self.problems.add(row.number, column, str(error))
        if "sku" in values and not self._is_first(values["sku"], row.number):
            return None
        return values if len(values) > len(columns) else None

    def _is_first(self, sku: str, number: int) -> bool:
        if (first := self.rows.setdefault(sku, number)) != number:
            repeated = f"The SKU {quoted(sku)} is repeated: it is also in row {first}."
            self.problems.add(number, "sku", f"{repeated} Keep one row for each SKU.")
        return first == number
