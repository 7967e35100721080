"""Embedded mode's broker: kombu's memory transport, woken by a message instead of polling."""

import threading
from typing import Any

from celery.worker.state import reserved_requests
from kombu.transport import memory

_arrived, _closing, _drained = threading.Event(), threading.Event(), threading.Event()


class Channel(memory.Channel):
    def basic_publish(self, *args: Any, **kwargs: Any) -> None:
        super().basic_publish(*args, **kwargs)
        _arrived.set()


class Transport(memory.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        _arrived.clear()
        # Read before the queues, because a task sends its successor before it ends.
        finished = _closing.is_set() and not reserved_requests
        if all(queue.empty() for queue in list(Channel.queues.values())):
            if finished:
                _drained.set()
            _arrived.wait(0.25)  # how soon the worker notices that it should stop
        super().drain_events(connection, timeout=0)


def drain(*, wait_seconds: float) -> None:
    """Wait until the worker has run every message, since none will outlive the process."""
    _closing.set()
    _arrived.set()
    _drained.wait(wait_seconds)
