"""The columns that imports read and exports write, in an export's order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from backoffice.imports import cells, lists
from catalog import contract as catalog
from shop.errors import quoted
from shop.values import money
from shop.values.numbers import Notation


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # for the products' import, also the product's field
    letter: str  # stands for it in `marks`, which old exports hold: never change or reuse one
    read: Callable[[cells.Value, Notation], Any]
    kind: str = "products"  # the import that it is for; empty for both
    shown: Callable[[Any], str] = quoted  # in a preview
    written: Callable[[Any], Any] = lambda value: value  # in an export
    same: Callable[[Any, Any], bool] | None = None  # as the stored value, if not just when equal
    default: Any = cells.KEEP  # what a new product has unless it is given
    synonyms: tuple[str, ...] = ()
    beside: str = ""  # a column without which this heading probably means something else
    needed: bool = False  # by a new product
    numeric: bool = False  # so it shows how the file writes numbers
    width: int = 12  # in a spreadsheet

    def comparable(self, value: Any) -> str:
        return cells.comparable(self.written(value) if isinstance(value, list) else str(value))

    def differs(self, new: Any, old: Any) -> bool:
        if new == old or (self.same and self.same(new, old)):
            return False
        return (
            not isinstance(new, str | list)
            or old is None
            or self.comparable(new) != self.comparable(old)
        )

    def show(self, value: Any) -> str:
        return "none" if value is None or value == [] else self.shown(value)


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "no"  # a spreadsheet would translate TRUE


def _images(links: list[catalog.ImageLink]) -> str:
    return quoted(links[0].url) + (f" and {len(links) - 1} more" if links[1:] else "")


def _listed(write: Callable[[Any], str], show: Callable[[Any], str]) -> dict[str, Any]:
    return {"written": write, "shown": show, "default": [], "width": 30}


MONEY: dict[str, Any] = {"shown": money.plain, "written": money.to_major, "numeric": True}
SWITCH: dict[str, Any] = {"shown": _yes_or_no, "written": _yes_or_no, "default": True}

SKU = Column("sku", "k", cells.sku, kind="", width=20)
MARKS = Column("export check", "", cells.free_text, kind="")
DESCRIPTION = Column("description", "d", cells.free_text, default="", width=60)
FORMAT = Column("description_format", "f", cells.text_format, shown=str, default="text")
IMAGES = Column(
    "images", "i", lists.images, same=catalog.same_images, **_listed(lists.write_images, _images)
)
CATEGORIES = _listed(lists.write_items, lambda paths: " and ".join(map(quoted, paths)))
OPTIONS = _listed(catalog.write_options, lambda pairs: quoted(catalog.write_options(pairs)))

# These describe the row's group, by its field.
OF_GROUP = {
    "name": Column("group_name", "N", cells.group_name, beside="group", width=30),
    "description": replace(DESCRIPTION, name="group_description", letter="D", beside="group"),
    "description_format": replace(
        FORMAT, name="group_description_format", letter="F", beside="group"
    ),
    "images": replace(IMAGES, name="group_images", letter="I", beside="group"),
}
GROUP_FIELDS = {column.name: field for field, column in OF_GROUP.items()}

COLUMNS = {
    column.name: column
    for column in (
        SKU,
        Column("name", "n", cells.name, synonyms=("product name",), needed=True, width=40),
        Column("price", "p", cells.price, synonyms=("unit price",), needed=True, **MONEY),
        DESCRIPTION,
        Column("stock", "s", cells.units, "stock", str, synonyms=("on hand",), numeric=True),
        Column("active", "a", cells.truth, **SWITCH),
        Column("tracked", "t", cells.truth, "stock", **SWITCH),
        Column(
            "compare_at_price",
            "c",
            cells.earlier_price,
            default=None,
            synonyms=("earlier price",),
            **MONEY,
        ),
        Column("tax_class", "x", cells.tax_class, shown=str, default="standard"),
        Column("weight_grams", "w", cells.grams, shown=str, default=0, numeric=True),
        Column("ships", "h", cells.truth, **SWITCH),
        Column("categories", "y", lists.categories, synonyms=("category",), **CATEGORIES),
        FORMAT,
        replace(IMAGES, synonyms=("image url", "image urls")),
        Column("group", "g", cells.handle, default=None, beside="options", width=20),
        Column("options", "o", lists.options, beside="group", **OPTIONS),
        Column("position", "r", cells.position, shown=str, default=0, beside="group"),
        *OF_GROUP.values(),
        MARKS,
    )
}


def of(kind: str) -> tuple[str, ...]:
    return tuple(name for name, column in COLUMNS.items() if column.kind == kind)
