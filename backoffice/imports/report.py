"""What an import did or would do, or why it cannot."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from shop.errors import Invalid

LISTED = 50  # problems or changes; the rest are only counted
NOTED = 5  # rows that a note names
CHANGING = ("created", "updated", "new_groups", "changed_groups")  # the counts that are changes

# Told how far the work has come, from 0 to 1.
Progress = Callable[[float], None]


def part(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + share * (end - start))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


class Problem(NamedTuple):
    row: int  # as a spreadsheet numbers it
    column: str
    message: str

    def __str__(self) -> str:
        return f"Row {self.row}, column {self.column}: {self.message}"


class Heading(NamedTuple):
    """One that the user may match to a column."""

    text: str
    column: str  # what it means by itself; empty if nothing


class Faulty(Invalid):
    """The file's header or rows are wrong. `problems` holds the first few."""

    def __init__(
        self, message: str, *, problems: Sequence[Problem] = (), headings: Sequence[Heading] = ()
    ) -> None:
        super().__init__(message)
        self.problems, self.headings = problems, headings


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

    def raise_if_any(self, headings: Sequence[Heading]) -> None:
        if count := self._count:
            listed = f" The first {LISTED} are listed." if count > LISTED else ""
            message = f"The file has {counted(count, 'problem')}.{listed}"
            raise Faulty(message, problems=sorted(self._first)[:LISTED], headings=headings)


class Notes:
    """Counts the rows that hold something which cannot be carried over as it is."""

    def __init__(self) -> None:
        self._first: dict[str, list[int]] = defaultdict(list)
        self._counts: Counter[str] = Counter()

    def add(self, row: int, note: str) -> None:
        self._counts[note] += 1
        insort(self._first[note], row)
        del self._first[note][NOTED:]

    def lines(self) -> list[str]:
        return [self._line(note, count) for note, count in sorted(self._counts.items())]

    def _line(self, note: str, count: int) -> str:
        rows = ", ".join(map(str, self._first[note])) + ", …" * (count > NOTED)
        return f"{note}: {counted(count, 'row')} ({rows})."


class Change(NamedTuple):
    row: int
    sku: str
    what: str


@dataclass
class Report:
    ignored: list[str]  # the headings that mean nothing to either import
    left: list[str]  # the columns that are for the other import
    origin: str = ""  # the program whose export the file is, unless it is Shop
    headings: Sequence[Heading] = ()
    notes: Sequence[str] = ()  # what could not be carried over
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    new_groups: int = 0
    changed_groups: int = 0
    unstocked: int = 0  # new products that cannot be bought until they have stock
    outdated: int = 0  # cells left as they were exported, where the shop has moved on
    changes: list[Change] = field(default_factory=list)  # the first few

    @property
    def changing(self) -> int:
        return sum(getattr(self, count) for count in CHANGING)

    def list_change(self, row: int, sku: str, *, new: bool, what: Iterable[str]) -> None:
        if len(self.changes) < LISTED:
            self.changes.append(Change(row, sku, ("new: " if new else "") + ", ".join(what)))

    def __str__(self) -> str:
        return f"{self.created} created, {self.updated} updated, {self.unchanged} unchanged"
