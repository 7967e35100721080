"""The real engine, contracts and relay in one thread, with the test as clock and scheduler."""

import copy
from collections import deque
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from datetime import timedelta
from functools import cache
from unittest import mock
from uuid import uuid4

import time_machine
from celery.app.trace import build_tracer
from django.utils import timezone

from catalog.models import Product
from inventory import contract as inventory
from orders.api.input import EXAMPLE, read_purchase
from orders.audit import audit
from orders.placing import place
from payments.sandbox.models import SandboxPayment
from saga.chains import engines
from saga.handover import Handover
from saga.lull import Lull
from shop.background.trigger import Trigger
from shop.celery import app
from shop.events.outbox import outboxes
from tests.support import products


class Inline(Executor):
    def submit(self, function, /, *args):
        future = Future()
        future.set_result(function(*args))
        return future


def body(items=None, **fields):
    """An order's JSON. `items` maps SKUs to quantities, or lists pairs of them."""
    pairs = items.items() if isinstance(items, dict) else items or [("LAPTOP", 1)]
    address = EXAMPLE["address"] | fields.pop("address", {})
    lines = [{"sku": sku, "quantity": quantity} for sku, quantity in pairs]
    return copy.deepcopy(EXAMPLE) | {"items": lines, "address": address} | fields


@cache
def register_tasks():
    """Once, because Celery runs all of Django's checks each time."""
    app.loader.import_default_modules()


def renews_leases(trigger):
    return any(trigger is engine.runner.leases.trigger for engine in engines())


class World:
    """Nothing happens in the background until the test calls `step`, `run` or `advance`."""

    lull = False  # whether each new order finds the shop quiet, and is stored already claimed
    one_worker = False  # whether a step finds the rows that the one before it left in memory

    def __enter__(self):
        register_tasks()
        self.queue = deque()  # notified triggers and sent messages, oldest first
        self._last_sent = {}
        self._stack = stack = ExitStack()
        self.clock = stack.enter_context(time_machine.travel(timezone.now(), tick=False))
        stack.enter_context(
            mock.patch.object(Trigger, "notify", lambda trigger: self._notify(trigger))
        )
        stack.enter_context(mock.patch.object(Lull, "use", side_effect=lambda id: self.lull))
        stack.enter_context(mock.patch.object(Handover, "take", self._take_over(Handover.take)))
        stack.enter_context(mock.patch.object(app, "send_task", self._send))
        stack.enter_context(mock.patch("saga.calls.threads", return_value=Inline()))
        stack.enter_context(mock.patch("saga.runner.concluders", Inline()))
        return self

    def __exit__(self, *error):
        self._stack.close()
        for engine in engines():
            engine.runner.leases.alive.clear()
            engine._unsent.clear()

    # Scheduling

    def _notify(self, trigger):
        if not renews_leases(trigger) and trigger not in self.queue:
            self.queue.append(trigger)

    def _take_over(self, take):
        return lambda handover, token: take(handover, token) if self.one_worker else None

    def _send(self, name, args=None, kwargs=None, **options):
        self.queue.append({"task": name, "args": args or (), "chain": options.get("chain")})

    def execute(self, job):
        if isinstance(job, Trigger):
            job.action(1)
            return
        trace = build_tracer(job["task"], app.tasks[job["task"]], app=app, propagate=True)
        task_id = str(uuid4())
        trace(task_id, job["args"], {}, {"id": task_id, "chain": list(job["chain"] or ())})

    def step(self):
        self.execute(self.queue.popleft())

    def run(self):
        """Do all the work that has been asked for, and all that it asks for."""
        for _ in range(100_000):
            if not self.queue:
                return
            self.step()
        raise AssertionError("The work never ends.")

    def run_until(self, step):
        """Stop just before this saga step's task, and take its message off the queue."""
        while True:
            job = self.queue.popleft()
            if isinstance(job, dict) and step in job["args"]:
                return job
            self.execute(job)

    def beat(self):
        """Send each frequent task whose time has come. Tests call the hourly ones themselves."""
        now = timezone.now()
        for name, entry in app.conf.beat_schedule.items():
            interval, last = timedelta(seconds=entry["schedule"]), self._last_sent.get(name)
            if interval <= timedelta(minutes=5) and (last is None or now - last >= interval):
                self._last_sent[name] = now
                self._send(name)

    def advance(self, seconds, *, tick=None):
        """Let time pass, with beat and the workers running. Long waits take coarser ticks."""
        self.run()
        tick = tick or max(1, seconds / 40)
        end = timezone.now() + timedelta(seconds=seconds)
        while (left := (end - timezone.now()).total_seconds()) > 0:
            self.clock.shift(min(tick, left))
            self.beat()
            self.run()

    # Acting and looking

    def load_products(self):
        products.load()

    def add_product(self, sku, *, price, stock, name=None):
        Product.objects.update_or_create(sku=sku, defaults={"name": name or sku, "price": price})
        inventory.set_on_hand({sku: stock}, actor="tests")

    def place(self, items=None, **fields):
        return place(read_purchase(body(items, **fields)), caller="tests")[0]

    def buy(self, items=None, **fields):
        """Place an order and let it run as far as it can without time passing."""
        order = self.place(items, **fields)
        self.run()
        return self.fresh(order)

    def fresh(self, order):
        return type(order).objects.get(pk=order.pk)

    def stock(self, sku):
        """(available, reserved)"""
        level = inventory.levels([sku])[sku]
        return level.available, level.reserved

    def kept(self, order):
        """(paid, refunded) by the sandbox's own ledger."""
        paid = SandboxPayment.objects.filter(order_id=order.id, state="paid").first()
        if paid is None:
            return 0, 0
        return paid.amount, sum(refund.amount for refund in paid.refunds.filter(state="succeeded"))

    def timeline(self, order):
        return [f"{each.step} {each.action} {each.outcome}".strip() for each in order.timeline]

    def attention(self, saga):
        """What operators are told about it."""
        return " ".join(cause.message for cause in self.fresh(saga).causes)

    def events(self, order):
        """The types published about it, sorted."""
        return sorted(
            event.type
            for outbox in outboxes().values()
            for event in outbox.objects.filter(order_id=order.id)
        )

    def findings(self):
        return [str(finding) for finding in audit()]
