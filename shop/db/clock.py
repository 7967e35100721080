"""The shop's one clock: the `default` database's. Use it for any time that another host will read.

Hosts' own clocks differ, and are set forward and back. So each process reads the database's now
and then, in the background, and counts on from there with its monotonic clock.
"""

import logging
import threading
import time
from datetime import UTC, datetime

from django.conf import settings
from django.db import connections
from django.utils import timezone

from shop.db.connections import OUTAGES
from shop.db.postgresql.base import give_back_idle_connections
from shop.errors import describe

logger = logging.getLogger(__name__)

READ_EVERY_SECONDS = 30
RETRY_SECONDS = 2
READINGS = 3  # the quickest of them says the most


class Clock:
    def __init__(self, alias: str) -> None:
        self.alias = alias
        self._tried = threading.Event()
        self._read_at = float("-inf")
        self._zero = _hosts_zero()  # the time at which the monotonic clock showed 0

    def now(self) -> datetime:
        """Only a process's first call waits. Until the database has answered, it is host time."""
        if time.monotonic() >= self._read_at:
            self._read_at = time.monotonic() + READ_EVERY_SECONDS
            threading.Thread(target=self._keep_time, name="clock", daemon=True).start()
        if not self._tried.is_set():
            give_back_idle_connections()  # the reading may need this thread's
            self._tried.wait()
        return datetime.fromtimestamp(self._zero + time.monotonic(), UTC)

    def _keep_time(self) -> None:
        try:
            earliest, latest = self._read()
            # Hosts whose clocks are right then agree exactly, however slow the reading was.
            self._zero = min(max(_hosts_zero(), earliest), latest)
        except OUTAGES as error:
            logger.warning("The clock met an outage: %s", describe(error))
            self._read_at = time.monotonic() + RETRY_SECONDS
        finally:
            self._tried.set()
            connections[self.alias].close()

    def _read(self) -> tuple[float, float]:
        """Bounds on `_zero`: the server looked at its clock between the question and the answer."""
        bounds = []
        with connections[self.alias].cursor() as cursor:
            for _ in range(READINGS):
                asked = time.monotonic()
                cursor.execute("SELECT clock_timestamp()")
                told = cursor.fetchone()[0].timestamp()
                bounds.append((told - time.monotonic(), told - asked))
        return min(bounds, key=lambda pair: pair[1] - pair[0])


def _hosts_zero() -> float:
    return time.time() - time.monotonic()


_clock = Clock("default")


def now() -> datetime:
    """Costs no statement. SQLite's clock is this host's."""
    return _clock.now() if settings.SHOP_DATABASE_CLOCK else timezone.now()  # noqa: TID251
