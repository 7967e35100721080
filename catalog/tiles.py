"""Keeps tiles, their categories and the search index in step with the products.

Saving or deleting one product or group does so by a signal. A write in bulk sends none, and goes
inside `reindexing`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from django.db import connections, transaction
from django.db.models import Exists, OuterRef
from more_itertools import chunked

from catalog import descriptions, words
from catalog.categories import Level, lineage
from catalog.models import Category, Placement, Product, ProductGroup, Tile
from shop.db import bulk
from shop.db.setup import is_migrated
from shop.values.folding import fold

PRODUCTS_AT_ONCE, GROUPS_AT_ONCE = 2000, 200

Keys = list[tuple[int, int | None]]  # products' ids, each with its group's

_noted: ContextVar[Keys | None] = ContextVar("products that `reindexing` will follow", default=None)


class Entry(NamedTuple):
    """A tile's columns, and the slugs of its categories."""

    group_id: int | None
    sort_key: str
    name_words: str
    words: str
    slugs: frozenset[str]


@contextmanager
def reindexing(skus: Collection[str] = (), handles: Collection[str] = ()) -> Iterator[None]:
    """A transaction that may add, change, regroup or delete these products and groups."""
    with transaction.atomic(using="catalog"):
        token = _noted.set(before := _keys(skus))
        try:
            yield
        finally:
            _noted.reset(token)
        groups = bulk.having(ProductGroup, "handle", handles).values_list("pk", flat=True)
        _refresh([*before, *_keys(skus)], groups)


def note_group(instance: Product, **signal: Any) -> None:
    """Before a save: the group that a product leaves needs its tile made again too."""
    instance.__dict__["_stored_keys"] = _keys([instance.sku]) if instance.pk else []


def follow_product(instance: Product, origin: object = None, **signal: Any) -> None:
    keys = [*instance.__dict__.pop("_stored_keys", ()), (instance.pk, instance.group_id)]
    if (noted := _noted.get()) is not None:
        noted += keys
    elif not isinstance(origin, ProductGroup):  # which follows once, and not for each variant
        _refresh(keys)


def follow_group(instance: ProductGroup, **signal: Any) -> None:
    _refresh([], [instance.pk])


def fill(using: str, **signal: Any) -> None:
    """After a migration, give a tile to whatever is on sale without one."""
    if using == "catalog" and is_migrated(using):
        missing = Product.objects.filter(
            ~Exists(Tile.objects.filter(pk=OuterRef("pk"))),
            ~Exists(Tile.objects.filter(group=OuterRef("group"))),
            active=True,
        )
        _refresh(list(missing.values_list("pk", "group")))


def _keys(skus: Collection[str]) -> Keys:
    return list(bulk.having(Product, "sku", skus).values_list("pk", "group"))


@transaction.atomic(using="catalog")
def _refresh(keys: Keys, group_ids: Iterable[int] = ()) -> None:
    groups = sorted({*group_ids, *(group_id for _, group_id in keys if group_id)})
    alone = sorted({product_id for product_id, group_id in keys if not group_id})
    for ids in chunked(groups, GROUPS_AT_ONCE):
        # Locked, so that of two who change its variants the later sees what the earlier did.
        found = {group.pk: group for group in bulk.fetch(ProductGroup, ids, lock=True)}
        variants = defaultdict(list)
        for product in _on_sale("group_id", found):
            variants[product.group_id].append(product)
        shown = [(found[group_id], products) for group_id, products in variants.items()]
        _replace(bulk.having(Tile, "group_id", ids).values_list("id", flat=True), shown)
    for ids in chunked(alone, PRODUCTS_AT_ONCE):
        # Sifted here, since a planner with no statistics yet takes "no group" for a rare thing.
        stored = [
            id for id, group in bulk.having(Tile, "id", ids).values_list("id", "group") if not group
        ]
        _replace(stored, [(each, [each]) for each in _on_sale("id", ids) if not each.group_id])
    if len(keys) >= PRODUCTS_AT_ONCE:
        _settle()


