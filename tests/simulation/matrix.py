"""The crash matrix: record where a run commits or calls the provider, then die at each in turn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from orders.pricing import Item
from tests.simulation.faults import Calm
from tests.simulation.people import HOME, UNDELIVERABLE
from tests.simulation.run import Run
from tests.support.faults import Killed


class OneCrash(Calm):
    """Lists the points that it passes once armed, and dies at the one with this index."""

    def __init__(self, index=None):
        self.index, self.points, self.armed = index, [], False

    def _reach(self, what, name):
        if self.armed:
            words = [word for word in self.scheduler.job.split() if "-" not in word]  # no tokens
            self.points.append(f"{' '.join(words)}: {what} {name}")
            if len(self.points) - 1 == self.index:
                self.scheduler.fault("crash", self.points[-1])
                raise Killed

    def before_commit(self, alias):
        self._reach("before a commit on", alias)

    def after_commit(self, alias):
        self._reach("after a commit on", alias)

    def before_call(self, name):
        self._reach("before the call", name)

    def after_call(self, name):
        self._reach("after the call", name)


def buy(people, story):
    people.place(story)


def cancel(people, story):
    people.cancel(story)


def dispatch(people, story):
    people.dispatch(story)


def take_back(people, story):
    people.take_back(story, 100, {"BOOK": 1})


@dataclass(frozen=True)
class Scenario:
    """Each act runs until the shop is quiet. The crash comes during `act`."""

    ending: str
    act: Callable
    before: tuple[Callable, ...] = ()
    after: tuple[Callable, ...] = ()  # before any lease has run out
    address: object = HOME
    method: str = "pm_ok"
    # The crashes in other jobs, and those before this point, are another scenario's already.
    jobs: tuple[str, ...] = ("",)
    first_point: str = ""

    def points(self):
        """Each as (index, description), and the order's timeline when nothing crashes."""
        faults = OneCrash()
        _, timeline = self._play(faults)
        points = list(enumerate(faults.points))
        start = next(index for index, point in points if point.startswith(self.first_point))
        return [each for each in points[start:] if each[1].startswith(self.jobs)], timeline

    def complaints(self, index):
        result, _ = self._play(OneCrash(index))
        if result.fault_counts["crash"] != 1:
            yield "matrix: the run never reached its crash"
        if list(result.endings) != [self.ending]:
            yield f"ending: {list(result.endings)}, not {self.ending}"
        yield from result.complaints

    def _play(self, faults):
        with Run(0, faults) as run:
            run.people.open_shop(orders=1)
            story = run.people.story(
                items=(Item("BOOK", 2), Item("PEN", 1)),
                coupon="TENTH",
                points=50,
                address=self.address,
                payment_method=self.method,
            )
            for act in (*self.before, self.act, *self.after):
                faults.armed = act is self.act
                run.spawn(act.__name__, partial(act, run.people, story))
                run.run()
            run.settle()
            return run.verdict(), run.timeline(story.order)


SAGA = ("run_step", "trigger: dispatcher")

SCENARIOS = {
    "going forward": Scenario("confirmed", buy),
    "going forward, then cancelled": Scenario(
        "cancelled_on_request", buy, after=(cancel,), jobs=SAGA
    ),
    "compensating": Scenario(
        "shipping_refused",
        buy,
        address=UNDELIVERABLE,
        jobs=SAGA,
        first_point="run_step checkout create_shipment",
    ),
    "declined": Scenario(
        "payment_declined", buy, method="pm_declined", jobs=("run_step checkout charge",)
    ),
    "cancelling after confirmation": Scenario(
        "cancelled_on_request", cancel, before=(buy,), jobs=("cancel", *SAGA)
    ),
    "dispatching": Scenario("confirmed", dispatch, before=(buy,)),
    "returning": Scenario("confirmed", take_back, before=(buy, dispatch)),
}
