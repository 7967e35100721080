"""From rows to values. A cell that has none is noted as a problem, so that one run finds all."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

from more_itertools import chunked

from backoffice.imports import cells, headers
from backoffice.imports.columns import COLUMNS
from backoffice.imports.report import Progress
from backoffice.imports.table import BATCH, Options, Row, Table
from shop.errors import Invalid, quoted
from shop.values.numbers import Ambiguous, Notation


class Reader:
    def __init__(self, table: Table, options: Options, columns: Sequence[str]) -> None:
        self.table, self.options = table, options
        self.notation = Notation(
            table.written_numbers(), decimal=options.decimal, delimiter=table.delimiter
        )
        self.readers = {column: self._reader(column) for column in ("sku", *columns)}
        self.rows: dict[str, int] = {}  # where each SKU stands

    def batches(self, progress: Progress) -> Iterator[list[dict[str, Any]]]:
        """The values of each row that is right. What a row leaves alone is left out."""
        done, total = 0, len(self.table.records)
        rows = self.table.header.dialect.rows(self.table, self.options)
        for batch in chunked(rows, BATCH):
            progress(done / total)
            done += len(batch)
            yield [values for row in batch if (values := self._read(row))]

    def problem(self, number: int, column: str, message: str) -> None:
        self.table.problems.add(number, self.table.header.columns.get(column, column), message)

    def _reader(self, column: str) -> Callable[[cells.Cell], Any]:
        """Cells repeat, so each is read once and the rows share its value."""
        read = COLUMNS[column].read
        if read is cells.grams:
            unit = headers.grams_per_unit(self.table.header.heading(column))
            read = partial(cells.grams, per_unit=unit)
        notation = self.notation
        return lru_cache(BATCH)(lambda cell: read(cells.value(cell), notation))

    def _read(self, row: Row) -> dict[str, Any] | None:
        values, wrong = {}, []
        for column, cell in row.cells.items():
            try:
                if (read := self.readers.get(column)) and (value := read(cell)) is not cells.KEEP:
                    values[column] = value
            except Ambiguous as error:
                wrong.append((column, f"{error} Or {self.options.controls.decimal}."))
            except (ValueError, Invalid) as error:
                wrong.append((column, str(error)))
        sku = values.get("sku")
        if sku and (first := self.rows.setdefault(sku, row.number)) != row.number:
            repeated = f"The SKU {quoted(sku)} is repeated: it is also in row {first}."
            wrong.append(("sku", f"{repeated} Keep one row for each SKU."))
        for column, message in wrong:
            if origin := row.origins.get(column):
                origin[0].problem(origin[1], message)
            else:
                self.problem(row.number, column, message)
        return None if wrong else values
