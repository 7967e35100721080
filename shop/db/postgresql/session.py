"""Puts the shop's timeouts in force on a connection, whether it is direct or through a pooler.

A pooler in transaction mode refuses them as startup options, and lends a different server
connection for each transaction. So there, each transaction sets them, and nothing is prepared.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any, Self

import psycopg
from psycopg import sql
from psycopg.pq import TransactionStatus

QUERY = re.compile(r"[\s(]*(SELECT|INSERT|UPDATE|DELETE|WITH)\b", re.IGNORECASE)


def configure(connection: psycopg.Connection[Any], settings: Mapping[str, str]) -> None:
    # A pooler makes up the process id that it greets its client with.
    direct = sql.SQL(" WHERE pg_backend_pid() = {}").format(connection.info.backend_pid)
    if connection.execute(_setting(settings, local=False) + direct).fetchone():
        return
    preamble = _setting(settings, local=True).as_bytes(connection)
    connection.prepare_threshold = None
    connection.cursor_factory = type("Cursor", (_PooledCursor,), {"preamble": preamble})


def begin(connection: psycopg.Connection[Any], *, lock_timeout_ms: int) -> None:
    """Starts a transaction that has its own lock timeout, in the one trip that BEGIN takes."""
    preamble = getattr(connection.cursor_factory, "preamble", b"")
    statements = b"BEGIN; %s; SET LOCAL lock_timeout = %d" % (preamble, lock_timeout_ms)
    psycopg.Cursor(connection).execute(statements, prepare=False)


def _setting(settings: Mapping[str, str], *, local: bool) -> sql.Composed:
    each = sql.SQL("set_config({}, {}, {})")
    calls = (each.format(name, value, local) for name, value in settings.items())
    return sql.SQL("SELECT ") + sql.SQL(", ").join(calls)


class _PooledCursor(psycopg.Cursor[Any]):
    preamble: bytes

    def execute(self, query: Any, *args: Any, **kwargs: Any) -> Self:
        # Others, such as VACUUM, may refuse to share a transaction.
        with self._after_preamble(pipelined=isinstance(query, str) and bool(QUERY.match(query))):
            return super().execute(query, *args, **kwargs)

    def executemany(self, *args: Any, **kwargs: Any) -> None:
        with self._after_preamble(pipelined=True):
            super().executemany(*args, **kwargs)

    @contextmanager
    def _after_preamble(self, *, pipelined: bool) -> Iterator[None]:
        """A pipeline is one trip, and one transaction even in autocommit."""
        connection = self.connection
        first = connection.info.transaction_status == TransactionStatus.IDLE
        with connection.pipeline() if first and pipelined else nullcontext():
            if first and (pipelined or not connection.autocommit):
                psycopg.Cursor(connection).execute(self.preamble)
            yield
