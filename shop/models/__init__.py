"""The tables in the `default` database."""

from shop.models.alerts import Alert, Digest
from shop.models.api_keys import ApiKey
from shop.models.branding import Branding
from shop.models.deliveries import Delivery
from shop.models.receipts import Receipt
from shop.models.tallies import Tally
from shop.models.webhooks import WebhookEndpoint

__all__ = [
    "Alert",
    "ApiKey",
    "Branding",
    "Delivery",
    "Digest",
    "Receipt",
    "Tally",
    "WebhookEndpoint",
]
