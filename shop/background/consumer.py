"""Celery's consumer, made to come back as soon as Redis does."""

import logging
from typing import Any

from celery.worker import consumer, state

from shop.errors import describe

logger = logging.getLogger(__name__)


class Consumer(consumer.Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Celery's pause between attempts grows to half a minute. This one stops at two seconds."""
        return conn.ensure_connection(
            lambda error, pause: logger.warning("The worker met an outage: %s", describe(error)),
            interval_start=1,
            interval_step=1,
            interval_max=1,
            callback=state.maybe_shutdown,
        )
