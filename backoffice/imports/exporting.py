"""Every product, in a file that the imports read back unchanged."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import IO

from backoffice.imports import csv_files, xlsx_files
from backoffice.imports.table import BATCH, COLUMNS
from catalog import contract as catalog
from inventory import contract as inventory
from shop.values import money

WRITERS = {"csv": csv_files.write, "xlsx": xlsx_files.write}


def export(file: IO[bytes], *, format: str, with_stock: bool = True) -> None:
    WRITERS[format](_rows(catalog.all_listings(), with_stock), file)


def _rows(
    listings: Iterator[catalog.Listing], with_stock: bool
) -> Iterator[Sequence[str | Decimal | int | None]]:
    width = len(COLUMNS) if with_stock else COLUMNS.index("stock")
    yield COLUMNS[:width]
    while batch := list(islice(listings, BATCH)):
        levels = inventory.levels([p.sku for p in batch] if with_stock else [])
        for p in batch:
            stock = levels[p.sku].on_hand if p.sku in levels else None
            yield (p.sku, p.name, money.to_major(p.price), p.description, stock)[:width]
