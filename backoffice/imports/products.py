"""Importing products, and the groups that their rows describe."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from more_itertools import chunked

from backoffice.imports import columns, marks
from backoffice.imports.columns import GROUP_FIELDS, OF_GROUP
from backoffice.imports.comparing import GROUP, Import, Preview, in_words, is_group, named
from backoffice.imports.report import Progress
from backoffice.imports.table import BATCH, Options, Table, Values
from catalog import contract as catalog
from catalog.contract import Edit
from inventory import contract as inventory
from shop.errors import quoted

NEEDED = [name for name, column in columns.COLUMNS.items() if column.needed]
GROUP_NAME = OF_GROUP["name"].name


@dataclass(slots=True)
class Group:
    """What the rows of one group say about it."""

    cells: dict[str, Any] = field(default_factory=dict)
    exported: str = ""
    first_name: str = ""  # of the variants that join it, which it needs if it is new


class ProductImport(Import):
    label = "Products"
    columns = columns.of("products")
    permissions = ("catalog.add_product", "catalog.change_product")

    def __init__(self, table: Table, options: Options, preview: Preview | None) -> None:
        super().__init__(table, options, preview)
        self.groups: dict[str, Group] = {}  # by handle

    def stored(self, skus: Collection[str]) -> Mapping[str, Values]:
        stored = catalog.stored_values(skus, [c for c in self.given if c not in GROUP_FIELDS])
        levels = inventory.levels([sku for sku in skus if sku not in stored]).values()
        self.stocked = {level.sku for level in levels if level.available or not level.tracked}
        return stored

    def check(self, progress: Progress) -> None:
        super().check(progress)
        fields = [GROUP_FIELDS[column] for column in self.given if column in GROUP_FIELDS]
        for handles in chunked(list(self.groups), BATCH):
            stored = catalog.stored_values(handles, fields, owner="group")
            for handle in handles:
                self._check_group(handle, self.groups.pop(handle), stored.get(handle))

    def check_row(self, sku: str, row: dict[str, Any], old: Values | None, exported: str) -> None:
        described = {column: row.pop(column) for column in GROUP_FIELDS if column in row}
        if GROUP_NAME not in described:  # only the row that names a group can clear its cells
            described = {column: value for column, value in described.items() if value}
        if old is None and not row:
            self.allows(sku, Edit(None, {}))
        if old is not None:
            for column in list(self.table.header.dialect.keeps(self.table, row, old)):
                row.pop(column, None)
        super().check_row(sku, row, old, exported)
        if old is None and sku in self.edits:
            self.report.unstocked += sku not in self.stocked
        if handle := row.get("group"):
            self._describe(handle, sku, described, exported)
            if sku in self.edits and "group" in self.edits[sku].after:
                group = self.groups[handle]
                group.first_name = group.first_name or row.get(
                    "name", handle[: catalog.MAX_NAME_LENGTH]
                )
        elif described:
            nameless = "This is about a group, but the row has none. Empty it, or fill in group."
            self.problem(sku, next(iter(described)), nameless)

    def allows(self, key: str, edit: Edit) -> bool:
        if edit.before or is_group(key):
            return True
        if missing := [name for name in NEEDED if name not in edit.after]:
            header = self.table.header
            headings = " and one headed ".join(map(header.dialect.heading, missing))
            needs = f"{quoted(key)} is a new product, so the file needs a column headed {headings}."
            may_match = self.report.ignored and header.matchable
            advice = f" Or {self.options.controls.columns}." if may_match else ""
            self.problem(key, missing[0], needs + advice)
        return not missing

    def save(self, *, actor: str, source: str) -> None:
        def summary(edit: Edit) -> str:
            if edit.before is None:
                return f"Added from {source}."
            return f"Imported from {source}: {', '.join(in_words(edit))}."

        products = {key: edit for key, edit in self.edits.items() if not is_group(key)}
        groups = {key[len(GROUP) :]: _by_field(e) for key, e in self.edits.items() if is_group(key)}
        try:
            catalog.save_edits(products, groups, actor=actor, summary=summary)
        except catalog.Overtaken as error:
            for key, column in error.fields.items():
                if error.owner == "group":
                    key = GROUP + key
                    column = OF_GROUP[column].name if column in OF_GROUP else "group"
                overtaken = f"Someone changed {named(key)} while the file was being read."
                self.problem(key, column, overtaken)

    def _describe(self, handle: str, sku: str, cells: Values, exported: str) -> None:
        """Any of a group's rows may describe it, but no two differently."""
        key, number = GROUP + handle, self.reader.rows[sku]
        if (group := self.groups.get(handle)) is None:
            group = self.groups[handle] = Group()
        if not group.cells:
            self.reader.rows[key] = number if cells else self.reader.rows.get(key, number)
        if exported and not group.exported and marks.covers(exported, GROUP_NAME):
            group.exported = exported
        for column, value in cells.items():
            if not group.cells.get(column):
                group.cells[column] = value
            elif value and value != group.cells[column]:
                differs = f"Row {self.reader.rows[key]} describes the group {quoted(handle)} too"
                self.problem(
                    sku, column, f"{differs}, and differently. Empty one of the two cells."
                )

    def _check_group(self, handle: str, group: Group, stored: Values | None) -> None:
        if stored is not None:
            old = {OF_GROUP[field].name: value for field, value in stored.items()}
            changed = self.compare(GROUP + handle, group.cells, old, group.exported)
            self.report.changed_groups += changed
        elif group.first_name:
            cells = {GROUP_NAME: group.first_name} | group.cells
            self.report.new_groups += self.compare(GROUP + handle, cells, None, "")


def _by_field(edit: Edit) -> Edit:
    before = edit.before and {GROUP_FIELDS[c]: value for c, value in edit.before.items()}
    return Edit(before, {GROUP_FIELDS[column]: value for column, value in edit.after.items()})
