"""What an import did or would do, or why it cannot."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from shop.errors import Invalid

LISTED = 50  # problems or changes; the rest are only counted

# Told how far the work has come, from 0 to 1.
Progress = Callable[[float], None]


def part(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + share * (end - start))


class Problem(NamedTuple):
    row: int  # as a spreadsheet numbers it
    column: str
    message: str

    def __str__(self) -> str:
        return f"Row {self.row}, column {self.column}: {self.message}"


class Faulty(Invalid):
    """Rows of the file are wrong. `problems` holds the first few."""

    def __init__(self, problems: list[Problem], count: int) -> None:
        listed = f" The first {len(problems)} are listed." if count > len(problems) else ""
        super().__init__(f"The file has {count:,} problem{'s' * (count > 1)}.{listed}")
        self.problems = problems


class Problems:
    """Counts every problem, and keeps those nearest the top of the file."""

    def __init__(self) -> None:
        self._first: list[Problem] = []
        self._count = 0

    def add(self, row: int, column: str, message: str) -> None:
        self._count += 1
        self._first.append(Problem(row, column, message))
        if len(self._first) > 2 * LISTED:
            self._first = sorted(self._first)[:LISTED]

    def raise_if_any(self) -> None:
        if self._count:
            raise Faulty(sorted(self._first)[:LISTED], self._count)


class Change(NamedTuple):
    row: int
    sku: str
    what: str


@dataclass
class Report:
    ignored: list[str]  # the headings that mean nothing to either import
    left: list[str]  # the columns that are for the other import
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    outdated: int = 0  # cells left as they were exported, where the shop has moved on
    changes: list[Change] = field(default_factory=list)  # the first few

    def count(self, row: int, sku: str, *, new: bool, what: Iterable[str]) -> None:
        self.created += new
        self.updated += not new
        if len(self.changes) < LISTED:
            self.changes.append(Change(row, sku, ("new: " if new else "") + ", ".join(what)))

    def __str__(self) -> str:
        return f"{self.created} created, {self.updated} updated, {self.unchanged} unchanged"
