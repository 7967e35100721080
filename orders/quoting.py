"""Gathers from the contexts what pricing needs."""

from django.conf import settings

from catalog import contract as catalog
from orders.pricing import Basket, Quote, price
from payments import contract as payments
from promotions import contract as promotions
from shop.errors import Invalid


def quote(basket: Basket) -> Quote:
    """Holds nothing. Raises Invalid, naming the field, if the basket cannot be sold."""
    if basket.points and not basket.customer:
        raise Invalid("Points belong to a customer, so give `customer` too.", field="points")
    skus = {item.sku for item in basket.items}
    return price(
        basket,
        catalog.price_list(skus, country=basket.country, region=basket.region),
        promotions.terms(basket.coupon) if basket.coupon.strip() else None,
        currency=settings.SHOP_CURRENCY,
        unit=payments.rounding_unit(settings.SHOP_CURRENCY),
        ships_anywhere=settings.SHOP_PAYMENTS == "sandbox",
    )
