from importlib import import_module

from django.apps import AppConfig
from django.core import checks


class ShopConfig(AppConfig):
    name = "shop"

    def ready(self) -> None:
        from shop.db.checks import each_alias_is_its_own_database, no_relation_crosses_databases

        checks.register(no_relation_crosses_databases, checks.Tags.models)
        checks.register(each_alias_is_its_own_database)
        import_module("shop.background.worker")
