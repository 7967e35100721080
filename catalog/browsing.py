"""Products as the storefront shows them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.core.paginator import Paginator
from django.db import connections
from django.db.models import Case, Q, QuerySet, When

from catalog.models import Product, ShippingMethod
from shop.db import bulk

PAGE_SIZE = 24
MAX_MATCHES = 40 * PAGE_SIZE
MAX_WORDS = 6


@dataclass(frozen=True, slots=True)
class Offer:
    sku: str
    name: str
    price: int
    description: str
    image_url: str


@dataclass(frozen=True, slots=True)
class Page:
    """One page of the catalogue."""

    offers: tuple[Offer, ...]
    page: int
    pages: int
    count: int
    there_are_more: bool  # than a search will list


def browse(*, search: str = "", page: int | str = 1) -> Page:
    """What is on sale, by name. Asking for a page that does not exist gives one that does."""
    # Only ids are paged, so that a far page skips entries of an index and not whole rows.
    ids = Product.objects.filter(active=True).order_by("name", "id").values_list("id", flat=True)
    words = search.split()[:MAX_WORDS]
    # A search reads every product, so one pass both counts and lists.
    matches = list(_matching(words)[: MAX_MATCHES + 1]) if words else []
    paginator = Paginator(matches[:MAX_MATCHES] if words else ids, PAGE_SIZE)
    shown = paginator.get_page(page)
    products = sorted(bulk.fetch(Product, listed := list(shown)), key=lambda p: listed.index(p.pk))
    return Page(
        offers=_offers(products),
        page=shown.number,
        pages=paginator.num_pages,
        count=paginator.count,
        there_are_more=len(matches) > MAX_MATCHES,
    )


def offers(skus: Collection[str]) -> dict[str, Offer]:
    """What is not on sale is left out."""
    return {offer.sku: offer for offer in _offers(bulk.fetch(Product, skus, by="sku"))}


def destinations() -> frozenset[str]:
    """The countries that some shipping method serves."""
    lists = ShippingMethod.objects.filter(active=True).values_list("countries", flat=True)
    return frozenset(country.upper() for countries in lists for country in countries)


def _offers(products: Iterable[Product]) -> tuple[Offer, ...]:
    return tuple(
        Offer(p.sku, p.name, p.price, p.description, p.image.url if p.image else "")
        for p in products
        if p.active
    )


def _matching(words: list[str]) -> "QuerySet[Product, int]":
    """Products with every word. Those with all of them in the name come first."""
    anywhere = [_mentions(word, "name", "description", "sku") for word in words]
    named = Q(*(_mentions(word, "name") for word in words))
    # Not `active=True`, for which SQLite would jump about the table in the order of its index.
    found = Product.objects.exclude(active=False).filter(*anywhere).values_list("id", flat=True)
    return found.order_by(Case(When(named, then=0), default=1), "name", "id")


def _mentions(word: str, *fields: str) -> Q:
    spellings = {word}
    if not word.isascii() and connections["catalog"].vendor == "sqlite":  # folds only ASCII
        spellings |= {word.lower(), word.title(), word.upper()}
    lookups = [(f"{field}__icontains", each) for field in fields for each in sorted(spellings)]
    return Q(*lookups, _connector=Q.OR)
