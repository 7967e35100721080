"""Beat's scheduler: django-celery-beat's schedule, made to outlive outages and a wrong clock."""

import logging
import time
from contextlib import suppress
from typing import Any

from celery import beat, platforms, signals
from django.core.exceptions import ValidationError
from django_celery_beat.models import PeriodicTask
from django_celery_beat.schedulers import ModelEntry

from shop.background import heartbeat
from shop.background.trigger import BROKER_OUTAGES
from shop.background.worker import require_redis
from shop.db.connections import OUTAGES, release_connections
from shop.db.setup import require_migrated
from shop.errors import describe

logger = logging.getLogger(__name__)

LOOK_FOR_EDITS_SECONDS = 5
SHORTEST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.015, 1
# Ticks would pile up while no worker runs. Celery's remedy, expiry, compares two hosts' clocks.
LONGEST_QUEUE = 100


class PatientScheduler(beat.Scheduler):
    def setup_schedule(self) -> None:
        """The entries are left to the first tick that finds the database up."""
        self.entries: dict[str, ModelEntry] = {}
        self.look_at, self.installed = 0.0, False

    def tick(self, *args: Any, **kwargs: Any) -> float:
        try:
            self._look_for_edits()
            pause = self._send_what_is_due()
        except (*OUTAGES, *BROKER_OUTAGES, beat.SchedulingError) as error:
            logger.warning("Beat met an outage: %s", describe(error))
            return LONGEST_PAUSE_SECONDS
        finally:
            release_connections()
        heartbeat.beat("beat")
        return max(pause, SHORTEST_PAUSE_SECONDS)

    def _look_for_edits(self) -> None:
        if self.installed and time.monotonic() < self.look_at:
            return
        try:
            if not self.installed:
                for name, fields in self.app.conf.beat_schedule.items():
                    self._install(name, fields)
            self._load()
            self.installed = True
        finally:
            self.look_at = time.monotonic() + LOOK_FOR_EDITS_SECONDS

    def _install(self, name: str, fields: dict[str, Any]) -> None:
        try:
            ModelEntry.from_entry(name, app=self.app, **fields)
        except ValidationError:  # a beat that started at the same moment has just stored it
            ModelEntry.from_entry(name, app=self.app, **fields)

    def _load(self) -> None:
        # Not what another release's beat, or a plugin that has gone, left in the schedule.
        ours = PeriodicTask.objects.enabled().filter(task__in=list(self.app.tasks))
        rows = list(ours.select_related("interval", "crontab"))
        for row in rows:
            if known := self.entries.get(row.name):  # what is stored may be another beat's
                row.last_run_at, row.total_run_count = known.last_run_at, known.total_run_count
        entries = {}
        for row in rows:
            with suppress(ValueError):  # a schedule that Celery cannot read
                entries[row.name] = ModelEntry(row, app=self.app)
        self.entries = entries

    def _send_what_is_due(self) -> float:
        """Returns the seconds until more is."""
        verdicts = {name: _is_due(entry) for name, entry in self.entries.items()}
        due = [name for name, (is_due, _) in verdicts.items() if is_due]
        if due and self._queue_length() >= LONGEST_QUEUE:
            return LONGEST_PAUSE_SECONDS
        for name in due:
            self.entries[name] = entry = next(self.entries[name])
            self.apply_async(entry, advance=False)
        return min([LONGEST_PAUSE_SECONDS, *(seconds for _, seconds in verdicts.values())])

    def _queue_length(self) -> int:
        with self.app.producer_or_acquire() as producer:
            queue = self.app.conf.task_default_queue
            return int(producer.channel.queue_declare(queue).message_count)

    def sync(self) -> None:
        """Celery calls this every few minutes and at the end, so that a restart delays no task."""
        with suppress(*OUTAGES):
            for name, entry in self.entries.items():
                PeriodicTask.objects.filter(name=name).update(
                    last_run_at=entry.last_run_at, total_run_count=entry.total_run_count
                )
        release_connections()


def _is_due(entry: ModelEntry) -> tuple[bool, float]:
    """A last run in the future was noted by a clock that was ahead. It is no reason to wait."""
    is_due, seconds = entry.is_due()
    if entry.last_run_at > entry.default_now() and entry.model.interval:
        return True, 0
    return is_due, seconds


class Scheduler(PatientScheduler):
    """For `celery beat`, whose messages would reach no other process without Redis."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        require_redis()
        require_migrated(["default"])
        super().__init__(*args, **kwargs)


@signals.beat_init.connect
def stop_between_ticks(sender: beat.Service, **kwargs: Any) -> None:
    """Celery's own handler saves the schedule at once, and so hangs if it interrupts a query."""

    def stop(*signal_and_frame: object) -> None:
        sender.stop()

    if isinstance(sender.scheduler, Scheduler):  # embedded beat is a thread, and has no signals
        platforms.signals.update(SIGTERM=stop, SIGINT=stop)
