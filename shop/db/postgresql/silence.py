"""A deadline on our side for every exchange with PostgreSQL.

The server's timeouts and TCP's keepalives are no help when a proxy holds a connection open and
forwards nothing. A fixed limit would either end long queries or be slow to notice. So after a
silence we ask the server, over a new connection, whether it is still at work.
"""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

import psycopg

SILENCE_SECONDS = 6  # longer than a lock is waited for
ANSWER_SECONDS = 3
# A pooler hides which backend is ours, so any statement that is old enough to be ours counts.
AT_WORK = """
    SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend' AND state = 'active'
    AND pid <> pg_backend_pid() AND wait_event_type IS DISTINCT FROM 'Client'
    AND abs(extract(epoch FROM now() - query_start) - %s) < %s
"""

Exchange = Generator[Any, Any, Any]  # yields what it waits for, and is sent what is ready


class Connection(psycopg.Connection[Any]):
    silence_seconds: float = SILENCE_SECONDS
    on_silence: Callable[[], None] | None = None

    def wait(self, gen: Exchange, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().wait(self._watched(gen), *args, **kwargs)
        except _Silence:
            self.pgconn.finish()
            if self.on_silence:
                self.on_silence()
            raise psycopg.OperationalError("The database's connection went silent.") from None

    def _watched(self, exchange: Exchange) -> Exchange:
        """psycopg wakes an exchange ten times a second, whether or not the socket is ready."""
        started = heard = time.monotonic()
        try:
            awaited = next(exchange)
            while True:
                ready = yield awaited
                if not ready and time.monotonic() - heard > self.silence_seconds:
                    if self._is_at_work(since=started):
                        heard = time.monotonic()
                    elif not (ready := (yield awaited)):  # the answer may have come meanwhile
                        raise _Silence
                if ready:
                    heard = time.monotonic()
                awaited = exchange.send(ready)
        except StopIteration as end:
            return end.value

    def _is_at_work(self, *, since: float) -> bool:
        try:
            with closing(self._another()) as server:
                age = time.monotonic() - since
                return bool(server.execute(AT_WORK, [age, SILENCE_SECONDS / 2]).fetchone())
        except psycopg.Error:
            return False

    def _another(self) -> Connection:
        return _Inquiry.connect(self.info.dsn, password=self.info.password, autocommit=True)


class _Inquiry(Connection):
    silence_seconds = ANSWER_SECONDS

    def _is_at_work(self, *, since: float) -> bool:
        return False


class _Silence(Exception):
    pass
