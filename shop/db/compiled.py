"""For a query that nearly every page makes. The ORM is slower to write it than to run it."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.db import connections
from django.db.models import QuerySet


def compiled_once(build: Callable[[], QuerySet[Any, Any]]) -> Callable[[], list[tuple[Any, ...]]]:
    """Each call reads the rows afresh. Values come as the driver gives them: JSON is text."""

    @cache
    def compiled() -> tuple[str, tuple[str, Any]]:
        query = build()
        return query.db, query.query.get_compiler(query.db).as_sql()

    def rows() -> list[tuple[Any, ...]]:
        alias, statement = compiled()
        with connections[alias].cursor() as cursor:
            cursor.execute(*statement)
            return list(cursor.fetchall())

    return rows
