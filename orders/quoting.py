"""Gathers from the contexts what pricing needs."""

from django.conf import settings

from catalog import contract as catalog
from orders.pricing import Basket, Quote, price


def quote(basket: Basket) -> Quote:
    """Holds nothing. Raises Invalid, naming the field, if the basket cannot be sold."""
    prices = catalog.price_list({item.sku for item in basket.items})
    return price(basket, prices, currency=settings.SHOP_CURRENCY)
