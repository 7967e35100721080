"""The `shop` console script."""

import ctypes
import gc
import io
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from shop import plugins

M_ARENA_MAX = -8  # from malloc.h


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe may be ASCII, and a product's name not
        sys.stdout.reconfigure(errors="backslashreplace")
    start_django()  # Django would hide a bad setting behind "unknown command"
    collect_garbage_less_often()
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


def collect_garbage_less_often(**signal: object) -> None:
    """What is imported lives for good, and the many objects of a cohort, an import or an export
    are freed without help."""
    gc.freeze()
    gc.set_threshold(20_000)


def share_one_heap() -> None:
    """glibc gives threads heaps of their own. Under the GIL that buys nothing, and costs memory."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


@contextmanager
def _in_one_line() -> Iterator[None]:
    try:
        yield
    except ImproperlyConfigured as error:
        sys.exit(f"shop: {error}")
