"""Every task, trigger and person is a greenlet, and a heap says whose turn it is."""

import heapq
import os
import random
from collections import Counter
from concurrent.futures import Executor, Future
from datetime import UTC, datetime
from functools import partial
from itertools import count
from threading import Semaphore
from unittest import mock

from greenlet import getcurrent, greenlet
from kombu.common import get_node_id

from saga.chains import engines
from shop.celery import app
from shop.db.batcher import Batcher
from shop.db.connections import OUTAGES
from tests.support.faults import Killed
from tests.support.world import World, renews_leases

START = datetime(2030, 1, 1, tzinfo=UTC)
TURN_SECONDS = 0.001
MOST_TURNS = 200_000
# The periodic tasks that the guarantees rest on, and on which beats each is sent.
BEATS = {
    "dispatch": 1,
    "drain_outboxes": 3,
    "resume_deliveries": 2,
    "follow_refunds": 2,
    "read_gateway_events": 2,
}


class Scheduler(World):
    """A world in which work takes time. `faults` says how long, and what goes wrong."""

    def __init__(self, seed, faults):
        self.seed, self.faults = seed, faults
        self.now, self.history, self.fault_counts, self.errors = 0, [], Counter(), []
        self._agenda, self._serial, self._notified = [], count(), set()
        self._main, self._beats = getcurrent(), 0

    def __enter__(self):
        super().__enter__()
        self.clock.move_to(START)
        get_node_id()  # Celery draws this once a process, which must not be from a seed's entropy
        self._stack.callback(random.setstate, random.getstate())
        random.seed(self.seed)  # the product's jitter
        entropy = random.Random(f"entropy {self.seed}").randbytes  # ids, tokens and references
        self.patch(mock.patch.object(os, "urandom", entropy))
        self.patch(mock.patch.object(random, "_urandom", entropy))
        self.patch(mock.patch("saga.calls.threads", return_value=GatewayThreads(self)))
        self.patch(mock.patch("saga.calls.wait", _wait))
        # Its callers queue on real locks, which a paused greenlet would never release.
        self.patch(mock.patch.object(Batcher, "__call__", lambda self, item: self.work([item])[0]))
        self.patch(mock.patch("saga.calls._places", return_value=Semaphore(5)))
        self.patch(mock.patch("saga.runner.concluders", Concluders(self)))
        return self

    def __exit__(self, *error):
        while self._agenda:
            self._agenda.pop()[2].throw()
        super().__exit__(*error)

    def patch(self, context):
        return self._stack.enter_context(context)

    @property
    def in_job(self):
        return getcurrent() is not self._main

    @property
    def job(self):
        return getcurrent().name

    @property
    def idle(self):
        return not self._agenda

    def fault(self, kind, where=""):
        self.fault_counts[kind] += 1
        self.history.append((self.now, f"    {kind} {where}".rstrip()))

    def spawn(self, name, work, *, after=0):
        def job():
            try:
                work()
            except (Killed, *OUTAGES):
                pass
            except Exception as error:
                self.errors.append((name, error))

        self._resume(greenlet(job, parent=self._main), name, after)

    def sleep(self, seconds):
        """The job that calls this stops where it is, and the others go on."""
        self._resume(getcurrent(), getcurrent().name, seconds)
        self._main.switch()

    def _resume(self, job, name, after):
        job.name = name
        heapq.heappush(self._agenda, (self.now + after, next(self._serial), job))

    def run(self, seconds=None):
        """Let that much time pass or, without it, go on until no job is left."""
        end = float("inf") if seconds is None else self.now + seconds
        while self._agenda and self._agenda[0][0] <= end:
            if len(self.history) > MOST_TURNS:
                raise Livelock
            at, _, job = heapq.heappop(self._agenda)
            self._move_to(max(at, self.now + TURN_SECONDS))
            self.history.append((self.now, job.name))
            job.switch()
        if self.now < end < float("inf"):
            self._move_to(end)

    def _move_to(self, moment):
        self.clock.shift(moment - self.now)
        self.now = moment

    def beat(self):
        for name in sorted(app.conf.beat_schedule):
            if (period := BEATS.get(name.rpartition(".")[2])) and self._beats % period == 0:
                self._send(name)
        self._beats += 1

    def renew_leases(self):
        for engine in engines():
            self.spawn("renew leases", partial(engine.runner.leases.trigger.action, 1))

    def _notify(self, trigger):
        def answer():
            self._notified.discard(trigger)
            trigger.action(1)

        if not renews_leases(trigger) and trigger not in self._notified:
            self._notified.add(trigger)
            name = f"trigger: {trigger.name}"
            working_through_a_backlog = self.in_job and self.job == name
            delay = 0 if working_through_a_backlog else self.faults.trigger_delay(trigger)
            self.spawn(name, answer, after=delay)

    def _send(self, name, args=None, kwargs=None, **options):
        args, chain = args or (), options.get("chain") or ()

        def work():
            """What a Celery worker does with a message, less its costly reports of each error."""
            task = app.tasks[name]
            task.push_request(chain=list(chain))
            try:
                task.run(*args)
                if rest := task.request.chain:
                    self._send(rest[-1]["task"], rest[-1]["args"], chain=rest[:-1])
            finally:
                task.pop_request()

        label = " ".join([name.rpartition(".")[2], *map(str, args)])
        for delay in self.faults.arrivals(label):
            self.spawn(label, work, after=delay)


class Livelock(Exception):
    """The work never ends."""


class Call(Future):
    def __init__(self, scheduler):
        super().__init__()
        self.scheduler = scheduler

    def result(self):
        while not self.done():
            self.scheduler.sleep(1)
        return super().result()


class GatewayThreads(Executor):
    """A call ends at once, or straggles as a job of its own, perhaps after queuing for a thread."""

    def __init__(self, scheduler):
        self.scheduler = scheduler

    def submit(self, function, /, *args):
        def straggle():
            self.scheduler.sleep(outward)
            if not (call.running() or call.set_running_or_notify_cancel()):
                return
            try:
                reply = function(*args)
            except Killed:
                reply = TimeoutError("The call died.")
            self.scheduler.sleep(homeward)
            call.set_result(reply)

        call, faults = Call(self.scheduler), self.scheduler.faults
        if slowness := faults.slowness():
            if not faults.no_thread_free():
                call.set_running_or_notify_cancel()
            outward, homeward = slowness
            self.scheduler.spawn("slow gateway call", straggle)
        else:
            call.set_result(function(*args))
        return call


def _wait(calls, timeout):
    return {c for c in calls if c.done()}, {c for c in calls if not c.done()}


class Concluders(Executor):
    def __init__(self, scheduler):
        self.scheduler = scheduler

    def submit(self, function, /):
        self.scheduler.spawn("conclude a straggler", function)
