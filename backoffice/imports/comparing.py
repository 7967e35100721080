"""Which of a file's cells are to be written.

A cell that differs from the shop is not always meant as a change: the shop may have moved on since
the file was exported, or since its preview was read.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from backoffice.imports import marks
from backoffice.imports.columns import COLUMNS, MARKS
from backoffice.imports.reader import Reader
from backoffice.imports.report import Progress, Report
from backoffice.imports.table import Header, Options, Table, Values
from catalog.contract import Edit
from shop.errors import quoted

NEW = ""  # the marks of what did not exist
GROUP = "group/"


@dataclass(frozen=True, slots=True)
class Preview:
    plan: Mapping[str, str]  # by SKU, the marks of the stored values that it would change
    confirmed: bool  # otherwise the file is being checked again, and the plan only limits it


class Import(ABC):
    """Its subjects have keys: a SKU, or "group/" and a handle, since no SKU has a slash."""

    label: str
    columns: tuple[str, ...]
    permissions: tuple[str, ...]

    def __init__(self, table: Table, options: Options, preview: Preview | None) -> None:
        self.table, self.options, self.preview = table, options, preview
        self.given = [column for column in self.columns if column in table.header.columns]
        self.reader = Reader(table, options, [*self.given, MARKS.name])
        self.report = _blank_report(table.header, self.columns)
        self.edits: dict[str, Edit] = {}

    @abstractmethod
    def stored(self, skus: Collection[str]) -> Mapping[str, Values]:
        """The shop's values of the given columns. Called once for each batch of rows."""

    @abstractmethod
    def allows(self, key: str, edit: Edit) -> bool:
        """If not, it notes the problem."""

    @abstractmethod
    def save(self, *, actor: str, source: str) -> None:
        """Write every edit, provided that each `before` still holds under its row's lock."""

    def check(self, progress: Progress) -> None:
        for rows in self.reader.batches(progress):
            stored = self.stored([row["sku"] for row in rows])
            for row in rows:
                sku, exported = row.pop("sku"), row.pop(MARKS.name, "")
                self.check_row(sku, row, stored.get(sku), exported)
        self.report.notes = self.table.notes.lines()

    def check_row(self, sku: str, row: dict[str, Any], old: Values | None, exported: str) -> None:
        if not self.compare(sku, row, old, exported):
            self.report.unchanged += 1
        elif old is None:
            self.report.created += 1
        else:
            self.report.updated += 1

    def plan(self) -> dict[str, str]:
        return {key: marks.of(e.before) if e.before else NEW for key, e in self.edits.items()}

    def problem(self, key: str, column: str, message: str) -> None:
        self.reader.problem(self.reader.rows[key], column, message)

    def compare(self, key: str, row: Values, old: Values | None, exported: str) -> bool:
        """Whether the row makes an edit."""
        changes = row
        if old is not None:
            changes = {c: new for c, new in row.items() if COLUMNS[c].differs(new, old[c])}
        if changes and self.preview:
            changes = self._previewed(self.preview, key, changes, old)
        if changes and exported and old is not None:
            changes = self._edited(exported, key, changes, old)
        if not changes:
            return False
        if old is None:
            edit = Edit(None, {c: new for c, new in changes.items() if new != COLUMNS[c].default})
        else:
            edit = Edit({column: old[column] for column in changes}, changes)
        if self.allows(key, edit):
            self.edits[key] = edit
            number = self.reader.rows[key]
            self.report.list_change(number, named(key), new=old is None, what=in_words(edit))
        return True

    def _previewed(self, preview: Preview, key: str, changes: Values, old: Values | None) -> Values:
        if (seen := preview.plan.get(key)) is None:
            return {}
        if seen == NEW or old is None:
            if preview.confirmed and (seen == NEW) != (old is None):
                since = f"was {'deleted' if old is None else 'added'} after the preview"
                self.problem(key, "group" if is_group(key) else "sku", f"{named(key)} {since}.")
            return changes
        changes = {column: new for column, new in changes.items() if marks.covers(seen, column)}
        for column in changes if preview.confirmed else ():
            if not marks.held(seen, column, old[column]):
                now = _now(key, column, old)
                self.problem(key, column, f"This has changed since the preview. {now}.")
        return changes

    def _edited(self, exported: str, key: str, changes: Values, old: Values) -> Values:
        """The cells that someone has touched since the export."""
        overwrite = f"Export again, or empty this row's {MARKS.name} cell to use the row as it is."
        is_its_own = is_group(key) or marks.held(exported, "sku", key)
        if not (marks.WELL_FORMED.fullmatch(exported) and is_its_own):
            foreign = f"This is not what the export gave {named(key)}."
            self.problem(key, MARKS.name, f"{foreign} {overwrite}")
            return {}
        edited = {c: new for c, new in changes.items() if not marks.held(exported, c, new)}
        self.report.outdated += len(changes) - len(edited)
        for column in edited:
            if marks.covers(exported, column) and not marks.held(exported, column, old[column]):
                both = "This was edited, but has also changed in the shop since the export"
                self.problem(key, column, f"{both}: {_now(key, column, old)}. {overwrite}")
        return edited


def is_group(key: str) -> bool:
    return key.startswith(GROUP)


def named(key: str) -> str:
    return key.replace("/", " ")


def in_words(edit: Edit) -> Iterator[str]:
    for name in filter(edit.after.__contains__, COLUMNS):
        column, value, label = COLUMNS[name], edit.after[name], name.replace("_", " ")
        if edit.before:
            yield f"{label} {column.show(edit.before[name])} → {column.show(value)}"
        else:
            yield column.show(value) if column.needed else f"{label} {column.show(value)}"


def _now(key: str, column: str, old: Values) -> str:
    return f"{named(key)} now has {COLUMNS[column].show(old[column])}"


def _blank_report(header: Header, wanted: Collection[str]) -> Report:
    known = set(header.positions.values())
    others = (text.strip() for at, text in enumerate(header.headings) if at not in known)
    return Report(
        ignored=[quoted(text) for text in others if text],
        left=[column for column in header.columns if COLUMNS[column].kind and column not in wanted],
        origin=header.dialect.origin,
        headings=header.matchable,
    )
