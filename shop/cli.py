"""The `shop` console script."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from shop import plugins


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe may be ASCII, and a product's name not
        sys.stdout.reconfigure(errors="backslashreplace")
    start_django()  # Django would hide a bad setting behind "unknown command"
    from shop.background.worker import collect_garbage_less_often  # which imports this module

    collect_garbage_less_often()  # or it takes a third of a large import's or export's time
    with _in_one_line():
        execute_from_command_line()


def load_settings(**signal: object) -> None:
    with _in_one_line():
        _ = settings.INSTALLED_APPS


def start_django(**signal: object) -> None:
    load_settings()
    with _in_one_line():
        try:
            django.setup()
        except plugins.BadPlugin:
            raise
        except Exception as error:
            raise plugins.blame(error) or error from None


@contextmanager
def _in_one_line() -> Iterator[None]:
    try:
        yield
    except ImproperlyConfigured as error:
        sys.exit(f"shop: {error}")
