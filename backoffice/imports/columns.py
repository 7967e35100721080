"""The columns that imports read and exports write, in an export's order."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from backoffice.imports import cells
from shop.errors import quoted
from shop.values import money
from shop.values.numbers import Notation


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # for the products' import, also the product's field
    letter: str  # stands for it in `marks`, which old exports hold: never change or reuse one
    kind: str  # the import that it is for; empty for both
    read: Callable[[cells.Value, Notation], Any]  # None leaves the stored value alone
    shown: Callable[[Any], str] = quoted  # in a preview
    written: Callable[[Any], Any] = lambda value: value  # in an export
    synonyms: tuple[str, ...] = ()
    needed: bool = False  # by a new product
    numeric: bool = False  # so it shows how the file writes numbers
    width: int = 12  # in a spreadsheet


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "no"  # a spreadsheet would translate TRUE


SKU = Column("sku", "k", "", cells.sku, width=20)
MARKS = Column("export check", "", "", cells.free_text)

COLUMNS = {
    column.name: column
    for column in (
        SKU,
        Column(
            "name", "n", "products", cells.name, synonyms=("product name",), needed=True, width=40
        ),
        Column(
            "price",
            "p",
            "products",
            cells.price,
            shown=money.plain,
            written=money.to_major,
            synonyms=("unit price",),
            needed=True,
            numeric=True,
        ),
        Column("description", "d", "products", cells.free_text, width=60),
        Column("stock", "s", "stock", cells.units, shown=str, synonyms=("on hand",), numeric=True),
        Column("active", "a", "products", cells.truth, shown=_yes_or_no, written=_yes_or_no),
        MARKS,
    )
}


def of(kind: str) -> tuple[str, ...]:
    return tuple(name for name, column in COLUMNS.items() if column.kind == kind)
