from collections.abc import Sequence
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core import checks
from django.db.models import signals

from shop.background.worker import FIT_TO_TRADE


class CatalogConfig(AppConfig):
    name = "catalog"

    def ready(self) -> None:
        from catalog import images, tiles
        from catalog.models import Image, Product, ProductGroup

        signals.pre_save.connect(tiles.note_group, Product)
        for written in (signals.post_save, signals.post_delete):
            written.connect(tiles.follow_product, Product)
            written.connect(tiles.follow_group, ProductGroup)
        signals.post_delete.connect(images.discard_deleted, Image)
        signals.post_migrate.connect(tiles.fill, self)
        checks.register(prices_are_in_the_shops_currency, FIT_TO_TRADE, deploy=True)


def prices_are_in_the_shops_currency(
    *, databases: Sequence[str] | None = None, **kwargs: Any
) -> list[checks.CheckMessage]:
    from catalog.models import Product, currency_changed

    if "catalog" not in (databases or ()):
        return []
    other = Product.objects.exclude(currency=settings.SHOP_CURRENCY).first()
    return [checks.Error(currency_changed(other.currency), id="catalog.E001")] if other else []
