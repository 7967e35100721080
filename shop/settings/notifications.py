"""E-mail and outgoing webhooks."""

from shop.settings.environment import env

SHOP_WEBHOOKS_ALLOW_PRIVATE = env.bool("SHOP_WEBHOOKS_ALLOW_PRIVATE", False)
