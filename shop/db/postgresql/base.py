"""Django's PostgreSQL backend, made to pass over pooled connections that the server has closed.

After a restart, each of them would fail one request, perhaps long afterwards. Django's own health
check costs a round trip at every use, and sleeps after each dead connection that it finds.
"""

import select
from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        while self.pool and _has_unread_input(connection.fileno()):
            connection.close()
            self.pool.putconn(connection)  # which opens another in its place
            connection = super().get_new_connection(conn_params)
        return connection


def _has_unread_input(socket: int) -> bool:
    """All that a server says to an idle connection is goodbye."""
    poll = select.poll()
    poll.register(socket, select.POLLIN)
    return bool(poll.poll(0))
