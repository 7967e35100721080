"""The `shop` console script."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")
    try:
        from django.conf import settings

        # Django would hide a bad setting behind "unknown command".
        _ = settings.INSTALLED_APPS
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(f"shop: {error}")
