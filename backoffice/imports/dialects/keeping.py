"""Where another program's file says less than Shop knows, what staff have set here stands.

Each rule names the columns of a row that are not to be written to its stored product.
"""

from collections.abc import Iterator

from backoffice.imports.table import Table, Values


def shopify(table: Table, new: Values, old: Values) -> Iterator[str]:
    yield from _grouped_here(table, new, old)
    yield from _taxed_alike(new, old)
    if new.get("weight_grams") == 0:  # what it exports for a weight that was never entered
        yield "weight_grams"
    if set(new.get("categories", ())) <= set(old.get("categories", ())):  # it has no collections
        yield "categories"
    pictured_in = "variant image" if new.get("group") else "image"
    if pictured_in not in table.places and not new.get("images"):
        yield "images"


def woocommerce(table: Table, new: Values, old: Values) -> Iterator[str]:
    """Whoever exports may leave out any column."""
    yield from _grouped_here(table, new, old)
    if "tax_class" not in table.places:
        yield from _taxed_alike(new, old)
    if "tax status" not in table.places and old.get("tax_class") == "exempt":
        yield "tax_class"
    if "position" not in table.places and new.get("group") == old.get("group"):
        yield "position"


def _grouped_here(table: Table, new: Values, old: Values) -> Iterator[str]:
    """It stands alone there, and is in a group that the file knows nothing of."""
    if not new.get("group") and old.get("group") and old["group"] not in table.handles:
        yield from ("group", "options", "position")


def _taxed_alike(new: Values, old: Values) -> Iterator[str]:
    """The file says only whether it is taxed. A rate of zero fits either answer."""
    said, stored = new.get("tax_class"), old.get("tax_class")
    if stored == "zero" or (said == "exempt") == (stored == "exempt"):
        yield "tax_class"
