from django.apps import AppConfig
from django.core import checks

from shipping import carriers
from shipping.easypost.checks import easypost_is_configured
from shop import plugins
from shop.background.worker import FIT_TO_TRADE


class ShippingConfig(AppConfig):
    name = "shipping"

    def ready(self) -> None:
        plugins.require_chosen("SHOP_CARRIER", carriers.installed())
        checks.register(easypost_is_configured, FIT_TO_TRADE, deploy=True)
