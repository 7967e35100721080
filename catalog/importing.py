"""Products in bulk."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from catalog.models import Product, currency_changed
from catalog.tiles import reindexing
from shop.db import bulk
from shop.errors import Conflict

BATCH = 2000  # rows in memory at once, which also keeps the pauses in a transaction short


@dataclass(frozen=True, slots=True)
class Edit:
    """New values for some fields, and the values that they are meant to replace."""

    before: Mapping[str, Any] | None  # None for what does not exist yet
    after: Mapping[str, Any]


class Overtaken(Conflict):
    def __init__(self, fields: Mapping[str, str]) -> None:
        super().__init__(f"Someone else has just changed {next(iter(fields))}.")
        self.fields = fields  # one that is no longer as it was, by SKU


def stored_values(skus: Collection[str], fields: Sequence[str]) -> dict[str, dict[str, Any]]:
    """These fields of these products, on sale or not, by SKU."""
    _require_shop_currency()
    products = bulk.fetch(Product, skus, by="sku")
    return {p.sku: {field: getattr(p, field) for field in fields} for p in products}


def all_values(fields: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The SKU and these fields of every product, on sale or not, in the order of their SKUs."""
    _require_shop_currency()
    names = ("sku", *fields)
    return (dict(zip(names, row, strict=True)) for row in bulk.scan(Product.objects.all(), *names))


def save_edits(edits: Mapping[str, Edit]) -> None:
    """Add and change products by SKU, all or nothing.

    Checkout only reads the catalog, so it never waits for this.
    """
    skus = sorted(edits)
    with reindexing(skus):
        for start in range(0, len(skus), BATCH):
            _save({sku: edits[sku] for sku in skus[start : start + BATCH]})


def _save(edits: Mapping[str, Edit]) -> None:
    known = {p.sku: p for p in bulk.fetch(Product, edits, by="sku", lock=True)}
    if overtaken := {
        sku: f for sku, edit in edits.items() if (f := _overtaken(known.get(sku), edit))
    }:
        raise Overtaken(overtaken)
    for sku, product in known.items():
        for field, value in edits[sku].after.items():
            setattr(product, field, value)
    bulk.update(list(known.values()), sorted({f for sku in known for f in edits[sku].after}))
    new = [Product(sku=sku, **edit.after) for sku, edit in edits.items() if sku not in known]
    if bulk.insert(new, skip_existing=True) < len(new):
        raise Conflict("Someone added one of these products at the same moment. Try again.")


def _overtaken(product: Product | None, edit: Edit) -> str:
    if product is None or edit.before is None:
        return "" if product is None and edit.before is None else "sku"
    return next((field for field, was in edit.before.items() if getattr(product, field) != was), "")


def _require_shop_currency() -> None:
    """Every price is in one currency, so any product speaks for all."""
    stored = Product.objects.values_list("currency", flat=True).first()
    if stored not in (None, settings.SHOP_CURRENCY):
        raise Conflict(currency_changed(str(stored)))
