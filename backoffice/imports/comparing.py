"""Which of a file's cells are to be written.

A cell that differs from the shop is not always meant as a change: the shop may have moved on since
the file was exported, or since its preview was read.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from backoffice.imports import marks
from backoffice.imports.cells import comparable
from backoffice.imports.columns import COLUMNS, MARKS
from backoffice.imports.reader import Reader
from backoffice.imports.report import Progress
from backoffice.imports.table import Table
from catalog.contract import Edit

Values = Mapping[str, Any]  # by column

NEW = ""  # the marks of what did not exist


@dataclass(frozen=True, slots=True)
class Preview:
    plan: Mapping[str, str]  # by SKU, the marks of the stored values that it would change
    confirmed: bool  # otherwise the file is being checked again, and the plan only limits it


class Import(ABC):
    label: str
    columns: tuple[str, ...]
    permissions: tuple[str, ...]

    def __init__(self, table: Table, reader: Reader, preview: Preview | None) -> None:
        self.table, self.reader, self.preview = table, reader, preview
        self.given = [column for column in self.columns if column in table.header.positions]
        self.report = table.header.blank_report(self.columns)
        self.edits: dict[str, Edit] = {}

    @abstractmethod
    def stored(self, skus: Collection[str]) -> Mapping[str, Values]:
        """The shop's values of the given columns. Called once for each batch of rows."""

    @abstractmethod
    def allows(self, sku: str, edit: Edit) -> bool:
        """If not, it notes the problem."""

    @abstractmethod
    def save(self, *, actor: str, source: str) -> None:
        """Write every edit, provided that each `before` still holds under its row's lock."""

    def check(self, progress: Progress) -> None:
        exported = [MARKS.name] if MARKS.name in self.table.header.positions else []
        for batch in self.table.batches(progress):
            rows = [
                each for row in batch if (each := self.reader.read(row, *self.given, *exported))
            ]
            stored = self.stored([row["sku"] for row in rows])
            for row in rows:
                sku, was = row.pop("sku"), row.pop(MARKS.name, "")
                self._compare(sku, row, stored.get(sku), was)

    def plan(self) -> dict[str, str]:
        return {sku: marks.of(e.before) if e.before else NEW for sku, e in self.edits.items()}

    def problem(self, sku: str, column: str, message: str) -> None:
        self.table.problems.add(self.reader.rows[sku], column, message)

    def _compare(self, sku: str, row: Values, old: Values | None, exported: str) -> None:
        changes: Values = {
            column: value
            for column, value in row.items()
            if value is not None and (old is None or value != comparable(old[column]))
        }
        if changes and self.preview:
            changes = self._previewed(self.preview, sku, changes, old)
        if changes and exported and old is not None:
            changes = self._edited(exported, sku, changes, old)
        if not changes:
            self.report.unchanged += 1
            return
        edit = Edit(old and {column: old[column] for column in changes}, changes)
        if self.allows(sku, edit):
            self.edits[sku] = edit
            self.report.count(self.reader.rows[sku], sku, new=old is None, what=_in_words(edit))

    def _previewed(self, preview: Preview, sku: str, changes: Values, old: Values | None) -> Values:
        if (seen := preview.plan.get(sku)) is None:
            return {}
        if seen == NEW or old is None:
            if preview.confirmed and (seen == NEW) != (old is None):
                self.problem(
                    sku, "sku", f"{sku} was {'added' if old else 'deleted'} after the preview."
                )
            return changes
        changes = {column: new for column, new in changes.items() if marks.covers(seen, column)}
        for column in changes if preview.confirmed else ():
            if not marks.held(seen, column, old[column]):
                now = COLUMNS[column].shown(old[column])
                self.problem(
                    sku, column, f"This has changed since the preview. {sku} now has {now}."
                )
        return changes

    def _edited(self, exported: str, sku: str, changes: Values, old: Values) -> Values:
        """The cells that someone has touched since the export."""
        overwrite = f"Export again, or empty this row's {MARKS.name} cell to use the row as it is."
        if not (marks.WELL_FORMED.fullmatch(exported) and marks.held(exported, "sku", sku)):
            self.problem(sku, MARKS.name, f"This is not what the export gave {sku}. {overwrite}")
            return {}
        edited = {c: new for c, new in changes.items() if not marks.held(exported, c, new)}
        self.report.outdated += len(changes) - len(edited)
        for column in edited:
            if marks.covers(exported, column) and not marks.held(exported, column, old[column]):
                now = f"{sku} now has {COLUMNS[column].shown(old[column])}"
                both = f"This was edited, but has also changed in the shop since the export: {now}."
                self.problem(sku, column, f"{both} {overwrite}")
        return edited


def _in_words(edit: Edit) -> Iterator[str]:
    for name, value in edit.after.items():
        column = COLUMNS[name]
        if edit.before:
            yield f"{name} {column.shown(edit.before[name])} → {column.shown(value)}"
        elif value != "":
            yield column.shown(value) if column.needed else f"{name} {column.shown(value)}"
