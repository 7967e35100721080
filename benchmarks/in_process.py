"""Django in this process, on throwaway databases."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.db import connections

from tests.support.servers import Postgres


@contextmanager
def django_on_postgres(**server_options: str) -> Iterator[None]:
    with Postgres(**server_options) as postgres, django_on(SHOP_DATABASE_URL=postgres.url()):
        yield


@contextmanager
def django_on(**environment: str) -> Iterator[None]:
    """SQLite, unless the environment names a server."""
    with tempfile.TemporaryDirectory() as directory:
        for name in [name for name in os.environ if name.startswith("SHOP_")]:
            del os.environ[name]
        os.environ.update(
            DJANGO_SETTINGS_MODULE="shop.settings",
            SHOP_DATA_DIR=directory,
            SHOP_SECRET_KEY="only for the benchmark",
            SHOP_PAYMENTS="sandbox",
            SHOP_LOG_LEVEL="ERROR",
            **environment,
        )
        django.setup()
        yield
        connections.close_all()
