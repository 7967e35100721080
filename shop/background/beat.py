"""django-celery-beat's scheduler, made to outlive an outage."""

import logging
import time
from typing import Any

from celery.beat import SchedulingError
from django_celery_beat.schedulers import DatabaseScheduler

from shop.background import heartbeat
from shop.background.trigger import BROKER_OUTAGES
from shop.background.worker import require_redis
from shop.db.connections import OUTAGES, release_connections
from shop.errors import describe

logger = logging.getLogger(__name__)

LOOK_FOR_EDITS_SECONDS = 5
SHORTEST_PAUSE_SECONDS = 0.015  # Celery wakes 10 ms before an entry is due, and would spin


class PatientScheduler(DatabaseScheduler):  # type: ignore[misc]
    _looked_at = 0.0
    _installed = False
    producer = None  # Celery's would wait for Redis with ever longer pauses

    def setup_schedule(self) -> None:
        """Left to the first tick that finds the database up."""

    def tick(self, *args: Any, **kwargs: Any) -> float:
        try:
            if not self._installed:
                self._install()
            pause: float = super().tick(*args, **kwargs)
        except (*OUTAGES, *BROKER_OUTAGES) as error:
            logger.warning("Beat met an outage: %s", describe(error))
            self._heap = None  # the entry that was being sent may have left it
            return 1
        finally:
            release_connections()
        heartbeat.beat("beat")
        return max(pause, SHORTEST_PAUSE_SECONDS)

    def _install(self) -> None:
        """The stock scheduler skips an entry that it fails to store, and runs on without it."""
        for name, fields in self.app.conf.beat_schedule.items():
            self.Entry.from_entry(name, app=self.app, **fields)
        self._schedule = self.all_as_schedule()
        self._installed = True

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        """One line for a message that was not sent, where Celery logs three stack traces."""
        try:
            self.apply_async(entry, advance=False)
        except SchedulingError as error:
            logger.warning("%s", describe(error))

    def schedule_changed(self) -> bool:
        """The stock scheduler asks the database several times a tick, and stalls if it is away."""
        if time.monotonic() - self._looked_at < LOOK_FOR_EDITS_SECONDS:
            return False
        try:
            return bool(super().schedule_changed())
        finally:
            self._looked_at = time.monotonic()


class Scheduler(PatientScheduler):
    """For `celery beat`, whose messages would reach no other process without Redis."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        require_redis()
        super().__init__(*args, **kwargs)
