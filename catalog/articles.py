"""A product or a group, as its page and the cart show it. What is not on sale is left out."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from django.utils.safestring import SafeString
from more_itertools import unique_everseen

from catalog import descriptions, image_files
from catalog.categories import SEPARATOR, lineage
from catalog.images import STORED
from catalog.models import Image, Product, ProductGroup
from shop.db import bulk
from shop.values.skus import label


@dataclass(frozen=True, slots=True)
class Picture:
    name: str
    alt: str

    def url(self, size: str = "") -> str:
        return image_files.url(self.name, size)


@dataclass(frozen=True, slots=True)
class Category:
    slug: str
    name: str


@dataclass(frozen=True, slots=True)
class Description:
    source: str
    format: str

    @property
    def html(self) -> SafeString:
        return descriptions.as_html(self.source, self.format)

    @property
    def text(self) -> str:
        return descriptions.as_text(self.source, self.format)


@dataclass(frozen=True, slots=True)
class Offer:
    sku: str
    name: str
    price: int
    compare_at_price: int | None
    options: Mapping[str, str]
    description: Description
    categories: Sequence[str]
    pictures: tuple[Picture, ...]  # its own, and then its group's

    @property
    def picture(self) -> Picture | None:
        return self.pictures[0] if self.pictures else None


@dataclass(frozen=True, slots=True)
class Article:
    """What one page sells: a group's variants, or one product."""

    name: str
    handle: str  # empty unless it is a group
    description: Description | None  # the group's
    offers: tuple[Offer, ...]


def offers(skus: Collection[str]) -> dict[str, Offer]:
    return {offer.sku: offer for offer in _offers(bulk.fetch(Product, skus, by="sku"))}


def labels(skus: Collection[str]) -> list[str]:
    """Names with their options, whether or not they are on sale."""
    products = bulk.fetch(Product, skus, by="sku")
    return sorted(label({"name": each.name, "options": each.options}) for each in products)


def article_of(sku: str) -> Article | None:
    match bulk.fetch(Product, [sku], by="sku"):
        case [Product(active=True, group_id=None) as product]:
            return Article(product.name, "", None, _offers([product]))
        case [Product(active=True) as variant]:
            return _grouped(bulk.fetch(ProductGroup, [variant.group_id]))
    return None


def article(handle: str) -> Article | None:
    return _grouped(bulk.fetch(ProductGroup, [handle], by="handle"))


def unknown_skus(skus: Collection[str]) -> set[str]:
    """Those that no product has, on sale or not."""
    known = bulk.having(Product, "sku", skus)
    return set(skus).difference(known.values_list("sku", flat=True))


def trail(path: str) -> tuple[Category, ...]:
    """The categories from the top down to this one."""
    return tuple(Category(each.slug, each.path.rpartition(SEPARATOR)[2]) for each in lineage(path))


def pictures(
    *, products: Collection[int], groups: Collection[int]
) -> dict[tuple[str, int | None], list[Picture]]:
    """By "product" or "group" and its id. An owner without any gives an empty list."""
    among, of_products = bulk.any_of(Image, "product_id", products)
    _, of_groups = bulk.any_of(Image, "group_id", groups)
    owned = f"WHERE product_id {among} OR group_id {among} ORDER BY position, id"
    found: dict[tuple[str, int | None], list[Picture]] = defaultdict(list)
    for image in bulk.select(Image, owned, [of_products, of_groups]):
        if image.state in STORED:  # not in the query, where it would tempt the planner to its index
            owner = ("product", image.product_id) if image.product_id else ("group", image.group_id)
            found[owner].append(Picture(image.name, image.alt))
    return found


def _grouped(found: Sequence[ProductGroup]) -> Article | None:
    for group in found:
        variants = bulk.fetch(Product, [group.pk], by="group_id")
        if on_sale := _offers(sorted(variants, key=lambda variant: variant.position)):
            description = Description(group.description, group.description_format)
            return Article(group.name, group.handle, description, on_sale)
    return None


def _once(shown: Sequence[Picture]) -> tuple[Picture, ...]:
    """A variant's image is often one of its group's too."""
    return tuple(unique_everseen(shown, attrgetter("name")))


def _offers(products: Sequence[Product]) -> tuple[Offer, ...]:
    products = [product for product in products if product.active]
    if not products:
        return ()
    groups = {product.group_id for product in products if product.group_id}
    shown = pictures(products=[product.pk for product in products], groups=groups)
    return tuple(
        Offer(
            sku=product.sku,
            name=product.name,
            price=product.price,
            compare_at_price=product.compare_at_price,
            options=dict(product.options),
            description=Description(product.description, product.description_format),
            categories=product.categories,
            pictures=_once([*shown["product", product.pk], *shown["group", product.group_id]]),
        )
        for product in products
    )
