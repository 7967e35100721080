from argparse import ArgumentParser
from typing import Any

import psycopg
from django.conf import settings
from django.core.management import CommandError
from django.core.management.commands import migrate
from django.db import connections
from django.utils.module_loading import import_string

from shop.db.setup import create_if_missing, is_migrated


class Command(migrate.Command):
    help = "Creates missing databases and migrates every alias, or the one that --database names."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)  # type: ignore[arg-type]
        parser.set_defaults(database=None)

    def get_check_kwargs(self, options: Any) -> Any:
        return {}  # checks that read a database must wait until it exists

    def handle(self, *args: Any, **options: Any) -> None:
        if options["database"]:
            self._migrate(options["database"], options)
            return
        # `default` would list every app's migrations, though it runs only its own.
        quiet = options["verbosity"] == 1 and not options["plan"]
        for alias in settings.DATABASES:
            self._migrate(alias, options | ({"verbosity": 0} if quiet else {}))
            if options["verbosity"]:
                self.stdout.write(f"{alias}: {'up to date' if is_migrated(alias) else 'behind'}")
        if not any(options[only] for only in ("app_label", "plan", "check_unapplied", "fake")):
            import_string(settings.SHOP_AFTER_MIGRATING)()

    def _migrate(self, alias: str, options: dict[str, Any]) -> None:
        try:
            create_if_missing(alias)
        except psycopg.Error as error:
            raise CommandError(f"Cannot open or create the {alias} database: {error}") from None
        connection = connections[alias]
        if connection.vendor == "postgresql":
            # An index may take long to build.
            connection.settings_dict["SESSION"]["statement_timeout"] = "0"
            connection.close()
            connection.close_pool()  # type: ignore[attr-defined]
        if alias in settings.SHOP_DATABASE_OWNERS and not options["app_label"]:
            # Going through the other apps' migrations would change nothing here, and takes long.
            guests = [app for app, host in settings.SHOP_DATABASE_GUESTS.items() if host == alias]
            for app in (alias, *guests):
                super().handle(
                    **options | {"database": alias, "app_label": app, "run_syncdb": False}
                )
            return
        super().handle(**options | {"database": alias})
