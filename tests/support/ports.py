"""Ports for servers that start later, or stop and start again, and must find them still free.

The kernel lends the ports that it chooses to outgoing connections too. These lie below its range.
"""

import socket
from contextlib import suppress
from functools import cache
from itertools import cycle, islice

FIRST, LAST, BLOCK = 12_000, 32_000, 500


@cache
def _block():
    """This process's own ports, and the lock that keeps other test processes off them."""
    lock = socket.socket(socket.AF_UNIX)
    for start in range(FIRST, LAST, BLOCK):
        with suppress(OSError):
            lock.bind(f"\0shop-test-ports-{start}")
            return cycle(range(start, start + BLOCK)), lock
    raise RuntimeError("Too many test processes are running.")


def free_port():
    ports, _ = _block()
    for port in islice(ports, BLOCK):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise RuntimeError("No port is free.")
