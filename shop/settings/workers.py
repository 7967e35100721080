"""Celery, the cache, and the saga's clocks."""

from typing import Any

from shop.settings.environment import SHOP_REDIS_URL as SHOP_REDIS_URL
from shop.settings.environment import checked, count, positive, seconds

SHOP_RETRY_SECONDS = checked(
    "SHOP_RETRY_SECONDS",
    "1,5,30,300",
    lambda text: tuple(positive(part) for part in text.split(",")),
    "positive seconds separated by commas",
)
SHOP_STEP_DEADLINE_SECONDS = seconds("SHOP_STEP_DEADLINE_SECONDS", 300)
SHOP_LEASE_SECONDS = seconds("SHOP_LEASE_SECONDS", 3.5)
SHOP_SWEEP_SECONDS = seconds("SHOP_SWEEP_SECONDS", 1)
SHOP_COHORT_SIZE = count("SHOP_COHORT_SIZE", 250)
SHOP_CHAINS_IN_FLIGHT = count("SHOP_CHAINS_IN_FLIGHT", 4)
SHOP_AUDIT_SECONDS = seconds("SHOP_AUDIT_SECONDS", 3600)
SHOP_AUDIT_GATEWAY_DAYS = count("SHOP_AUDIT_GATEWAY_DAYS", 3)

# Where the relay finds subscribers: each is a function that returns some.
SHOP_SUBSCRIBERS = [
    "inventory.subscribers.subscribers",
    "payments.subscribers.subscribers",
    "shipping.subscribers.subscribers",
    "promotions.subscribers.subscribers",
    "orders.subscribers.subscribers",
    "orders.notifications.subscribers",
    "shop.events.event.plugins_subscribers",
    "shop.webhooks.subscribers",
]

# A Redis that accepts and never answers would otherwise block its caller for good.
_redis_timeouts = {"socket_timeout": 0.5, "socket_connect_timeout": 0.5}

CACHES: dict[str, dict[str, Any]]
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if SHOP_REDIS_URL:
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": SHOP_REDIS_URL,
            # Each thread has a connection of its own, and after a failover finds it silent.
            "OPTIONS": _redis_timeouts | {"retry_on_timeout": True},
        }
    }
    CELERY_BROKER_URL = SHOP_REDIS_URL
    # Messages are hints, so Redis need not keep copies of the unacknowledged ones.
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        **_redis_timeouts,
        "max_retries": 0,
        "ack_emulation": False,
        "health_check_interval": 3,  # a worker replaces a silent connection within twice this
    }
else:
    CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    CELERY_BROKER_URL = "memory://localhost"
    CELERY_BROKER_TRANSPORT = "shop.background.memory:Transport"

CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CHANNEL_ERROR_RETRY = True
CELERY_BROKER_POOL_ACQUIRE_TIMEOUT = 1
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_RESULT_EXPIRES = None
# Steps wait on databases and providers, and a provider call may outlive the task that made it.
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = SHOP_CHAINS_IN_FLIGHT + 8
# With a prefetch limit, the threads pool stalls until the consumer next wakes to acknowledge.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULER = "shop.background.beat:Scheduler"
