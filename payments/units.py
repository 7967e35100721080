"""How finely the shop's gateway can charge."""

from django.conf import settings

from payments.stripe import amounts


def rounding_unit(currency: str) -> int:
    """In minor units: 1, or 10 where a card cannot take the currency's third decimal."""
    coarse = settings.SHOP_PAYMENTS == "stripe" and currency in amounts.THREE_DECIMALS
    return 10 if coarse else 1
