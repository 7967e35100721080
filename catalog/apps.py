from collections.abc import Sequence
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core import checks

from shop.background.worker import FIT_TO_TRADE


class CatalogConfig(AppConfig):
    name = "catalog"

    def ready(self) -> None:
        checks.register(prices_are_in_the_shops_currency, FIT_TO_TRADE, deploy=True)


def prices_are_in_the_shops_currency(
    *, databases: Sequence[str] | None = None, **kwargs: Any
) -> list[checks.CheckMessage]:
    from catalog.models import Product, currency_changed

    if "catalog" not in (databases or ()):
        return []
    other = Product.objects.exclude(currency=settings.SHOP_CURRENCY).first()
    return [checks.Error(currency_changed(other.currency), id="catalog.E001")] if other else []
