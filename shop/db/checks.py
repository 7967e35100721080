"""System checks on the boundaries between contexts."""

from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.checks import CheckMessage, Error

from shop.db.router import alias_of


def no_relation_crosses_databases(**kwargs: Any) -> list[CheckMessage]:
    return [
        Error(
            f"This relation reaches into the {there} database.",
            hint="Store a plain id, and ask that context through its contract.",
            obj=field,
            id="shop.E001",
        )
        for model in apps.get_models()
        for field in (*model._meta.fields, *model._meta.many_to_many)
        if isinstance(field.related_model, type)
        and (there := alias_of(field.related_model._meta.app_label))
        != alias_of(model._meta.app_label)
    ]


def each_alias_is_its_own_database(**kwargs: Any) -> list[CheckMessage]:
    """Aliases that shared one would share its record of migrations, and skip their own."""
    owners: dict[tuple[Any, ...], str] = {}
    errors: list[CheckMessage] = []
    for alias, config in settings.DATABASES.items():
        place = (config.get("HOST"), str(config.get("PORT") or 5432), config["NAME"])
        if (owner := owners.setdefault(place, alias)) != alias:
            errors.append(Error(f"{owner} and {alias} share one database.", id="shop.E002"))
    return errors
