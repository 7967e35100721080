"""WooCommerce's product export. A variable row is a group, and its variations name it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import lru_cache
from html import unescape
from itertools import chain, takewhile

from backoffice.imports import lists
from backoffice.imports.cells import Cell
from backoffice.imports.dialects import keeping, rules, woocommerce_terms, wordpress
from backoffice.imports.dialects.rules import is_blank
from backoffice.imports.dialects.woocommerce_headings import ATTRIBUTES, FIELDS
from backoffice.imports.table import Dialect, Options, Record, Row, Table
from catalog import contract as catalog
from shop.errors import quoted

SOURCES = {
    "sku": ("id",),
    "description": ("summary",),
    "description_format": ("description", "summary"),
    "compare_at_price": ("sale price",),
    "tax_class": ("tax status",),
    "ships": ("type",),
    "tracked": ("stock",),
    "options": ("attribute 1 value s",),
    "position": ("group",),
    "group_name": ("name",),
    "group_description": ("description", "summary"),
    "group_description_format": ("description", "summary"),
    "group_images": ("images",),
}
NOT_SOLD = {
    "grouped": "A grouped product was left out, though not its parts",
    "external": "An external product was left out",
}
OTHER_TYPE = "A product of another type, such as a subscription or a bundle, was left out"
NO_PRICE = "A product without a price was left out"
NO_VARIATIONS = "A variable product with no variation to sell was left out"
ORPHAN = "A variation without a variable parent was left out"
ANY_VALUE = 'A variation for "any" value of an attribute has no such option'
NOT_OPTIONS = "Attributes that no variation uses were left out"
HIDDEN = "A product hidden from the catalog or from search is listed like any other"
DOWNLOADS = "A download's files are not delivered"


def recognises(headings: Collection[str]) -> bool:
    return {"type", "price"} <= set(map(FIELDS.get, headings)) and "price" not in headings


def rows(table: Table, options: Options) -> Iterator[Row]:
    products, variations = _sorted_out(table)
    skus = rules.Skus(chain(filter(_is_sold, products), *variations.values()))
    table.handles.update(map(_handle, products))
    products.reverse()
    while products:
        if _is_sold(product := products.pop()):
            _note_unused_attributes(product, [])
            cells = {"sku": skus.of(product, _identity(product)), "group": "", "options": ""}
            yield _row(product, product, options.as_of, _shared(product) | cells)
        elif own := variations.pop(product.number, None):
            yield from _group(product, own, skus, options.as_of)
        else:
            product.note(NO_VARIATIONS)


def _sorted_out(table: Table) -> tuple[list[Record], dict[int, list[Record]]]:
    """The simple and variable products, and the variations by their parent's row."""
    parents = {
        key: each for each in table.records if _type(each) != "variation" for key in _keys(each)
    }
    products, variations = [], defaultdict(list)
    for record in table.drain():
        kind, key = _type(record), record.text("group").removeprefix("'")
        if kind not in ("simple", "variable", "variation"):
            record.note(NOT_SOLD.get(kind, OTHER_TYPE))
        elif kind != "variable" and is_blank(record["price"]) and is_blank(record["sale price"]):
            record.note(NO_PRICE)
        elif kind != "variation":
            products.append(record)
        elif key and key not in parents:
            record.refuse("group", f"No row has the SKU or ID {quoted(key)}. Export all products.")
        elif key and _type(parents[key]) == "variable":
            variations[parents[key].number].append(record)
        else:
            record.note(ORPHAN)
    return products, variations


def _group(parent: Record, own: list[Record], skus: rules.Skus, now: datetime) -> Iterator[Row]:
    handle, shared = _handle(parent), _shared(parent)
    described = _described(parent) | {"name": shared["name"]}
    _note_unused_attributes(parent, own)
    for position, variation in enumerate(sorted(own, key=_place)):
        attributes = _attributes(variation)
        if not all(attributes.values()):
            variation.note(ANY_VALUE)
        chosen = [[name, value] for name, value in attributes.items() if value]
        cells = shared | {
            "sku": skus.of(variation, _identity(variation, handle, *attributes.values())),
            "group": handle,
            "options": catalog.write_options(chosen),
            "position": str(position),
        }
        if position == 0:
            cells |= {f"group_{field}": cell for field, cell in described.items()}
        yield _row(variation, parent, now, cells)


def _handle(product: Record) -> str:
    return rules.written_sku(product).replace("/", "-") or rules.derived(_identity(product))


def _type(record: Record) -> str:
    return _types(record.text("type"))[0]


@lru_cache
def _types(text: str) -> list[str]:
    """The kind of product first, and then whether it is virtual or downloadable."""
    words = text.casefold().replace(",", " ").split()
    return [next((w for w in words if w not in ("virtual", "downloadable")), "simple"), *words]


def _is_sold(record: Record) -> bool:
    return _type(record) != "variable"


def _keys(record: Record) -> list[str]:
    return [rules.written_sku(record), f"id:{rules.code(record, 'id')}"]


def _identity(record: Record, *otherwise: str) -> list[str]:
    if number := rules.code(record, "id"):
        return [f"wc-{number}"]
    return [*otherwise] or [record.text("name")]


def _place(record: Record) -> float:
    return rules.place(record, "position", blank=0)


def _attributes(record: Record) -> dict[str, str]:
    given = takewhile(record.table.places.__contains__, ATTRIBUTES)
    return {
        unescape(name): unescape(record.text(ATTRIBUTES[field])).replace("\\,", ",")
        for field in given
        if (name := record.text(field))
    }


def _note_unused_attributes(product: Record, variations: list[Record]) -> None:
    unused = _attributes(product).keys()
    if any(all(name not in _attributes(each) for each in variations) for name in unused):
        product.note(NOT_OPTIONS)


def _shared(product: Record) -> dict[str, Cell]:
    if product.text("visibility").casefold() not in ("", "visible"):
        product.note(HIDDEN)
    return {
        "name": rules.name(product, unescape(product.text("name"))),
        "categories": rules.categories(lists.items(unescape(product.text("categories")))),
    }


def _described(record: Record) -> dict[str, Cell]:
    addresses = lists.items(text) if (text := record.text("images")) else []
    text, format = wordpress.content(record.text("summary"), record.text("description"))
    return {
        "description": rules.description(record, text),
        "description_format": format,
        "images": rules.images(record, [(url, "") for url in addresses]),
    }


def _row(record: Record, parent: Record, now: datetime, cells: dict[str, Cell]) -> Row:
    if "downloadable" in (types := _types(record.text("type"))):
        record.note(DOWNLOADS)
    row = woocommerce_terms.of(record, parent, now)
    row.cells.update(cells | _described(record), ships="virtual" not in types)
    return row


DIALECT = Dialect(
    origin="WooCommerce",
    recognises=recognises,
    fields=FIELDS,
    sources=SOURCES,
    numeric=("price", "sale price", "stock"),
    rows=rows,
    keeps=keeping.woocommerce,
)
