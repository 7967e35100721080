"""Embedded mode: a real Celery worker and beat, in threads of the web process."""

import threading
from collections.abc import Callable
from functools import partial

from celery import beat

from shop.background import memory, trigger
from shop.background.beat import PatientScheduler
from shop.background.worker import GRACE_SECONDS, stop_like_a_worker
from shop.celery import app


def start() -> Callable[[], None]:
    """Returns what stops them. At exit would be too late: by then thread pools refuse work."""
    app.loader.import_default_modules()
    worker = app.WorkController(quiet=True)
    threading.Thread(target=worker.start, name="worker", daemon=True).start()
    scheduler = beat.Service(app, scheduler_cls=PatientScheduler)
    threading.Thread(target=scheduler.start, name="beat", daemon=True).start()
    return partial(_stop, scheduler)


def _stop(scheduler: beat.Service) -> None:
    """Each chain ends after its current step, so the next start finds its sagas due."""
    scheduler.stop()
    trigger.stop_all(wait_seconds=GRACE_SECONDS)
    memory.drain(wait_seconds=GRACE_SECONDS)
    stop_like_a_worker()
