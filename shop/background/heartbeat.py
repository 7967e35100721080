"""When a worker and beat were last seen."""

import time
from contextlib import suppress
from datetime import datetime
from typing import Literal

from django.core.cache import cache
from redis import RedisError

from shop.db import clock

Role = Literal["worker", "beat"]

INTERVAL_SECONDS = 2
SILENT_AFTER_SECONDS = 30

_written_at: dict[Role, float] = {}


def beat(role: Role) -> None:
    if time.monotonic() - _written_at.get(role, -INTERVAL_SECONDS) >= INTERVAL_SECONDS:
        _written_at[role] = time.monotonic()
        with suppress(RedisError):
            cache.set(f"heartbeat:{role}", clock.now(), timeout=None)


def last_seen(role: Role) -> datetime | None:
    try:
        seen: datetime | None = cache.get(f"heartbeat:{role}")
    except RedisError:
        return None
    return seen


def is_alive(role: Role) -> bool:
    seen = last_seen(role)
    return seen is not None and (clock.now() - seen).total_seconds() < SILENT_AFTER_SECONDS
