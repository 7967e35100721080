"""Importing products: sku, name, price and description."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from backoffice.imports.cells import Reader, tidy
from backoffice.imports.report import Progress
from backoffice.imports.table import Table
from catalog import contract as catalog
from shop.errors import quoted
from shop.values import money

COLUMNS = ("name", "price", "description")
NEEDED = ("name", "price")  # by a new product


class ProductImport:
    label = "Products"
    columns: tuple[str, ...] = COLUMNS
    permissions: tuple[str, ...] = ("catalog.add_product", "catalog.change_product")

    def __init__(self, table: Table, reader: Reader) -> None:
        self.table, self.reader = table, reader
        self.given = [column for column in COLUMNS if column in table.header.positions]
        self.report = table.header.blank_report(COLUMNS)
        self.listings: list[catalog.Listing] = []

    def check(self, progress: Progress) -> None:
        for batch in self.table.batches(progress):
            rows = [values for row in batch if (values := self.reader.read(row, *self.given))]
            stored = catalog.stored_listings([values["sku"] for values in rows])
            for values in rows:
                row = self.reader.rows[values["sku"]]
                if old := stored.get(values["sku"]):
                    self._update(row, old, values)
                else:
                    self._create(row, values)

    def save(self, *, actor: str, source: str) -> None:
        catalog.save_listings(self.listings, fields=self.given)

    def _create(self, row: int, values: dict[str, Any]) -> None:
        if missing := [column for column in NEEDED if column not in values]:
            self.table.problems.add(
                row,
                missing[0],
                f"{quoted(values['sku'])} is a new product, so the file needs a column headed "
                f"{' and one headed '.join(missing)}.",
            )
            return
        self.listings.append(new := catalog.Listing(**values))
        self.report.count(row, new.sku, new=True, what=(_shown(new, column) for column in NEEDED))

    def _update(self, row: int, old: catalog.Listing, values: dict[str, Any]) -> None:
        old = replace(old, name=tidy(old.name), description=tidy(old.description))
        if (new := replace(old, **values)) == old:
            self.report.unchanged += 1
        else:
            self.listings.append(new)
            self.report.count(row, new.sku, new=False, what=_differences(old, new))


def _differences(old: catalog.Listing, new: catalog.Listing) -> Iterator[str]:
    for column in COLUMNS:
        if getattr(old, column) != getattr(new, column):
            yield f"{column} {_shown(old, column)} → {_shown(new, column)}"


def _shown(listing: catalog.Listing, column: str) -> str:
    return money.plain(listing.price) if column == "price" else quoted(getattr(listing, column))
