"""Importing stock: each SKU's units on hand, reserved ones included."""

from backoffice.imports.cells import Reader
from backoffice.imports.report import Progress
from backoffice.imports.table import Table
from catalog import contract as catalog
from inventory import contract as inventory
from shop.errors import quoted


class StockImport:
    label = "Stock"
    columns: tuple[str, ...] = ("stock",)
    permissions: tuple[str, ...] = ("inventory.adjust_stock",)

    def __init__(self, table: Table, reader: Reader) -> None:
        self.table, self.reader = table, reader
        self.report = table.header.blank_report(self.columns)
        self.counts: dict[str, int] = {}  # only those that differ, so that few SKUs are locked

    def check(self, progress: Progress) -> None:
        for batch in self.table.batches(progress):
            rows = [values for row in batch if (values := self.reader.read(row, "stock"))]
            counts = {row["sku"]: row["stock"] for row in rows if row["stock"] is not None}
            self.report.unchanged += len(rows) - len(counts)
            listed, levels = catalog.stored_listings(counts), inventory.levels(counts)
            for sku, units in counts.items():
                if sku in listed:
                    self._count(sku, units, levels.get(sku))
                else:
                    self.table.problems.add(
                        self.reader.rows[sku],
                        "sku",
                        f"{quoted(sku)} is not in the catalog. "
                        f"Correct the SKU, or import the product first.",
                    )

    def save(self, *, actor: str, source: str) -> None:
        try:
            inventory.set_on_hand(self.counts, actor=actor, reason=f"Imported from {source}")
        except inventory.Miscounted as error:  # orders have come in since the check
            for sku, objection in error.objections.items():
                self.table.problems.add(self.reader.rows[sku], "stock", objection)

    def _count(self, sku: str, units: int, level: inventory.Level | None) -> None:
        row = self.reader.rows[sku]
        if objection := (level or inventory.Level(sku, 0, 0)).objection(units):
            self.table.problems.add(row, "stock", objection)
        elif level and level.on_hand == units:
            self.report.unchanged += 1
        else:
            self.counts[sku] = units
            before = f"{level.on_hand} → " if level else ""
            self.report.count(row, sku, new=not level, what=[f"stock {before}{units}"])
