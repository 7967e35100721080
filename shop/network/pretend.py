"""The network in front of the sandbox's gateway and carrier, which can be slow or fail."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from shop import switches
from shop.db.connections import OUTAGES, release_connections


@contextmanager
def network(service: switches.Service, *, raises: type[Exception]) -> Iterator[None]:
    """Of the calls that fail, half never arrive, and half take effect and lose their reply."""
    if settings.SHOP_SANDBOX_LATENCY_MS:
        time.sleep(settings.SHOP_SANDBOX_LATENCY_MS / 1000)
    luck = random.random()
    if switches.is_down(service) or luck < settings.SHOP_SANDBOX_FAILURE_RATE / 2:
        raise raises("The sandbox is unavailable.")
    try:
        yield
    except OUTAGES as error:
        raise raises("The sandbox's ledger is unavailable.") from error
    finally:
        release_connections()
    if luck < settings.SHOP_SANDBOX_FAILURE_RATE:
        raise raises("The sandbox's reply was lost.")
