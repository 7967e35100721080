"""Triggers: ask for background work without waiting for it, and without asking twice."""

import logging
import threading
import time
from collections.abc import Callable

from kombu.exceptions import KombuError
from redis import RedisError

from shop.celery import app
from shop.db.connections import OUTAGES, release_connections
from shop.errors import describe

logger = logging.getLogger(__name__)

# Set when the process is shutting down: triggers finish what they are doing and start nothing more.
stopping = threading.Event()

PAUSE_SECONDS = 0.125  # longer than those between the messages of a busy `task_trigger`
IDLE_SECONDS = 30  # then the trigger's thread ends, until the next notification
BROKER_OUTAGES = (KombuError, RedisError, OSError)


class Trigger:
    """Runs `action` in a thread of its own when it is notified.

    Notifications that come while it runs, or rests, are answered together by one more run. `action`
    is told how many it answers, and returns how long it may rest. A notification is only a
    hint: beat repeats whatever a lost one asked for.
    """

    def __init__(self, name: str, action: Callable[[int], float], *, delay: float = 0) -> None:
        self.name, self.action, self.delay = name, action, delay
        self._changed = threading.Condition()
        self._notifications = 0
        self._listening = False

    def notify(self) -> None:
        with self._changed:
            self._notifications += 1
            self._changed.notify()
            if not self._listening:
                threading.Thread(target=self._listen, name=self.name, daemon=True).start()
                self._listening = True

    def _listen(self) -> None:
        while True:
            with self._changed:
                if not self._changed.wait_for(lambda: self._notifications, IDLE_SECONDS):
                    self._listening = False
                    return
            if self.delay:
                time.sleep(self.delay)
            with self._changed:
                notifications, self._notifications = self._notifications, 0
            self._rest(self._answer(notifications))

    def _rest(self, seconds: float) -> None:
        """Resting gathers notifications, so it ends when they stop coming."""
        end, gathered = time.monotonic() + seconds, -1
        while gathered < (gathered := self._notifications) and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, PAUSE_SECONDS))

    def _answer(self, notifications: int) -> float:
        _busy.add(self)
        try:
            return 0 if stopping.is_set() else self.action(notifications)
        except (*OUTAGES, *BROKER_OUTAGES) as error:
            logger.warning("%s met an outage: %s", self.name, describe(error))
        except Exception:
            logger.exception("%s failed", self.name)
        finally:
            _busy.discard(self)
            release_connections()
        return 0.5


_busy: set[Trigger] = set()


def stop_all(*, wait_seconds: float) -> None:
    """Stop every trigger, and give the actions that are running time to end."""
    stopping.set()
    deadline = time.monotonic() + wait_seconds
    while _busy and time.monotonic() < deadline:
        time.sleep(0.02)


def draining(name: str, batch: Callable[[], bool], *, delay: float = 0) -> Trigger:
    """Runs `batch` when notified, and again for as long as it says that more may be waiting."""

    def work(notifications: int) -> float:
        if batch():
            trigger.notify()
        return 0

    trigger = Trigger(name, work, delay=delay)
    return trigger


def task_trigger(task: str, *args: str, delay: float = 0) -> Trigger:
    """Sends a task: at once when notified seldom, ten times a second when notified often."""

    def send(notifications: int) -> float:
        app.send_task(task, args)
        return min(0.01 * notifications, 0.1)

    return Trigger(task, send, delay=delay)
