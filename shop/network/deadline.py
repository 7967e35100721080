"""One limit for a whole exchange: looking up the name, connecting, sending and reading.

A socket's timeout starts afresh with every byte, and a name lookup has none.
"""

import io
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any

_ends_at: ContextVar[float] = ContextVar("ends_at")


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Sets the deadline. An inner block cannot put off an outer one's."""
    token = _ends_at.set(min(time.monotonic() + seconds, _ends_at.get(float("inf"))))
    try:
        yield
    finally:
        _ends_at.reset(token)


def seconds_left() -> float:
    if (left := _ends_at.get() - time.monotonic()) <= 0:
        raise TimeoutError("timed out")
    return left


def call[Result](function: Callable[[], Result]) -> Result:
    """For what takes no timeout. It runs in a thread, which is left behind at the deadline."""
    left, result = seconds_left(), Future[Result]()

    def run() -> None:
        try:
            result.set_result(function())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return result.result(left)


def reader(sock: socket.socket) -> io.BufferedReader:
    """As `sock.makefile("rb")`, but no read goes past the deadline."""
    return io.BufferedReader(_Reader(sock))


class _Reader(io.RawIOBase):
    def __init__(self, sock: socket.socket) -> None:
        self.sock, self.file = sock, sock.makefile("rb", buffering=0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self.sock.settimeout(seconds_left())
        return self.file.readinto(buffer)

    def fileno(self) -> int:
        return self.file.fileno()

    def close(self) -> None:
        self.file.close()
        super().close()
