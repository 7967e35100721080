"""What every Celery worker does at its start, after each task, and at its end."""

from typing import Any

from celery import signals
from django.conf import settings
from django.core.checks import run_checks

from shop.background import heartbeat, trigger
from shop.cli import collect_garbage_less_often, share_one_heap
from shop.db.connections import release_connections
from shop.db.setup import require_migrated

# Checks with this tag say whether the shop is fit to take orders. Servers and workers run them.
FIT_TO_TRADE = "trading"

# How long a process that is stopping waits for work that it has begun, such as a webhook batch.
GRACE_SECONDS = 25


def require_redis() -> None:
    if not settings.SHOP_REDIS_URL:
        raise SystemExit("Set SHOP_REDIS_URL. Without it, `shop serve` runs the worker and beat.")


@signals.celeryd_init.connect
def refuse_a_useless_start(**kwargs: Any) -> None:
    """Sent by `celery worker`, and not by embedded mode's worker."""
    require_redis()
    if errors := run_checks(tags=[FIT_TO_TRADE], include_deployment_checks=True):
        raise SystemExit("\n".join(error.msg for error in errors))
    require_migrated(settings.DATABASES)


@signals.worker_init.connect
def configure(sender: Any, **kwargs: Any) -> None:
    """Workers have nothing to tell each other, and mingling would delay each reconnection."""
    share_one_heap()
    sender.options.update(without_gossip=True, without_heartbeat=True, without_mingle=True)
    sender.consumer_cls = "shop.background.consumer:Consumer"


signals.worker_ready.connect(collect_garbage_less_often)


@signals.setup_logging.connect
def keep_djangos_logging(**kwargs: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""


@signals.task_postrun.connect
def tidy_up(**kwargs: Any) -> None:
    release_connections()
    heartbeat.beat("worker")


@signals.worker_shutting_down.connect
def take_no_more_work(**kwargs: Any) -> None:
    trigger.stopping.set()


def stop_like_a_worker() -> None:
    """For a web process, which has background work of its own to finish or hand back."""
    signals.worker_shutdown.send(sender=None)


@signals.worker_shutdown.connect
def finish_background_work(**kwargs: Any) -> None:
    trigger.stop_all(wait_seconds=GRACE_SECONDS)
