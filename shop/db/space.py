"""Remembers that a database had no room for a write. It still answers reads, so no probe would."""

import sqlite3
from contextlib import suppress
from typing import Any

from django.core.cache import cache
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.utils import DatabaseErrorWrapper
from django.utils.functional import cached_property
from psycopg.errors import DiskFull
from redis import RedisError

REMEMBERED_SECONDS = 15


def was_full(alias: str) -> bool:
    with suppress(RedisError):
        return bool(cache.get(f"full:{alias}"))
    return False


class NotesFullDisk(BaseDatabaseWrapper):
    @cached_property
    def wrap_database_errors(self) -> DatabaseErrorWrapper:
        return _Errors(self)


class _Errors(DatabaseErrorWrapper):
    """Sees the errors of statements and of commits alike."""

    wrapper: BaseDatabaseWrapper

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if error and _is_lack_of_space(error):
            with suppress(RedisError):
                cache.set(f"full:{self.wrapper.alias}", True, REMEMBERED_SECONDS)
        super().__exit__(kind, error, traceback)


def _is_lack_of_space(error: BaseException) -> bool:
    if isinstance(error, DiskFull):
        return "pgsql_tmp" not in str(error)  # one large sort, which gave its space back
    # SQLite calls a quota that is used up an I/O error.
    codes = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
    return getattr(error, "sqlite_errorcode", None) in codes
