"""Django's SQLite backend, with a pool.

Django keeps a connection for each thread and database. Under load that is hundreds, each with two
open files and its own copy of the schema.
"""

import sqlite3
from collections import defaultdict
from contextlib import suppress
from typing import Any

from django.db.backends.sqlite3 import base

from shop.db.space import NotesFullDisk

_pools: dict[str, list[sqlite3.Connection]] = defaultdict(list)  # the idle ones, by file


class DatabaseWrapper(NotesFullDisk, base.DatabaseWrapper):
    @property
    def pool(self) -> list[sqlite3.Connection]:
        return _pools[self.settings_dict["NAME"]]

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        with suppress(IndexError):
            return self.pool.pop()
        return super().get_new_connection(conn_params)

    def close_if_unusable_or_obsolete(self) -> None:
        """Called after each request and task, and before each long wait."""
        super().close_if_unusable_or_obsolete()
        if self.connection and not (self.in_atomic_block or self.is_in_memory_db()):
            self.pool.append(self.connection)
            self.connection = None

    def close(self) -> None:
        """And the idle ones, since the caller may be about to fork, or to replace the file."""
        super().close()
        with suppress(IndexError):
            while True:
                self.pool.pop().close()
