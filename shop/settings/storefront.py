"""The buyers' pages."""

from shop.settings.environment import count, env

SHOP_STOREFRONT = env.bool("SHOP_STOREFRONT", True)

# An unpaid checkout holds stock, so together these bound what one visitor can keep off sale.
SHOP_UNPAID_CHECKOUTS = count("SHOP_UNPAID_CHECKOUTS", 5)
SHOP_CHECKOUT_UNITS = count("SHOP_CHECKOUT_UNITS", 50)
