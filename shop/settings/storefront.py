"""The buyers' pages."""

from shop.settings.environment import env

SHOP_STOREFRONT = env.bool("SHOP_STOREFRONT", True)
