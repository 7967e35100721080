from datetime import timedelta

from catalog import fetching, importing, tax_classes
from shop.background.trigger import draining
from shop.celery import every
from shop.db import clock

HISTORY_KEPT = timedelta(days=365)


# A thread of its own, so that a slow server takes no place from the sagas.
_worker = draining("images", fetching.work)


@every(30)
def fetch_images() -> None:
    _worker.notify()


@every(3600)
def watch_tax_classes() -> None:
    tax_classes.alert()


@every(3600)
def prune_history() -> None:
    importing.prune_history(before=clock.now() - HISTORY_KEPT)
