"""What goes wrong. Each seed draws its own mix, since a fault that is always on hides others."""

import random
from dataclasses import dataclass, fields

from django.conf import settings
from django.db import OperationalError

from payments.gateway import GatewayError
from tests.simulation.boundaries import holding_locks
from tests.support.faults import Killed


class Calm:
    """Nothing goes wrong, and nothing takes long."""

    scheduler = None

    def trigger_delay(self, trigger):
        return trigger.delay

    def arrivals(self, message):
        """How long each copy of the message takes."""
        return [0]

    def before_statement(self, alias): ...
    def before_commit(self, alias): ...
    def after_commit(self, alias): ...
    def before_call(self, name): ...
    def after_call(self, name): ...

    def is_down(self, service):
        return False

    def no_thread_free(self):
        return False

    def slowness(self):
        """For a straggler: how long its request takes, and how long its reply."""

    def processing_seconds(self):
        return 0


@dataclass(frozen=True)
class Rates:
    """The chance of each fault, at each point where it can strike. These are the highest."""

    dropped_message: float = 0.2
    repeated_message: float = 0.3
    delayed_message: float = 0.2
    pause: float = 0.15
    crash: float = 0.04
    failed_statement: float = 0.02
    lost_commit_reply: float = 0.06
    lost_request: float = 0.2
    lost_reply: float = 0.2
    straggler: float = 0.15
    no_thread_free: float = 0.5  # for a straggler
    slow_processing: float = 0.3
    failed_refund: float = 0.7
    carrier_error: float = 0.05
    subscriber_error: float = 0.2
    outage: float = 0.3  # at each tick
    # If given, jobs pause, crash and fail only at this database or the gateway, and more often.
    # With the rest of the shop running well, a paused worker has more to wake up to.
    focus: str = ""

    @classmethod
    def only(cls, **rates):
        return cls(**dict.fromkeys(FAULTS, 0) | rates)

    @classmethod
    def draw(cls, dice):
        rates = {kind: getattr(cls, kind) * dice.choice([0, 0, 0.2, 0.5, 1]) for kind in FAULTS}
        if dice.random() < 0.5:
            return cls(**rates)
        places = ["default", "orders", "inventory", "promotions", "payments", "shipping", "gateway"]
        more = {kind: 3 * rates[kind] for kind in ("crash", "lost_commit_reply")}
        return cls(**rates | more | {"pause": 0.3}, focus=dice.choice([*places, "gateway"]))


FAULTS = [each.name for each in fields(Rates) if each.name != "focus"]


class Storm(Calm):
    def __init__(self, seed, rates=None):
        self.dice = random.Random(f"faults {seed}")
        self.rates = rates or Rates.draw(self.dice)
        self.lag = self.dice.choice([0.5, 2, 4, 4, 6])
        self.raging, self.down_until = True, {}

    def strikes(self, kind, where=""):
        if self.raging and self.dice.random() < getattr(self.rates, kind):
            self.scheduler.fault(kind, where)
            return True
        return False

    def tick(self):
        if self.strikes("outage", service := self.dice.choice(self._services())):
            self.down_until[service] = self.scheduler.now + self.dice.uniform(1, 60)

    def _services(self):
        return ["default", *settings.SHOP_CONTEXTS, "broker", "gateway", "gateway"]

    def _is_out(self, service):
        return self.raging and self.scheduler.now < self.down_until.get(service, 0)

    def _a_while(self):
        """Often longer than a lease."""
        return self.dice.uniform(0, self.dice.choice([2, 20, 60]))

    # Messages

    def trigger_delay(self, trigger):
        """Slow triggers, as under load, make for batches."""
        return self.dice.uniform(0, self.lag if "dispatch" in trigger.name else 15)

    def arrivals(self, message):
        if self._is_out("broker") or self.strikes("dropped_message", message):
            return []
        delayed = self.strikes("delayed_message", message)
        delays = [self._a_while() if delayed else self.dice.uniform(0, 0.5)]
        if self.strikes("repeated_message", message):
            delays.append(self.dice.choice([delays[0], self._a_while()]))
        return delays

    # Processes and databases

    def before_statement(self, alias):
        self._perhaps_pause(alias, "before a statement on")
        if self._is_out(alias) or (
            self._exposed(alias) and self.strikes("failed_statement", alias)
        ):
            raise OperationalError(f"The {alias} database is down.")

    def before_commit(self, alias):
        self._perhaps_crash(alias, "before a commit on")

    def after_commit(self, alias):
        self._perhaps_crash(alias, "after a commit on")
        if self._exposed(alias) and self.strikes("lost_commit_reply", alias):
            raise OperationalError("The connection closed during the commit.")

    def _exposed(self, place):
        return self.raging and self.rates.focus in ("", place)

    def _perhaps_pause(self, place, when):
        """Only between transactions: to everyone else, each is a single moment."""
        if self._exposed(place) and self.dice.random() < self.rates.pause and not holding_locks():
            self.scheduler.fault("pause", f"{when} {place}")
            self.scheduler.sleep(self._a_while())

    def _perhaps_crash(self, place, when):
        if self._exposed(place) and self.strikes("crash", f"{when} {place}"):
            raise Killed

    # Providers

    def before_call(self, name):
        self._perhaps_pause("gateway", f"before {name} at the")
        if self._is_out("gateway") or self.strikes("lost_request", name):
            raise GatewayError("The gateway is down.")

    def after_call(self, name):
        self._perhaps_crash("gateway", f"after {name} at the")
        if self.strikes("lost_reply", name):
            raise GatewayError("The reply was lost.")

    def is_down(self, service):
        kinds = {
            "refunds": "failed_refund",
            "carrier": "carrier_error",
            "witness": "subscriber_error",
        }
        return service in kinds and self.strikes(kinds[service])

    def no_thread_free(self):
        return self.strikes("no_thread_free")

    def slowness(self):
        if self.strikes("straggler"):
            return self.dice.sample([self.dice.random(), self._a_while()], 2)
        return None

    def processing_seconds(self):
        return self._a_while() if self.strikes("slow_processing") else 0
