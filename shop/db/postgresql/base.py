"""Django's PostgreSQL backend, made to get along with few connections, and with bad ones."""

import select
from typing import Any
from weakref import WeakSet

from django.db.backends.postgresql import base

from shop.db import locks
from shop.db.connections import held
from shop.db.postgresql import session, silence
from shop.db.space import NotesFullDisk


class DatabaseWrapper(NotesFullDisk, base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.cursors: WeakSet[Any] = WeakSet()

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """Passes over connections that the server has closed. Django's own health check costs
        a round trip at every use, and sleeps after each dead connection that it finds."""
        if not self.pool:
            return super().get_new_connection(conn_params)
        give_back_idle_connections()
        connection = super().get_new_connection(conn_params)
        while _has_unread_input(connection.fileno()):
            connection.close()
            self.pool.putconn(connection)  # which opens another in its place
            connection = super().get_new_connection(conn_params)
        if connection.on_silence is None:
            self._adopt(connection)
        return connection

    def _adopt(self, connection: silence.Connection) -> None:
        assert self.pool
        connection.on_silence = self.pool.drain  # the others have probably gone the same way
        try:
            session.configure(connection, self.settings_dict["SESSION"])
        except BaseException:
            connection.close()
            self.pool.putconn(connection)
            raise

    def _start_transaction_under_autocommit(self) -> None:
        """Django's hook for a backend that begins its transactions itself."""
        with self.wrap_database_errors:
            if (milliseconds := locks.timeout_ms.get()) is None:
                self.connection.autocommit = False
            else:
                session.begin(self.connection, lock_timeout_ms=milliseconds)

    def create_cursor(self, name: str | None = None) -> Any:
        self.cursors.add(cursor := super().create_cursor(name))
        return cursor


def give_back_idle_connections() -> None:
    """Threads that each held one pool's connection, and waited for another's, would deadlock."""
    for other in held():
        if (
            isinstance(other, DatabaseWrapper)
            and other.autocommit
            and all(cursor.closed for cursor in other.cursors)
        ):
            other.close()


def _has_unread_input(socket: int) -> bool:
    """All that a server says to an idle connection is goodbye."""
    poll = select.poll()
    poll.register(socket, select.POLLIN)
    return bool(poll.poll(0))
