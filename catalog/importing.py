"""Products in bulk."""

from collections.abc import Collection, Iterator, Sequence

from django.conf import settings

from catalog.models import Product, currency_changed
from catalog.prices import Listing
from catalog.tiles import reindexing
from shop.db import bulk
from shop.errors import Conflict

BATCH = 2000  # rows in memory at once, which also keeps the pauses in a transaction short


def stored_listings(skus: Collection[str]) -> dict[str, Listing]:
    """These products, on sale or not."""
    _require_shop_currency()
    return {
        p.sku: Listing(p.sku, p.name, p.price, p.description)
        for p in bulk.fetch(Product, skus, by="sku")
    }


def all_listings() -> Iterator[Listing]:
    """Every product, on sale or not, by SKU."""
    _require_shop_currency()
    rows = bulk.scan(Product.objects.all(), "sku", "name", "price", "description")
    return (Listing(*row) for row in rows)


def save_listings(listings: Collection[Listing], *, fields: Sequence[str]) -> None:
    """Add the new products and set `fields` of the others, all or nothing.

    Checkout only reads the catalog, so it never waits for this.
    """
    with reindexing([listing.sku for listing in listings]):
        _save(listings, fields)


def _save(listings: Collection[Listing], fields: Sequence[str]) -> None:
    ordered = sorted(listings, key=lambda listing: listing.sku)
    for start in range(0, len(ordered), BATCH):
        batch = {listing.sku: listing for listing in ordered[start : start + BATCH]}
        known = bulk.fetch(Product, batch, by="sku", lock=True)
        for product in known:
            listing = batch.pop(product.sku)
            for field in fields:
                setattr(product, field, getattr(listing, field))
        bulk.update(known, fields)
        new = [
            Product(sku=p.sku, name=p.name, price=p.price, description=p.description)
            for p in batch.values()
        ]
        if bulk.insert(new, skip_existing=True) < len(new):
            raise Conflict("Someone added one of these products at the same moment. Try again.")


def _require_shop_currency() -> None:
    """Every price is in one currency, so any product speaks for all."""
    stored = Product.objects.values_list("currency", flat=True).first()
    if stored not in (None, settings.SHOP_CURRENCY):
        raise Conflict(currency_changed(str(stored)))
