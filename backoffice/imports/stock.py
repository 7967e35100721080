"""Importing stock: each SKU's units on hand, reserved ones included."""

from collections.abc import Collection, Mapping
from typing import Any

from backoffice.imports import columns
from backoffice.imports.comparing import Import
from backoffice.imports.table import Values
from catalog import contract as catalog
from inventory import contract as inventory
from shop.errors import quoted


class StockImport(Import):
    label = "Stock"
    columns = columns.of("stock")
    permissions = ("inventory.adjust_stock",)

    def stored(self, skus: Collection[str]) -> Mapping[str, Values]:
        self.listed, self.levels = catalog.stored_values(skus, ()), inventory.levels(skus)
        return {
            sku: {"stock": level.on_hand, "tracked": level.tracked}
            for sku, level in self.levels.items()
            if sku in self.listed
        }

    def check_row(self, sku: str, row: dict[str, Any], old: Values | None, exported: str) -> None:
        if old is None and row.get("tracked"):  # as a SKU is before it has any stock
            del row["tracked"]
        super().check_row(sku, row, old, exported)

    def allows(self, key: str, edit: catalog.Edit) -> bool:
        if key not in self.listed:
            advice = "Correct the SKU, or import the product first."
            self.problem(key, "sku", f"{quoted(key)} is not in the catalog. {advice}")
            return False
        level = self.levels.get(key) or inventory.Level(key, 0, 0)
        if objection := "stock" in edit.after and level.objection(edit.after["stock"]):
            self.problem(key, "stock", objection)
        return not objection

    def save(self, *, actor: str, source: str) -> None:
        counted = {sku: edit for sku, edit in self.edits.items() if "stock" in edit.after}
        try:
            inventory.set_on_hand(
                {sku: edit.after["stock"] for sku, edit in counted.items()},
                expected={sku: e.before["stock"] if e.before else 0 for sku, e in counted.items()},
                tracked={
                    s: e.after["tracked"] for s, e in self.edits.items() if "tracked" in e.after
                },
                actor=actor,
                reason=f"Imported from {source}",
            )
        except inventory.Miscounted as error:  # units were reserved or have left since the check
            for sku, objection in error.objections.items():
                self.problem(sku, "stock", objection)
