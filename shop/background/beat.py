"""django-celery-beat's scheduler, made to outlive an outage."""

import logging
import time
from typing import Any

from django_celery_beat.schedulers import DatabaseScheduler

from shop.background import heartbeat
from shop.background.bell import BROKER_OUTAGES
from shop.db.connections import OUTAGES, release_connections
from shop.errors import describe

logger = logging.getLogger(__name__)

LOOK_FOR_EDITS_SECONDS = 5


class Scheduler(DatabaseScheduler):  # type: ignore[misc]
    _looked_at = 0.0

    def tick(self, *args: Any, **kwargs: Any) -> float:
        try:
            pause: float = super().tick(*args, **kwargs)
        except (*OUTAGES, *BROKER_OUTAGES) as error:
            logger.warning("Beat met an outage: %s", describe(error))
            self._heap = None  # the entry that was being sent may have left it
            return 1
        finally:
            release_connections()
        heartbeat.beat("beat")
        return pause

    def schedule_changed(self) -> bool:
        """The stock scheduler asks the database several times a tick, and stalls if it is away."""
        if time.monotonic() - self._looked_at < LOOK_FOR_EDITS_SECONDS:
            return False
        try:
            return bool(super().schedule_changed())
        finally:
            self._looked_at = time.monotonic()
