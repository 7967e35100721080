"""Shopify's product export. Rows with one handle are one product, which the first describes."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator

from backoffice.imports.cells import Cell
from backoffice.imports.dialects import keeping, rules
from backoffice.imports.dialects.rules import is_blank
from backoffice.imports.table import Dialect, Options, Record, Row, Table
from catalog import contract as catalog

OPTIONS = [(f"option{n} name", f"option{n} value") for n in (1, 2, 3)]

# Each field's older heading, and then its current one if that differs.
HEADINGS = {
    "group": ("handle", "url handle"),
    "name": ("title",),
    "description": ("body html", "description"),
    "taxonomy": ("product category",),
    "type": ("type",),
    "collection": ("collection",),
    "status": ("status",),
    "published": ("published", "published on online store"),
    "gift card": ("gift card",),
    **{field: (field,) for pair in OPTIONS for field in pair},
    "sku": ("variant sku", "sku"),
    "price": ("variant price", "price"),
    "compare_at_price": ("variant compare at price", "compare at price"),
    "weight_grams": ("variant grams", "weight value grams"),
    "tracked": ("variant inventory tracker", "inventory tracker"),
    "stock": ("variant inventory qty", "inventory quantity"),
    "policy": ("variant inventory policy", "continue selling when out of stock"),
    "ships": ("variant requires shipping", "requires shipping"),
    "taxable": ("variant taxable", "charge tax"),
    "image": ("image src", "product image url"),
    "image position": ("image position",),
    "image alt": ("image alt text",),
    "variant image": ("variant image", "variant image url"),
}
SOURCES = {
    "sku": ("group",),
    "active": ("status", "published"),
    "tax_class": ("taxable",),
    "categories": ("type", "taxonomy", "collection"),
    "description_format": ("description",),
    "images": ("image", "variant image"),
    "options": ("option1 value",),
    "position": ("option1 value",),
    "group_name": ("name",),
    "group_description": ("description",),
    "group_description_format": ("description",),
    "group_images": ("image",),
}
AS_THEY_ARE = ("price", "compare_at_price", "weight_grams", "ships")
STATUSES = {"active": True, "draft": False, "archived": False, "unlisted": False}
TAX_CLASSES = {word: "standard" if taxed else "exempt" for word, taxed in rules.TRUTHS.items()}
POLICIES = rules.TRUTHS | {"continue": True, "deny": False}

UNLISTED = "An unlisted product is off sale, since everything on sale is listed"
GIFT_CARD = "A gift card is an ordinary product here, and issues no code"
UNCOUNTED = "A quantity was left out where Shopify does not track the stock"
NO_QUANTITY = "Tracked stock has no quantity in the file, as when a shop has several locations"


def recognises(headings: Collection[str]) -> bool:
    """Not by a handle alone, which its inventory export and other files have too."""
    if "url handle" in headings:
        return "option1 value" in headings or ("title" in headings and "name" not in headings)
    return "handle" in headings and ("variant price" in headings or "variant sku" in headings)


def rows(table: Table, options: Options) -> Iterator[Row]:
    skus = rules.Skus(table.records)
    products: dict[str, list[Record]] = defaultdict(list)
    for record in table.drain():
        if handle := record.text("group"):
            products[handle].append(record)
        else:
            record.refuse("group", "This cell is blank. Fill it in, or remove the row.")
    table.handles.update(products)
    for handle in list(products):
        yield from _product(handle, products.pop(handle), skus)


def _product(handle: str, records: list[Record], skus: rules.Skus) -> Iterator[Row]:
    head = next((record for record in records if record.text("name")), records[0])
    variants = [record for record in records if _is_variant(record)] or [head]
    choices = [_options(head, variant) for variant in variants]
    gallery = [(each.text("image"), each.text("image alt")) for each in sorted(records, key=_place)]
    shared, alts = _shared(head), dict(gallery)
    described: dict[str, Cell] = {
        "description": rules.description(head, head.text("description")),
        "description_format": "html",
    }
    is_group = any(choices) or len(variants) > 1
    if is_group:
        described |= {"name": shared["name"], "images": rules.images(head, gallery)}
        described = {f"group_{field}": cell for field, cell in described.items()}
    for position, (variant, chosen) in enumerate(zip(variants, choices, strict=True)):
        picture = variant.text("variant image")
        pictures = [(picture, alts.get(picture, "")), *(() if is_group else gallery)]
        cells = {
            "sku": skus.of(variant, [handle, *(value for _, value in chosen)]),
            **shared,
            **{field: variant[field] for field in AS_THEY_ARE},
            **_stock(variant),
            "tax_class": rules.word(variant, "taxable", TAX_CLASSES, "", "yes or no"),
            "images": rules.images(variant, pictures),
            "options": catalog.write_options(chosen),
            "position": str(position),
        }
        if is_group or "option1 value" in variant.table.places:  # otherwise the file cannot tell
            cells["group"] = handle if is_group else ""
        yield Row(variant.number, cells if position else cells | described)


def _is_variant(record: Record) -> bool:
    """Otherwise the row only adds an image."""
    return not all(is_blank(record[field]) for field in ("price", "option1 value", "sku"))


def _options(head: Record, variant: Record) -> list[list[str]]:
    chosen = [
        [head.text(name) or variant.text(name) or name.split()[0].capitalize(), text]
        for name, value in OPTIONS
        if (text := variant.text(value))
    ]
    return [] if len(chosen) == 1 and chosen[0][1] == "Default Title" else chosen


def _place(record: Record) -> float:
    return rules.place(record, "image position", blank=math.inf)


def _shared(head: Record) -> dict[str, Cell]:
    is_active = rules.word(head, "status", STATUSES, True, "active, draft or archived")
    if head.text("status").casefold() == "unlisted":
        head.note(UNLISTED)
    if rules.truth(head, "gift card", blank=False):
        head.note(GIFT_CARD)
    return {
        "name": rules.name(head, head.text("name")),
        "active": rules.truth(head, "published", blank=True) and is_active,
        "categories": rules.categories(map(head.text, SOURCES["categories"])),
    }


def _stock(variant: Record) -> dict[str, Cell]:
    if "tracked" in variant.table.places and is_blank(variant["tracked"]):
        if variant.text("stock") not in ("", "0"):
            variant.note(UNCOUNTED)
        return {"tracked": False}
    if is_blank(variant["stock"]):
        variant.note(NO_QUANTITY)
    if rules.word(variant, "policy", POLICIES, False, "continue or deny"):
        variant.note(rules.BACKORDERS)
    return {"tracked": True, "stock": rules.quantity(variant)}


DIALECT = Dialect(
    origin="Shopify",
    recognises=recognises,
    fields={heading: field for field, headings in HEADINGS.items() for heading in headings},
    sources=SOURCES,
    numeric=("price", "compare_at_price", "stock", "weight_grams"),
    rows=rows,
    keeps=keeping.shopify,
)
