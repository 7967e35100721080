"""Embedded mode: a real Celery worker and beat, in threads of the web process."""

import threading

from celery import beat

from shop.celery import app


def start() -> None:
    app.loader.import_default_modules()
    worker = app.WorkController(quiet=True, without_heartbeat=True, without_gossip=True)
    threading.Thread(target=worker.start, name="worker", daemon=True).start()
    scheduler = beat.Service(app, scheduler_cls=app.conf.beat_scheduler)
    threading.Thread(target=scheduler.start, name="beat", daemon=True).start()
