"""One run: open a shop, trade through a storm, let it settle, and judge it."""

import hashlib
import logging
import random
import traceback
from collections import Counter
from dataclasses import dataclass
from functools import cache
from unittest import mock

from django.apps import apps
from django.conf import settings
from django.db import connections, router, transaction
from django.test import override_settings
from django.utils import timezone

from orders.audit import audit
from orders.audit.checks import GRACE
from orders.models import Erasure, JournalEntry, LabelPurchase, Order, Return
from payments.models import GatewayEvent, Payment, Refund
from shop.db.connections import OUTAGES
from shop.events.event import Subscriber, Undelivered
from shop.events.outbox import outboxes
from shop.models import Delivery
from tests.simulation import boundaries, warehouse
from tests.simulation.faults import Storm
from tests.simulation.oracle import Oracle, watching_refunds
from tests.simulation.people import People
from tests.simulation.scheduler import Livelock, Scheduler

MOST_ROUNDS_TO_SETTLE = 60


@dataclass(frozen=True)
class Result:
    complaints: list[str]
    endings: Counter
    fault_counts: Counter
    history: list[tuple[float, str]]
    digest: str  # of the history, the journal and the provider's references


class Run(Scheduler):
    """An empty shop, whose only outside subscriber is a witness to every event."""

    def __enter__(self):
        _empty_databases()
        super().__enter__()
        self.faults.scheduler, self.people = self, People(self, self.seed)
        self.heard, self.alarms = set(), []
        boundaries.install(self)
        self.patch(watching_refunds(self.people, self.alarms))
        witness = Subscriber(
            name="witness", types=None, handle=self._hear, retry_seconds=(5,), discardable=True
        )
        inside = [s for s in settings.SHOP_SUBSCRIBERS if s.endswith(".subscribers.subscribers")]
        self.patch(mock.patch(f"{__name__}.outsiders", [witness].copy))
        self.patch(override_settings(SHOP_SUBSCRIBERS=[*inside, f"{__name__}.outsiders"]))
        self.patch(mock.patch.object(logging.root, "handlers", [_Errors(self.errors)]))
        return self

    def _hear(self, events):
        if self.faults.is_down("witness"):
            return {event.id: Undelivered("The witness is away.") for event in events}
        self.heard.update(event.id for event in events)
        return None

    def audit_in_passing(self):
        """It may report an outage, or what a bank has just done. All else is a false alarm."""
        for finding in audit():
            unreadable = finding.subject.startswith("Gateway")
            if not unreadable and finding.order_id not in self.people.surprised:
                self.alarms.append(f"false alarm: {finding}")

    def settle(self):
        """Go on, with an operator at hand, until nobody has anything left to do."""
        for _ in range(MOST_ROUNDS_TO_SETTLE):
            wait = _seconds_until_work_is_due()
            if wait is None and self.idle:
                return
            self.run(min(max(wait or 0, 10), 300 if self.idle else 20))
            self.beat()
            self.spawn("operator looks", self.people.operate)
            self.run(15)
        self.alarms.append("unsettled: there is still work to do")

    def verdict(self):
        self.clock.shift(2 * GRACE)
        complaints = [
            *Oracle(self.people, self.heard).complaints(),
            *warehouse.complaints(self.people, self.carrier),
            *self.alarms,
            *(f"audit: {finding}" for finding in audit()),
            *(
                f"error: {where}\n{''.join(traceback.format_exception(e))}"
                for where, e in self.errors
            ),
        ]
        endings = Order.objects.values_list("status", "reason_code")
        record = (
            self.history,
            list(JournalEntry.objects.order_by("pk").values_list("saga_id", "at", "detail")),
            list(Payment.objects.order_by("pk").values_list("reference")),
        )
        return Result(
            complaints,
            Counter(reason or status for status, reason in endings),
            self.fault_counts,
            self.history,
            hashlib.sha256(repr(record).encode()).hexdigest(),
        )


def outsiders():
    """Stands in SHOP_SUBSCRIBERS for e-mail and webhooks. Each run supplies its own."""


