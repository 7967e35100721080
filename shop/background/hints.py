"""Tells threads in any process that something they wait for has happened, so they poll seldom.

A hint may be lost, or come before anyone listens. So a listener also looks by itself.
"""

import threading
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from weakref import WeakKeyDictionary

from django.conf import settings
from redis import Redis, RedisError

from shop.background.trigger import IDLE_SECONDS, Trigger, stopping

CHANNEL = "shop:hints"

_listeners: WeakKeyDictionary[threading.Event, str] = WeakKeyDictionary()
_lock = threading.Lock()


def listen(subject: object) -> threading.Event:
    """Is set by each hint about this subject, for as long as the caller keeps it."""
    with _lock:
        _listeners[heard := threading.Event()] = str(subject)
    if settings.SHOP_REDIS_URL:
        _subscriber.notify()
    return heard


def give(subjects: Collection[object]) -> None:
    names = set(map(str, subjects))
    if not settings.SHOP_REDIS_URL:
        _pass_on(names)
    elif names:
        with suppress(RedisError):
            _redis().publish(CHANNEL, " ".join(names))


def _pass_on(names: Collection[str]) -> None:
    with _lock:
        for heard, name in _listeners.items():
            if name in names:
                heard.set()


def _subscribe(notifications: int) -> float:
    """Until a silence, which is also how a dead connection is left behind."""
    with _redis().pubsub() as subscription:
        subscription.subscribe(CHANNEL)
        heard_at = time.monotonic()
        while time.monotonic() < heard_at + IDLE_SECONDS and not stopping.is_set():
            if message := subscription.get_message(ignore_subscribe_messages=True, timeout=1):
                heard_at = time.monotonic()
                _pass_on(set(message["data"].decode().split()))
    return 0


_subscriber = Trigger("listener for hints", _subscribe)


@cache
def _redis() -> Redis:
    return Redis.from_url(settings.SHOP_REDIS_URL, **settings.CACHES["default"]["OPTIONS"])
