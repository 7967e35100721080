"""Finding products and groups for staff, on sale or not, without reading the whole catalogue.

The tiles' indexes name those on sale that may match. The others have an index of their own.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Q, QuerySet
from more_itertools import chunked

from catalog import categories
from catalog.models import Placement, Product, ProductGroup, Tile
from catalog.search import find
from shop.db import bulk
from shop.directory import Found

BATCH = 20_000
MOST_TILES, MOST_FOUND = 200, 1000
NEWEST = 1000  # are read whole, so a small shop finds any part of a word
SMALL_CATEGORY = 2000  # tiles; a larger one fills a page sooner by reading the products in order


def find_products(search: str) -> Found:
    """Those whose SKU or name holds each word."""
    tiles = find(search, limit=MOST_TILES + 1)
    return _sifted(Product, "sku", search, tiles, [*_shown_by(_tiles(tiles)), _off_sale()])


def find_groups(search: str) -> Found:
    """Those whose handle or name holds each word."""
    tiles = find(search, limit=MOST_TILES + 1)
    named = ProductGroup.objects.filter(handle=search.strip()).values("pk")
    likely = [_tiles(tiles).values("group"), _off_sale().values("group"), named]
    return _sifted(ProductGroup, "handle", search, tiles, likely)


def skus_on_sale() -> Iterator[list[str]]:
    """In batches, and in order."""
    skus = (sku for (sku,) in bulk.scan(Product.objects.filter(active=True), "sku", page=BATCH))
    return chunked(skus, BATCH)


def in_category(products: QuerySet[Product], path: str) -> QuerySet[Product]:
    """Those that name it, or one below it."""
    placed = Placement.objects.filter(category=categories.lineage(path)[-1].slug)
    if not placed[SMALL_CATEGORY:].exists():
        tiles = Tile.objects.filter(pk__in=placed.values("tile"))
        products = products.filter(pk__in=_off_sale().union(*_shown_by(tiles)))
    return products.filter(categories.within(path))


def _tiles(ids: Sequence[int]) -> QuerySet[Tile]:
    return Tile.objects.filter(pk__in=ids)


def _shown_by(tiles: QuerySet[Tile]) -> list[Any]:
    variants = Product.objects.filter(group__in=tiles.values("group"))
    return [tiles.values("pk"), variants.values("pk")]


def _off_sale() -> Any:
    return Product.objects.filter(active=False).values("pk")


def _sifted(model: Any, key: str, search: str, tiles: Sequence[int], likely: list[Any]) -> Found:
    ids = model.objects.values_list("pk", flat=True)
    older = ids.order_by("-pk")[NEWEST : NEWEST + 1].first() or 0
    rows = model.objects.filter(pk__in=ids.filter(pk__gt=older).union(*likely, all=True))
    for word in search.replace('"', " ").split():
        rows = rows.filter(Q(**{f"{key}__icontains": word}) | Q(name__icontains=word))
    keys = list(rows.values_list(key, flat=True)[: MOST_FOUND + 1])
    too_many = len(keys) > MOST_FOUND or (older > 0 and len(tiles) > MOST_TILES)
    return Found(keys[:MOST_FOUND], too_many)
