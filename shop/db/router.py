"""Places each context's tables in the database of its name."""

from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, models


def alias_of(app_label: str) -> str:
    app_label = settings.SHOP_DATABASE_GUESTS.get(app_label, app_label)
    return app_label if app_label in settings.SHOP_DATABASE_OWNERS else DEFAULT_DB_ALIAS


class ContextRouter:
    def db_for_read(self, model: type[models.Model], **hints: Any) -> str:
        return alias_of(model._meta.app_label)

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, **hints: Any) -> bool:
        return db == alias_of(app_label)
