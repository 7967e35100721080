"""Every product, in a file that the imports read back unchanged, however old it is."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import IO, Any

from backoffice.imports import columns, marks
from backoffice.imports.columns import GROUP_FIELDS, OF_GROUP
from catalog import contract as catalog
from inventory import contract as inventory
from shop.values.spreadsheets import write_csv

FORMATS = ("csv", "xlsx")


def export(file: IO[bytes], *, format: str, with_stock: bool = True) -> None:
    if format == "xlsx":
        from backoffice.imports import xlsx_files

        xlsx_files.write(_rows(with_stock), file)
    else:
        write_csv(_rows(with_stock), file)


def _rows(with_stock: bool) -> Iterator[Sequence[str | Decimal | int | None]]:
    shown = [each for each in columns.COLUMNS.values() if with_stock or each.kind != "stock"]
    batches = catalog.all_values([c for c in columns.of("products") if c not in GROUP_FIELDS])
    described: set[str] = set()
    yield [column.name for column in shown]
    for batch in batches:
        _describe_groups(batch, described)
        levels = inventory.levels([product["sku"] for product in batch] if with_stock else [])
        for row in batch:
            level = levels.get(row["sku"]) or inventory.Level(row["sku"], 0, 0)
            if with_stock:
                row |= {"stock": level.on_hand, "tracked": level.tracked}
            row[columns.MARKS.name] = marks.of(row)
            if level.sku not in levels:
                row["stock"] = None
            yield [None if row.get(c.name) is None else c.written(row[c.name]) for c in shown]


def _describe_groups(batch: list[dict[str, Any]], described: set[str]) -> None:
    """Each on its first row alone, so that there is one cell to edit."""
    handles = {row["group"] for row in batch if row["group"]} - described
    groups = catalog.stored_values(handles, list(OF_GROUP), owner="group")
    described |= handles
    for row in batch:
        row |= {OF_GROUP[f].name: value for f, value in groups.pop(row["group"], {}).items()}
