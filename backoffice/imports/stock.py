"""Importing stock: each SKU's units on hand, reserved ones included."""

from collections.abc import Collection, Mapping

from backoffice.imports import columns
from backoffice.imports.comparing import Import, Values
from catalog import contract as catalog
from inventory import contract as inventory
from shop.errors import quoted


class StockImport(Import):
    label = "Stock"
    columns = columns.of("stock")
    permissions = ("inventory.adjust_stock",)

    def stored(self, skus: Collection[str]) -> Mapping[str, Values]:
        self.listed, self.levels = catalog.stored_values(skus, ()), inventory.levels(skus)
        return {sku: {"stock": s.on_hand} for sku, s in self.levels.items() if sku in self.listed}

    def allows(self, sku: str, edit: catalog.Edit) -> bool:
        if sku not in self.listed:
            advice = "Correct the SKU, or import the product first."
            self.problem(sku, "sku", f"{quoted(sku)} is not in the catalog. {advice}")
            return False
        level = self.levels.get(sku) or inventory.Level(sku, 0, 0)
        if objection := level.objection(edit.after["stock"]):
            self.problem(sku, "stock", objection)
        return not objection

    def save(self, *, actor: str, source: str) -> None:
        counts = {sku: edit.after["stock"] for sku, edit in self.edits.items()}
        seen = {sku: edit.before["stock"] if edit.before else 0 for sku, edit in self.edits.items()}
        try:
            inventory.set_on_hand(
                counts, expected=seen, actor=actor, reason=f"Imported from {source}"
            )
        except inventory.Miscounted as error:  # units were reserved or have left since the check
            for sku, objection in error.objections.items():
                self.problem(sku, "stock", objection)
