from importlib import import_module

from django.apps import AppConfig
from django.conf import settings
from django.core import checks


class ShopConfig(AppConfig):
    name = "shop"

    def ready(self) -> None:
        from shop.db.checks import each_alias_is_its_own_database, no_relation_crosses_databases

        checks.register(no_relation_crosses_databases, checks.Tags.models)
        checks.register(each_alias_is_its_own_database)
        import_module("shop.background.worker")
        import_module("shop.events.event").plugins_subscribers()  # checks them
        if settings.SHOP_TRACES or settings.SHOP_METRICS:
            import_module("shop.telemetry.exporters").start()
