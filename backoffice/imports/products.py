"""Importing products."""

from collections.abc import Collection, Mapping

from backoffice.imports import columns
from backoffice.imports.comparing import Import, Values
from catalog import contract as catalog
from shop.errors import quoted

NEEDED = [name for name, column in columns.COLUMNS.items() if column.needed]


class ProductImport(Import):
    label = "Products"
    columns = columns.of("products")
    permissions = ("catalog.add_product", "catalog.change_product")

    def stored(self, skus: Collection[str]) -> Mapping[str, Values]:
        return catalog.stored_values(skus, self.given)

    def allows(self, sku: str, edit: catalog.Edit) -> bool:
        if edit.before is None and (missing := [name for name in NEEDED if name not in edit.after]):
            self.problem(
                sku,
                missing[0],
                f"{quoted(sku)} is a new product, so the file needs a column headed "
                f"{' and one headed '.join(missing)}.",
            )
            return False
        return True

    def save(self, *, actor: str, source: str) -> None:
        try:
            catalog.save_edits(self.edits)
        except catalog.Overtaken as error:
            for sku, column in error.fields.items():
                self.problem(sku, column, f"Someone changed {sku} while the file was being read.")