def simulate(seed, *, orders=100, rates=None, habits=None):
    dice, storm = random.Random(f"plan {seed}"), Storm(seed, rates)
    with override_settings(**_any_settings(dice)), Run(seed, storm) as run:
        run.people.habits = habits or run.people.habits
        run.people.open_shop(orders)
        seconds = _plan(run, dice, orders)
        renews = dice.choice([0, 0.5])  # a slow worker renews its leases; a frozen one does not
        try:
            while run.now < seconds:
                storm.tick()
                run.lull, run.one_worker = dice.random() < 0.2, dice.random() < 0.7
                run.beat()
                if dice.random() < renews:
                    run.renew_leases()
                run.run(dice.uniform(1, 20))
            storm.raging = False
            run.settle()
        except Livelock:
            run.alarms.append("unsettled: the work never ends")
        return run.verdict()


def _any_settings(dice):
    """Deadlines short enough to pass during the storm, and bounds low enough to be met."""
    return {
        "SHOP_RETRY_SECONDS": dice.choice([(1, 5, 30, 300), (1, 5), (2, 20)]),
        "SHOP_STEP_DEADLINE_SECONDS": dice.choice([10, 40, 300]),
        "SHOP_PAYMENT_WINDOW_SECONDS": dice.choice([20, 60, 120]),
        "SHOP_LEASE_SECONDS": dice.choice([3, 10, 10]),
        "SHOP_COHORT_SIZE": dice.choice([15, 250, 250, 250, 250]),
        "SHOP_CHAINS_IN_FLIGHT": dice.choice([1, 4, 4, 4]),
    }


def _plan(run, dice, orders):
    """Put everyone's arrival on the agenda. Returns how long the storm lasts."""
    seconds = dice.uniform(60, 180)
    rushes = [dice.uniform(0, seconds / 2) for _ in range(dice.randint(1, 4))]
    for _ in range(orders):
        run.spawn("buyer", run.people.shop, after=dice.choice(rushes) + dice.random())
    for name, work, times in [
        ("stock count", run.people.restock, 4),
        ("tracking switched", run.people.switch_tracking, 6),
        ("operator looks", run.people.operate, 5),
        ("bank", run.people.review_a_refund, 3),
        ("audit", run.audit_in_passing, 1),
    ]:
        for _ in range(times):
            run.spawn(name, work, after=dice.uniform(seconds / 10, seconds))
    for _ in range(int(orders * run.people.habits.leaving)):
        run.spawn("passer-by", run.people.shop_once, after=dice.choice(rushes) + dice.random())
    return seconds


def _seconds_until_work_is_due():
    """None if there is none."""
    if (
        Order.objects.filter(needs_attention=True).exists()
        or Delivery.objects.filter(status="dead").exists()
        or any(outbox.objects.filter(relayed=False).exists() for outbox in outboxes().values())
    ):
        return 0
    moments = [
        *Order.objects.exclude(due_at=None).values_list("due_at", flat=True),
        *Return.objects.exclude(due_at=None).values_list("due_at", flat=True),
        *LabelPurchase.objects.exclude(due_at=None).values_list("due_at", flat=True),
        *Erasure.objects.exclude(due_at=None).values_list("due_at", flat=True),
        *Refund.objects.exclude(follow_at=None).values_list("follow_at", flat=True),
        *GatewayEvent.objects.exclude(read_at=None).values_list("read_at", flat=True),
        *Delivery.objects.filter(status="pending").values_list("due_at", flat=True),
    ]
    return (min(moments) - timezone.now()).total_seconds() if moments else None


class _Errors(logging.Handler):
    """The product logs an exception and carries on. Unless we injected it, it is a bug."""

    def __init__(self, errors):
        super().__init__(logging.ERROR)
        self.errors = errors

    def emit(self, record):
        if record.exc_info and not isinstance(record.exc_info[1], (*OUTAGES, ConnectionError)):
            self.errors.append((record.getMessage(), record.exc_info[1]))


def _empty_databases():
    for alias, tables in _tables().items():
        with transaction.atomic(using=alias), connections[alias].cursor() as cursor:
            for table in tables:
                cursor.execute(f'DELETE FROM "{table}"')
            if connections[alias].vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence")


@cache
def _tables():
    tables = {alias: [] for alias in connections}
    for model in apps.get_models():
        if model._meta.app_label == "shop" or router.db_for_write(model) != "default":
            tables[router.db_for_write(model)].append(model._meta.db_table)
    return tables
