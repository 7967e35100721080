"""A file's rows under the headings that matter, whatever its format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from backoffice.imports import columns
from backoffice.imports.cells import Cell
from backoffice.imports.columns import COLUMNS
from backoffice.imports.report import Problems, Progress, Report
from shop.errors import Invalid, quoted
from shop.values import numbers

SYNONYMS = {other: name for name, column in COLUMNS.items() for other in column.synonyms}
NUMERIC = [name for name, column in COLUMNS.items() if column.numeric]

MAX_BYTES = 50 * 1024 * 1024
MAX_ROWS = 200_000
MAX_LINES = 1_048_576  # empty rows included; the height of a spreadsheet
HEADER_WITHIN = 100  # rows from the top
BATCH = 2000

TOO_LARGE = f"The file is larger than the limit of {MAX_BYTES // 2**20} MB. Split it."
TOO_MANY_ROWS = f"The file has more than the limit of {MAX_ROWS:,} rows. Split it."


@dataclass(frozen=True, slots=True)
class Options:
    """What a file cannot say for itself."""

    encoding: str = ""  # of a CSV file; UTF-8 if empty
    decimal: str = ""  # the decimal mark of numbers written as text
    sheet: str = ""


class Row(NamedTuple):
    number: int
    cells: dict[str, Cell]


@dataclass(frozen=True, slots=True)
class Header:
    row: int
    headings: Sequence[str]
    positions: dict[str, int]  # of those among COLUMNS

    def blank_report(self, wanted: Sequence[str]) -> Report:
        known = self.positions.values()
        others = (text.strip() for at, text in enumerate(self.headings) if at not in known)
        return Report(
            ignored=[quoted(text) for text in others if text][:20],
            left=[
                column for column in self.positions if COLUMNS[column].kind and column not in wanted
            ],
        )


@dataclass
class Table:
    header: Header
    delimiter: str = ""
    rows: list[Row] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)

    def add(self, number: int, cells: dict[str, Cell]) -> None:
        if number > MAX_LINES:
            raise Invalid(TOO_MANY_ROWS)
        if any(not isinstance(cell, str) or cell.strip() for cell in cells.values()):
            self.rows.append(Row(number, cells))
            if len(self.rows) > MAX_ROWS:
                raise Invalid(TOO_MANY_ROWS)

    def batches(self, progress: Progress) -> Iterator[list[Row]]:
        for start in range(0, len(self.rows), BATCH):
            progress(start / len(self.rows))
            yield self.rows[start : start + BATCH]

    def written_numbers(self) -> Iterator[str]:
        """Prices and counts alike show how this file writes numbers."""
        cells = (row.cells.get(column) for row in self.rows for column in NUMERIC)
        return (cell for cell in cells if isinstance(cell, str))


def find_header(rows: Iterable[Sequence[str]], wanted: Sequence[str]) -> Header | None:
    """The first row that names the SKU and a wanted column. Titles above it are passed over."""
    for number, headings in enumerate(rows, 1):
        names = [_column(heading) for heading in headings]
        if "sku" in names and any(column in names for column in wanted):
            for column in (*columns.of(""), *wanted):
                if names.count(column) > 1:
                    raise Invalid(f"Row {number} has two {column} columns. Remove or rename one.")
            return Header(number, headings, {c: names.index(c) for c in COLUMNS if c in names})
    return None


def no_header(wanted: Sequence[str]) -> str:
    others = f"at least one of {', '.join(wanted)}" if wanted[1:] else wanted[0]
    return (
        f"No header was found: one of the first {HEADER_WITHIN} rows must have the "
        f"column headings sku and {others}."
    )


def _column(heading: str) -> str:
    """Unit_Price (USD) is the price. A price in another currency is some other column."""
    name = " ".join(re.findall(r"[^\W_]+|[$¢-¥₠-⃀%]", heading.casefold()))
    for suffix in numbers.currency_marks():
        if name.endswith(f"price {suffix.casefold()}"):
            name = name[: -len(suffix) - 1]
    return SYNONYMS.get(name, name)
