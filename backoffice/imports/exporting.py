"""Every product, in a file that the imports read back unchanged, however old it is."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import IO

from backoffice.imports import columns, csv_files, marks, xlsx_files
from backoffice.imports.table import BATCH
from catalog import contract as catalog
from inventory import contract as inventory

WRITERS = {"csv": csv_files.write, "xlsx": xlsx_files.write}


def export(file: IO[bytes], *, format: str, with_stock: bool = True) -> None:
    WRITERS[format](_rows(with_stock), file)


def _rows(with_stock: bool) -> Iterator[Sequence[str | Decimal | int | None]]:
    shown = [each for each in columns.COLUMNS.values() if with_stock or each.kind != "stock"]
    products = catalog.all_values(columns.of("products"))
    yield [column.name for column in shown]
    while batch := list(islice(products, BATCH)):
        levels = inventory.levels([product["sku"] for product in batch] if with_stock else [])
        for row in batch:
            level = levels.get(row["sku"])
            counted = {"stock": level.on_hand if level else 0} if with_stock else {}
            row[columns.MARKS.name] = marks.of(row | counted)
            row["stock"] = level.on_hand if level else None
            yield [column.written(row[column.name]) for column in shown]
