"""A circuit breaker: while a provider is down or asks for a rest, calls fail without waiting."""

import threading
import time

from payments.gateway import GatewayError

FAILURES_TO_OPEN = 10  # in a row, so that a provider which is only unsteady stays in use
PROBE_SECONDS = 3


class Breaker:
    """One for each process. A call asks `admit`, and then reports `answered` or `failed`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._failures = 0
        self._probe_at = self._resume_at = 0.0
        self._why = ""

    def admit(self) -> None:
        with self._lock:
            now, is_open = time.time(), self._failures >= FAILURES_TO_OPEN
            if now < self._resume_at or (is_open and now < self._probe_at):
                raise GatewayError(f"Calls are paused. {self._why}")
            if is_open:
                self._probe_at = now + PROBE_SECONDS  # this one alone finds out

    def answered(self) -> None:
        with self._lock:
            self._failures = 0

    def failed(self, why: str, *, conclusive: bool = False) -> None:
        with self._lock:
            self._failures += FAILURES_TO_OPEN if conclusive else 1
            self._probe_at, self._why = time.time() + PROBE_SECONDS, why

    def rest(self, seconds: float, why: str) -> None:
        """No answer to a call that was already under way cuts this short."""
        with self._lock:
            self._resume_at, self._why = max(self._resume_at, time.time() + seconds), why
