"""The tables in the `default` database."""

from shop.models.alerts import Alert
from shop.models.api_keys import ApiKey
from shop.models.deliveries import Delivery

__all__ = ["Alert", "ApiKey", "Delivery"]
