from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate

from shop.directory import use_directory


class BackofficeConfig(AppConfig):
    name = "backoffice"

    def ready(self) -> None:
        from backoffice import names, stockroom
        from backoffice.roles import create_groups

        stockroom.connect()
        use_directory(names.Names())
        # Only an app with models is sent this signal.
        post_migrate.connect(create_groups, sender=apps.get_app_config("orders"))
