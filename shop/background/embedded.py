"""Embedded mode: a real Celery worker and beat, in threads of the web process."""

import threading
from functools import partial

from celery import beat, signals

from shop.background import memory, trigger
from shop.background.beat import PatientScheduler
from shop.background.worker import GRACE_SECONDS
from shop.celery import app


def start() -> None:
    app.loader.import_default_modules()
    worker = app.WorkController(quiet=True)
    threading.Thread(target=worker.start, name="worker", daemon=True).start()
    scheduler = beat.Service(app, scheduler_cls=PatientScheduler)
    threading.Thread(target=scheduler.start, name="beat", daemon=True).start()
    # `atexit` would be too late: by then the thread pools that steps run on refuse work.
    threading._register_atexit(partial(_stop, scheduler))  # type: ignore[attr-defined]


def _stop(scheduler: beat.Service) -> None:
    """Each chain ends after its current step, so the next start finds its sagas due."""
    scheduler.stop()
    trigger.stop_all(wait_seconds=GRACE_SECONDS)
    memory.drain(wait_seconds=GRACE_SECONDS)
    signals.worker_shutdown.send(sender=None)
