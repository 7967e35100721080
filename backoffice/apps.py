from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class BackofficeConfig(AppConfig):
    name = "backoffice"

    def ready(self) -> None:
        from backoffice import stockroom
        from backoffice.roles import create_groups

        stockroom.connect()
        # Only an app with models is sent this signal.
        post_migrate.connect(create_groups, sender=apps.get_app_config("orders"))
