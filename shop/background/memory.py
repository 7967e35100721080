"""Embedded mode's broker: kombu's memory transport, woken by a message instead of polling."""

import threading
from typing import Any

from kombu.transport import memory

_arrived = threading.Event()


class Channel(memory.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        super()._put(queue, message, **kwargs)
        _arrived.set()


class Transport(memory.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        _arrived.clear()
        if all(queue.empty() for queue in list(Channel.queues.values())):
            _arrived.wait(0.25)  # how soon the worker notices that it should stop
        super().drain_events(connection, timeout=0)
