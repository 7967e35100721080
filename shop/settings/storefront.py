"""The buyers' pages."""

from shop.settings.environment import checked, count, env

SHOP_STOREFRONT = env.bool("SHOP_STOREFRONT", True)

# An unpaid checkout holds stock, so together these bound what one visitor can keep off sale.
SHOP_UNPAID_CHECKOUTS = count("SHOP_UNPAID_CHECKOUTS", 5)
SHOP_CHECKOUT_UNITS = count("SHOP_CHECKOUT_UNITS", 50)


def _days(text: str) -> int:
    if not 0 <= (days := int(text)) <= 36_500:
        raise ValueError(text)
    return days


SHOP_RETURN_DAYS = checked("SHOP_RETURN_DAYS", "30", _days, "a number of days, or 0 for none")
