"""Gathers from the contexts what pricing needs."""

from django.conf import settings
from django.utils.translation import gettext as _

from catalog import contract as catalog
from orders.pricing import Basket, Quote, price
from payments import contract as payments
from promotions import contract as promotions
from shop.errors import Invalid
from shop.values import addresses


def quote(basket: Basket) -> Quote:
    """Holds nothing. Raises Invalid, naming the field, if the basket cannot be sold."""
    if basket.points and not basket.customer:
        raise Invalid("Points belong to a customer, so give `customer` too.", field="points")
    require_taxable(basket.country, basket.region)
    skus = {item.sku for item in basket.items}
    return price(
        basket,
        catalog.price_list(skus, country=basket.country, region=basket.region),
        promotions.terms(basket.coupon) if basket.coupon.strip() else None,
        currency=settings.SHOP_CURRENCY,
        unit=payments.rounding_unit(settings.SHOP_CURRENCY),
        ships_anywhere=settings.SHOP_PAYMENTS == "sandbox",
    )


def require_taxable(country: str, region: str) -> None:
    """A region that is not listed will do, unless it would have to decide the tax."""
    if region and not addresses.region_code(country, region) and catalog.taxed_by_region(country):
        choices = ", ".join(addresses.region_names(country))
        why = _("This is not a state or region of this country. Choose one of: %s.") % choices
        raise addresses.InvalidAddress({"region": why})
