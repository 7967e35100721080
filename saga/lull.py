"""Tells when a process is so quiet that a new saga may as well have a chain to itself."""

import threading
import time
from math import inf
from uuid import UUID

from django.conf import settings

from shop.background import hints

LULL_SECONDS = 0.1  # since the saga before


class Lull:
    """Such a chain is not the dispatcher's to bound, so a process has one at a time."""

    def __init__(self) -> None:
        self._asked_at = self._used_at = -inf
        self._chain_ended = threading.Event()

    def use(self, saga_id: UUID) -> bool:
        """Ask for every new saga. True if this one may go by itself."""
        now = time.monotonic()
        since_the_last, self._asked_at = now - self._asked_at, now
        ended = self._chain_ended.is_set() or now - self._used_at > settings.SHOP_LEASE_SECONDS
        if since_the_last < LULL_SECONDS or not ended:
            return False
        self._used_at, self._chain_ended = now, hints.listen(saga_id)
        return True
