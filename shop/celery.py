"""The Celery app. Every message is a hint that may be lost or repeated."""

import logging
import os
from collections.abc import Callable
from typing import Any

from celery import Celery, Task, signals

from shop import cli
from shop.db.connections import OUTAGES
from shop.errors import describe

logger = logging.getLogger(__name__)


class BestEffortTask(Task):  # type: ignore[type-arg]
    def __call__(self, *args: Any, **kwargs: Any) -> None:
        """An outage is one line in the log, and ends the chain. Beat will ask again."""
        try:
            self.run(*args, **kwargs)
        except OUTAGES as error:
            logger.warning("%s met an outage: %s", self.name, describe(error))
            self.request.chain = None


# Celery would answer a bad setting or plugin with a traceback, so these run before its own.
signals.import_modules.connect(cli.start_django)


os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")

app: Celery[Any] = Celery("shop", task_cls=BestEffortTask)
app.on_configure.connect(cli.load_settings)
app.config_from_object("django.conf:settings", namespace="CELERY")
# Celery would close every connection around each task. `shop.background.worker` releases them.
app.add_defaults(lambda: {"CELERY_DB_REUSE_MAX": 2**62})
app.autodiscover_tasks()


def every(seconds: float) -> Callable[[Callable[[], None]], Task[[], None]]:
    """Make a function a task that beat sends at this interval."""

    def register(function: Callable[[], None]) -> Task[[], None]:
        task: Task[[], None] = app.task(function)
        app.conf.beat_schedule[task.name] = {"task": task.name, "schedule": seconds}
        return task

    return register
