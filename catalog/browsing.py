"""Lists of what is on sale: everything, a category, or what a search finds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef

from catalog import models
from catalog.articles import Category, Picture, pictures, trail
from catalog.search import find
from shop.db import bulk
from shop.values.folding import fold

PAGE_SIZE = 24
MAX_MATCHES = 40 * PAGE_SIZE


@dataclass(frozen=True, slots=True)
class Tile:
    """A product, or a group at the price of its cheapest variant."""

    name: str
    handle: str  # empty unless it is a group
    skus: tuple[str, ...]
    price: int
    compare_at_price: int | None
    prices_differ: bool
    picture: Picture | None

    @property
    def sku(self) -> str:
        return self.skus[0]


@dataclass(frozen=True, slots=True)
class Page:
    """One page of the catalogue."""

    tiles: tuple[Tile, ...]
    page: int
    pages: int
    count: int
    there_are_more: bool  # than a search will list


@dataclass(frozen=True, slots=True)
class Menu:
    trail: tuple[Category, ...]  # from the top down to the chosen category
    choices: tuple[Category, ...]  # those below it or, if there are none, those beside it


def browse(*, search: str = "", category: str = "", page: int | str = 1) -> Page:
    """By name. Asking for a page that does not exist gives one that does."""
    matches = find(search, limit=MAX_MATCHES + 1) if search else []
    paginator = Paginator(matches[:MAX_MATCHES] if search else _listed(category), PAGE_SIZE)
    shown = paginator.get_page(page)
    return Page(
        tiles=_tiles(list(shown)),
        page=shown.number,
        pages=paginator.num_pages,
        count=paginator.count,
        there_are_more=len(matches) > MAX_MATCHES,
    )


def menu(category: str = "") -> Menu | None:
    """The ways on from this category, or from the top. None if nothing in it is on sale."""
    placed = models.Placement.objects.filter(category=OuterRef("pk"))
    parent = category.rpartition("/")[0]
    near = models.Category.objects.filter(Exists(placed), parent__in=[category, parent])
    rows = sorted(near, key=lambda row: fold(row.path))
    chosen = next((row for row in rows if row.slug == category), None)
    if category and not chosen:
        return None
    choices = [row for row in rows if row.parent == category] or rows
    return Menu(trail(chosen.path) if chosen else (), tuple(trail(r.path)[-1] for r in choices))


def destinations() -> frozenset[str]:
    """The countries that some shipping method serves."""
    methods = bulk.select(models.ShippingMethod, "WHERE active", [])
    return frozenset(country.upper() for method in methods for country in method.countries)


def taxed_countries() -> frozenset[str]:
    """Those with a rate, if only for one region."""
    return frozenset(models.TaxRate.objects.values_list("country", flat=True))


def _listed(category: str) -> Any:
    """Only ids are paged, so that a far page skips entries of an index and not whole rows."""
    if not category:
        return models.Tile.objects.order_by("sort_key", "id").values_list("id", flat=True)
    placed = models.Placement.objects.filter(category=category)
    return placed.order_by("sort_key", "tile_id").values_list("tile_id", flat=True)


def _tiles(ids: Sequence[int]) -> tuple[Tile, ...]:
    products = models.Product.objects.filter(active=True)
    columns = ("id", "group_id", "sku", "price", "compare_at_price")
    names = ("name", "group__name", "group__handle")
    firsts = products.filter(pk__in=ids).values_list(*columns, *names, named=True)
    by_id = {first.id: first for first in firsts}
    groups = [first.group_id for first in by_id.values() if first.group_id]
    variants = defaultdict(list)
    grouped = products.filter(group__in=groups).order_by("position", "pk")
    for variant in grouped.values_list(*columns, named=True):
        variants[variant.group_id].append(variant)
    shown = pictures(products=ids, groups=groups)
    return tuple(
        _tile(
            first,
            variants.get(first.group_id, [first]),
            shown["group", first.group_id] or shown["product", first.id],
        )
        for id in ids
        if (first := by_id.get(id))
    )


def _tile(first: Any, variants: Sequence[Any], shown: Sequence[Picture]) -> Tile:
    cheapest = min(variants, key=lambda variant: variant.price)
    return Tile(
        name=first.group__name or first.name,
        handle=first.group__handle or "",
        skus=tuple(variant.sku for variant in variants),
        price=cheapest.price,
        compare_at_price=cheapest.compare_at_price,
        prices_differ=any(variant.price != cheapest.price for variant in variants),
        picture=shown[0] if shown else None,
    )
