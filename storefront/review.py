"""The cart, priced for a buyer to look over."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _

from catalog import contract as catalog
from orders.pricing import Basket, Quote
from orders.quoting import quote
from promotions import contract as promotions
from shop.db.connections import OUTAGES
from shop.errors import Invalid
from shop.values import skus
from storefront.availability import Stocked, stocked
from storefront.visitors import Visitor

# The buyer's choices that pricing may refuse, by the field that it names.
CHOICES = {"coupon": "coupon", "shipping_method": "shipping_method", "address.country": "country"}


@dataclass(frozen=True, slots=True)
class Row:
    product: Stocked[catalog.Offer]
    quantity: int

    @property
    def amount(self) -> int:
        return self.product.offer.price * self.quantity

    @property
    def label(self) -> str:
        return skus.label({"name": self.product.offer.name, "options": self.product.offer.options})

    @property
    def short(self) -> bool:
        return self.product.lacks(self.quantity)


@dataclass(frozen=True, slots=True)
class Review:
    quote: Quote
    has_destination: bool
    suggested_method: str  # the one that is ticked, unless the buyer chose it
    refused: dict[str, str] = field(default_factory=dict)  # why, by the choice that was left out
    throttled: bool = False  # the coupon was not even looked up

    @property
    def contents(self) -> str:
        """Tells one cart from another of the same total."""
        units = [(line.sku, line.quantity) for line in self.quote.lines]
        return hashlib.sha256(repr(units).encode()).hexdigest()[:16]


def rows(visitor: Visitor) -> list[Row]:
    """The lines of the cart that are still on sale."""
    units = visitor.cart.units
    on_sale = catalog.offers(units)
    products = stocked([on_sale[sku] for sku in units if sku in on_sale], visitor)
    return [Row(product, units[product.offer.sku]) for product in products]


def anything_ships(wanted: Collection[str]) -> bool:
    """One that has been withdrawn might have, so the form keeps what the buyer typed for it."""
    on_sale = catalog.price_list(wanted).products
    return any(sku not in on_sale or on_sale[sku].ships for sku in wanted)


def review(visitor: Visitor, basket: Basket) -> Review:
    """Prices the basket without any choice that cannot be had. Raises Invalid about its items."""
    try:
        quoted = quote(basket)
        if quoted.coupon:
            theirs = [order.id for order in visitor.unbought()]
            promotions.require_a_use(quoted.coupon, email=basket.email, besides=theirs)
        suggested = "" if basket.shipping_method else quoted.shipping_method
        return Review(quoted, has_destination=bool(basket.country), suggested_method=suggested)
    except Invalid as error:
        choice, why = CHOICES.get(error.field, ""), error.for_buyers
        if not getattr(basket, choice, ""):
            raise
    except OUTAGES:
        if not basket.coupon:
            raise
        choice, why = "coupon", _("We cannot check coupons just now. Try again, or go without.")
    rest = review(visitor, replace(basket, **{choice: ""}))  # type: ignore[arg-type]
    return replace(rest, refused={choice: why} | rest.refused)
