"""A file's rows under the headings that matter, whatever its format and whoever wrote it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple

from backoffice.imports import cells
from backoffice.imports.cells import Cell
from backoffice.imports.report import Heading, Notes, Problems
from shop.db import clock
from shop.errors import Invalid

Values = Mapping[str, Any]  # by column

MAX_BYTES = 50 * 1024 * 1024
MAX_ROWS = 200_000
MAX_LINES = 1_048_576  # empty rows included; the height of a spreadsheet
BATCH = 2000

TOO_LARGE = f"The file is larger than the limit of {MAX_BYTES // 2**20} MB. Split it."
TOO_MANY_ROWS = f"The file has more than the limit of {MAX_ROWS:,} rows. Split it."


class Controls(NamedTuple):
    """How a message tells the user to set each option. These are the admin's."""

    encoding: str = "choose its Encoding below"
    decimal: str = "choose the Decimal mark below"
    sheet: str = "Enter one as the Sheet below"
    columns: str = "match its headings to columns under Columns below"


@dataclass(frozen=True, slots=True)
class Options:
    """What a file cannot say for itself."""

    encoding: str = ""  # of a CSV file; Unicode if empty
    decimal: str = ""  # the decimal mark of numbers written as text
    sheet: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)  # by heading; empty ignores it
    as_of: datetime = field(default_factory=clock.now)  # which decides whether a sale is on
    controls: Controls = field(default_factory=Controls)


class Row(NamedTuple):
    """One product, in Shop's columns."""

    number: int
    cells: dict[str, Cell]
    # The record and field of each cell that was not taken from its column's usual place.
    origins: Mapping[str, tuple[Record, str]] = MappingProxyType({})


@dataclass(frozen=True, slots=True)
class Dialect:
    """How one program lays out its products."""

    origin: str
    recognises: Callable[[Collection[str]], bool]  # a header, by its plain headings
    fields: Mapping[str, str]  # by plain heading; those with a column's name are that column
    sources: Mapping[str, Sequence[str]]  # the other fields that each column is made from
    numeric: Sequence[str]  # the fields that show how the file writes numbers
    rows: Callable[[Table, Options], Iterator[Row]]
    # Given a row's values and the stored ones, the columns in which the stored ones stand.
    keeps: Callable[[Table, Values, Values], Iterable[str]] = lambda table, new, old: ()

    def heading(self, field: str) -> str:
        return next(heading for heading, each in self.fields.items() if each == field)


@dataclass(frozen=True, slots=True)
class Header:
    row: int
    headings: Sequence[str]
    dialect: Dialect
    positions: dict[str, int]  # of the dialect's fields
    columns: dict[str, str]  # those that the file gives, each with its name in messages
    matchable: Sequence[Heading]

    @property
    def numeric(self) -> list[str]:
        return [field for field in self.dialect.numeric if field in self.positions]

    def heading(self, field: str) -> str:
        return legible(self.headings[self.positions[field]]) if field in self.positions else ""


@dataclass(slots=True)
class Record:
    """A row of the file, by its dialect's fields. One that the file lacks is blank."""

    table: Table
    number: int
    cells: tuple[Cell, ...]

    def __getitem__(self, field: str) -> Cell:
        at = self.table.places.get(field)
        return "" if at is None else self.cells[at]

    def __setitem__(self, field: str, cell: Cell) -> None:
        at = self.table.places[field]
        self.cells = (*self.cells[:at], cell, *self.cells[at + 1 :])

    def text(self, field: str) -> str:
        """As a spreadsheet shows it. A cell that has no text is a problem, and then blank."""
        if (at := self.table.places.get(field)) is None or (cell := self.cells[at]) == "":
            return ""
        if isinstance(cell, str):
            return cells.tidy(cell) if "\r" in cell else cell.strip()
        try:
            return str(cell) if isinstance(cell, bool) else cells.shown(cells.value(cell))
        except ValueError as error:
            self.refuse(field, str(error))
            return ""

    def problem(self, field: str, why: str) -> None:
        self.table.problems.add(self.number, self.table.header.heading(field) or field, why)

    def refuse(self, field: str, why: str) -> None:
        """A rule goes on as if the cell were blank, so the problem is noted once."""
        self.problem(field, why)
        if field in self.table.places:
            self[field] = ""

    def note(self, what: str) -> None:
        self.table.notes.add(self.number, what)


class Table:
    def __init__(self, header: Header, delimiter: str = "") -> None:
        self.header, self.delimiter = header, delimiter
        self.places = {field: at for at, field in enumerate(header.positions)}
        self.records: list[Record] = []
        self.handles: set[str] = set()  # that another program's products have, or would as groups
        self.problems, self.notes = Problems(), Notes()
        self._recent: dict[Cell, Cell] = {}

    def add(self, number: int, row: Sequence[Cell]) -> None:
        """A cell for each of the header's fields. Rows near each other share equal cells."""
        if number > MAX_LINES:
            raise Invalid(TOO_MANY_ROWS)
        if any(not isinstance(cell, str) or cell.strip() for cell in row):
            cells = tuple(map(self._recent.setdefault, row, row, strict=True))
            self.records.append(Record(self, number, cells))
            if len(self.records) > MAX_ROWS:
                raise Invalid(TOO_MANY_ROWS)
            if len(self.records) % BATCH == 0:
                self._recent.clear()

    def drain(self) -> Iterator[Record]:
        """Each record, once, so that its memory is free for what is made from it."""
        self.records.reverse()
        while self.records:
            yield self.records.pop()

    def written_numbers(self) -> Iterator[str]:
        """Prices and counts alike show how this file writes numbers."""
        places = [self.places[field] for field in self.header.numeric]
        written = (record.cells[at] for record in self.records for at in places)
        return (cell for cell in written if isinstance(cell, str))


@lru_cache
def legible(heading: str) -> str:
    return "".join(filter(str.isprintable, " ".join(heading.split())))
