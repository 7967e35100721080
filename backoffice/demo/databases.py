"""Keeps the demo's pretend money and known stock out of real databases."""

from django.conf import settings
from django.core.management import CommandError
from django.db import connections

from shop.db.setup import create_if_missing

MARKER = "created_by_shop_demo"


def claim() -> None:
    """Mark every empty database as the demo's, unless any holds something else."""
    empty = []
    for alias, config in settings.DATABASES.items():
        create_if_missing(alias)
        tables = connections[alias].introspection.table_names()
        if not tables:
            empty.append(alias)
        elif MARKER not in tables:
            raise CommandError(
                f"The demo did not create the {alias} database ({config['NAME']}), so it will not "
                "touch it. Point SHOP_DATA_DIR at an empty folder, or use `shop serve`."
            )
    for alias in empty:
        with connections[alias].cursor() as cursor:
            cursor.execute(f"CREATE TABLE {MARKER} (unused integer)")
