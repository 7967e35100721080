"""The fields that `bulk` reads and writes as the ORM would. It refuses a model with any other."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db import models

# PostgreSQL is sent each value's JSON, without the field's own preparation.
PLAIN = (
    models.BooleanField,
    models.CharField,
    models.DateField,
    models.DateTimeField,
    models.DecimalField,
    models.ForeignKey,
    models.IntegerField,
    models.JSONField,
    models.TextField,
    models.UUIDField,
)
PREPARATION = ("pre_save", "get_prep_value", "get_db_prep_value", "get_db_prep_save")


def require_readable(model: type[models.Model]) -> None:
    for field in model._meta.concrete_fields:
        if field.db_column or field.model._meta.db_table != model._meta.db_table:
            raise ImproperlyConfigured(
                f"{model._meta.label}.{field.name} cannot be read in bulk, because it has "
                f"{'db_column' if field.db_column else 'a table of its own'}."
            )
        if isinstance(field, models.JSONField) and _decodes_for_itself(field):
            raise ImproperlyConfigured(
                f"{model._meta.label}.{field.name} cannot be read in bulk, because it decodes "
                "its own JSON."
            )


def _decodes_for_itself(field: Any) -> bool:
    return bool(field.decoder) or type(field).from_db_value is not models.JSONField.from_db_value


def require_writable(model: type[models.Model]) -> None:
    require_readable(model)
    for field in model._meta.concrete_fields:
        if fault := _fault(field):
            raise ImproperlyConfigured(
                f"{model._meta.label}.{field.name} cannot be written in bulk, because {fault}."
            )


def _fault(field: Any) -> str:
    if not isinstance(field, PLAIN):
        return f"it is a {type(field).__name__}"
    if any(not getattr(type(field), hook).__module__.startswith("django.") for hook in PREPARATION):
        return "it prepares its own values"
    for option in ("auto_now", "auto_now_add", "encoder"):
        if getattr(field, option, None):
            return f"it has {option}"
    return "it has db_default alone" if field.has_db_default() and not field.has_default() else ""
