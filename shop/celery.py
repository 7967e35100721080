"""The Celery app. Every message is a hint that may be lost or repeated."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from celery import Celery

if TYPE_CHECKING:
    from celery import Task

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")

app = Celery("shop")
app.config_from_object("django.conf:settings", namespace="CELERY")
# Celery would close every connection around each task. `shop.background.worker` releases them.
app.add_defaults(lambda: {"CELERY_DB_REUSE_MAX": 2**62})
app.autodiscover_tasks()


def every(seconds: float) -> Callable[[Callable[[], None]], "Task[[], None]"]:
    """Make a function a task that beat sends at this interval."""

    def register(function: Callable[[], None]) -> "Task[[], None]":
        task = app.task(function)
        # Unless ticks expire, they pile up while the workers are down.
        options: dict[str, Any] = {"expire_seconds": max(round(seconds), 10)}
        app.conf.beat_schedule[task.name] = {
            "task": task.name,
            "schedule": seconds,
            "options": options,
        }
        return task

    return register
