"""A circuit breaker: while a service is down or asks for a rest, calls fail without waiting."""

import threading

from shop.db import clock


class Breaker:
    """One for each process. A call asks `admit`, and then reports `answered` or `failed`."""

    def __init__(
        self, *, raises: type[Exception], failures_to_open: int, probe_seconds: float
    ) -> None:
        self.raises = raises
        self.failures_to_open, self.probe_seconds = failures_to_open, probe_seconds
        self._lock = threading.Lock()
        self._failures = 0
        self._probe_at = self._resume_at = 0.0
        self._why = ""

    def admit(self) -> None:
        with self._lock:
            now, is_open = clock.now().timestamp(), self._failures >= self.failures_to_open
            if now < self._resume_at or (is_open and now < self._probe_at):
                raise self.raises(f"Calls are paused. {self._why}")
            if is_open:
                self._probe_at = now + self.probe_seconds  # this one alone finds out

    def answered(self) -> None:
        with self._lock:
            self._failures = 0

    def failed(self, why: str, *, conclusive: bool = False) -> None:
        with self._lock:
            self._failures += self.failures_to_open if conclusive else 1
            self._probe_at, self._why = clock.now().timestamp() + self.probe_seconds, why

    def rest(self, seconds: float, why: str) -> None:
        """No answer to a call that was already under way cuts this short."""
        with self._lock:
            self._resume_at = max(self._resume_at, clock.now().timestamp() + seconds)
            self._why = why
