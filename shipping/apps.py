from django.apps import AppConfig

from shipping import carriers
from shop import plugins


class ShippingConfig(AppConfig):
    name = "shipping"

    def ready(self) -> None:
        plugins.require_chosen("SHOP_CARRIER", carriers.installed())