def _on_sale(field: str, keys: Collection[int]) -> list[Any]:
    products = bulk.having(Product, field, keys).filter(active=True).order_by("position", "pk")
    texts = ("sku", "name", "description", "description_format", "options", "categories")
    return list(products.values_list("id", "group_id", *texts, named=True))


def _replace(tile_ids: Iterable[int], shown: Sequence[tuple[Any, list[Any]]]) -> None:
    """Make these tiles be those of what is shown. One that would not change is not written."""
    wanted = {products[0].id: _entry(head, products) for head, products in shown}
    stored = _stored({*tile_ids, *wanted})
    if stale := [id for id, entry in stored.items() if wanted.get(id) != entry]:
        bulk.having(Placement, "tile_id", stale).delete()
        bulk.having(Tile, "id", stale).delete()
    new = {id: entry for id, entry in wanted.items() if stored.get(id) != entry}
    bulk.insert_values(
        Tile, ("id", *Entry._fields[:-1]), [(id, *entry[:-1]) for id, entry in new.items()]
    )
    placements = [(slug, id, each.sort_key) for id, each in new.items() for slug in each.slugs]
    bulk.insert_values(Placement, ("category_id", "tile_id", "sort_key"), placements)
    _name_categories(_levels(product for _, products in shown for product in products))


def _stored(ids: Collection[int]) -> dict[int, Entry]:
    tiles = list(bulk.having(Tile, "id", ids).values_list("id", *Entry._fields[:-1]))
    slugs = defaultdict(set)
    placements = bulk.having(Placement, "tile_id", [tile[0] for tile in tiles])
    for tile_id, slug in placements.values_list("tile", "category"):
        slugs[tile_id].add(slug)
    return {id: Entry._make([*columns, frozenset(slugs[id])]) for id, *columns in tiles}


def _entry(head: Any, products: list[Any]) -> Entry:
    """`head` is the group, or the one product."""
    described = {(each.description, each.description_format) for each in (head, *products)}
    levels = _levels(products)
    name_words = words.indexed({each.name for each in (head, *products)})
    other_words = words.indexed(
        [
            *(descriptions.as_text(*description) for description in described),
            *(product.sku for product in products),
            *{value for product in products for _, value in product.options},
            *(level.path for level in levels),
        ]
    )
    return Entry(
        group_id=products[0].group_id,
        sort_key=fold(head.name)[:200],
        name_words=" ".join(sorted(name_words)),
        words=" ".join(sorted(name_words | words.endings(name_words) | other_words)),
        slugs=frozenset(level.slug for level in levels),
    )


def _levels(products: Iterable[Any]) -> set[Level]:
    paths = {path for product in products for path in product.categories}
    return {level for path in paths for level in lineage(path)}


def _name_categories(levels: set[Level]) -> None:
    """Spellings that differ only in case or punctuation are one category, named by the latest."""
    stored = bulk.having(Category, "slug", [level.slug for level in levels]).values_list(
        *Level._fields
    )
    news = {level.slug: Category(**level._asdict()) for level in sorted(levels - set(stored))}
    Category.objects.bulk_create(
        news.values(), update_conflicts=True, unique_fields=["slug"], update_fields=["path"]
    )


def _settle() -> None:
    """Until its next vacuum, PostgreSQL would plan for the old sizes, and every search would read
    the list in which new words wait."""
    if connections["catalog"].vendor == "postgresql":
        with connections["catalog"].cursor() as cursor:
            cursor.execute("ANALYZE (SKIP_LOCKED) catalog_product, catalog_tile, catalog_placement")
            for index in ("tiles_by_name_words", "tiles_by_words"):
                cursor.execute("SELECT gin_clean_pending_list(CAST(%s AS regclass))", [index])
