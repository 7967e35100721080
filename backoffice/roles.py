"""The ready-made groups of staff. The admin and the API judge by the same permissions."""

from fnmatch import fnmatchcase
from typing import Any

from django.apps import apps as installed
from django.conf import settings
from django.contrib.auth.management import create_permissions
from django.db import DEFAULT_DB_ALIAS

# None of them reaches users, groups or beat's schedule: each of those is a way to do anything.
ROLES = {
    "Viewers": [
        *(f"{context}.view_*" for context in settings.SHOP_CONTEXTS),
        "shop.view_alert",
        "shop.view_delivery",
    ],
    "Warehouse": ["catalog.view_product*", "inventory.*", "shipping.view_*", "shipping.dispatch_*"],
    "Operators": [*(f"{context}.*" for context in settings.SHOP_CONTEXTS), "shop.*"],
}


def create_groups(*, using: str, apps: Any = installed, **kwargs: Any) -> None:
    """Runs after each migration. It only adds, so permissions that an owner has granted stay."""
    if using != DEFAULT_DB_ALIAS or not apps.all_models.get("auth"):
        return
    for label in ("shop", *settings.SHOP_CONTEXTS):  # Django's own handler may come after this one
        create_permissions(installed.get_app_config(label), verbosity=0, using=using, apps=apps)
    rows = apps.get_model("auth", "Permission").objects.select_related("content_type")
    permissions = {f"{row.content_type.app_label}.{row.codename}": row for row in rows}
    for role, patterns in ROLES.items():
        group, _ = apps.get_model("auth", "Group").objects.get_or_create(name=role)
        granted = [name for name in permissions if any(fnmatchcase(name, p) for p in patterns)]
        group.permissions.add(*(permissions[name] for name in granted))
