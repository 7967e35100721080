"""Holding a request until its order settles or needs the buyer."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings

from orders.models import Order
from shop.background import hints
from shop.db import bulk
from shop.db.connections import OUTAGES, release_connections

LONGEST_WAIT_SECONDS = 10
POLL_SECONDS = 0.25  # in case the hint is lost

# A quarter of the web threads are kept for requests that do not wait.
_seats = threading.BoundedSemaphore(settings.SHOP_WEB_THREADS * 3 // 4)
_numbered = bulk.lookup(Order, "number")


def _has_an_answer(order: Order) -> bool:
    return order.settled or bool(order.action_url)


def wait_for(
    order: Order, seconds: float, *, until: Callable[[Order], bool] = _has_an_answer
) -> Order:
    """The order as it is then. Returns at once if too many are waiting, and holds no connection."""
    if not _seats.acquire(blocking=False):
        return order
    deadline = time.monotonic() + min(seconds, LONGEST_WAIT_SECONDS)
    try:
        left_its_cohort = hints.listen(order.id)
        with suppress(*OUTAGES):  # the order is stored, and its caller must hear so
            while not until(order) and (left := deadline - time.monotonic()) > 0:
                release_connections()
                left_its_cohort.wait(min(left, POLL_SECONDS))
                left_its_cohort.clear()
                order = _numbered(order.number) or order
    finally:
        _seats.release()
    return order
