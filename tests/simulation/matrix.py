"""The crash matrix: record where a run commits or calls the provider, then die at each in turn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from unittest import mock

from django.db.models import DateTimeField, UUIDField

from orders.pricing import Item
from orders.returns.limits import Limits
from saga.flows import registered
from saga.models import Journal, Saga
from saga.requests import Requests
from tests.simulation.faults import Calm
from tests.simulation.people import HOME, UNDELIVERABLE
from tests.simulation.run import Run
from tests.support.faults import Killed
from tests.support.returns import terms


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
    people.take_back(story, terms(restock={"BOOK": 1}))


def ask_and_approve(people, story):
    people.ask_to_return(story, terms(restock={"BOOK": 1}).items, approve=True)


def keep_back(people, story):
    people.take_back(story, terms(unsent={"BOOK": 1}))


def keep_back_too_late(people, story):
    """Its check had read the shipment just before the parcel left."""
    with mock.patch.object(Limits, "require_units"):
        keep_back(people, story)


def send_one(people, story):
    people.send_part(story, {"BOOK": 1})


def label(people, story):
    people.ask_for_label(story)


def move(people, story):
    people.move(story)


def erase(people, story):
    people.erase(story)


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
    flow: str = "checkout"

    def points(self):
        """Each as (index, description), and its saga's timeline when nothing crashes."""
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
            return run.verdict(), run.timeline(registered()[self.flow].model.objects.get())


@dataclass(frozen=True)
class AnyFlow:
    """For a flow with no scenario of its own. A crash must leave what no crash leaves.

    Its saga is its model with every default, which is cancelled once done if `cancelled`.
    """

    flow: str
    cancelled: bool

    def points(self):
        faults = OneCrash()
        _, timeline = self._play(faults)
        return list(enumerate(faults.points)), timeline

    def complaints(self, index):
        (expected, _), (found, _) = self._play(OneCrash()), self._play(OneCrash(index))
        for table in expected:
            if found[table] != expected[table]:
                yield f"{table}: it holds {found[table]}, not {expected[table]}"

    def _play(self, faults):
        flow = registered()[self.flow]
        models = [m for m in flow.model._meta.app_config.get_models() if not issubclass(m, Journal)]
        with Run(0, faults) as run:
            for model in models:
                model.objects.all().delete()
            saga = Requests(flow).start(flow.model())
            if self.cancelled:
                run.run()
                Requests(flow).cancel([saga.id], actor="matrix")
            faults.armed = True
            for _ in range(10):
                run.run(15)
                faults.armed = False
                if run.fresh(saga).due_at:
                    run.beat()
            tables = {model.__name__: _contents(model) for model in models}
            return tables, run.timeline(saga)


def _contents(model):
    """Less times and ids, which a crash may change."""
    if issubclass(model, Saga):
        return list(model.objects.values_list("phase", "reason_code", "data", "needs_attention"))
    fields = [f for f in model._meta.fields if not isinstance(f, DateTimeField | UUIDField)]
    names = [field.attname for field in fields if field is not model._meta.auto_field]
    return sorted(model.objects.values_list(*names), key=repr)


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
    "dispatching the rest": Scenario("confirmed", dispatch, before=(buy, send_one)),
    "buying a label": Scenario("confirmed", label, before=(buy,), flow="label"),
    "buying a label, then cancelled": Scenario(
        "cancelled_on_request",
        label,
        before=(buy,),
        after=(cancel,),
        jobs=("run_step label",),
        flow="label",
    ),
    "correcting an address that has a label": Scenario(
        "confirmed", move, before=(buy, label), flow="label"
    ),
    "returning": Scenario("confirmed", take_back, before=(buy, dispatch), flow="return"),
    "returning on request": Scenario(
        "confirmed",
        ask_and_approve,
        before=(buy, dispatch),
        jobs=("ask_and_approve", "run_step return await_approval"),
        flow="return",
    ),
    "returning what has not left, then cancelled": Scenario(
        "cancelled_on_request",
        keep_back,
        before=(buy,),
        after=(cancel,),
        jobs=("keep_back", "run_step"),
        flow="return",
    ),
    "returning what has just left": Scenario(
        "confirmed",
        keep_back_too_late,
        before=(buy, dispatch),
        jobs=("keep_back_too_late", "run_step"),
        flow="return",
    ),
    "erasing": Scenario("confirmed", erase, before=(buy, dispatch), flow="erasure"),
}
SCENARIOS |= {
    f"{name}, then cancelled" if cancelled else name: AnyFlow(name, cancelled)
    for name, flow in registered().items()
    if name not in {scenario.flow for scenario in SCENARIOS.values()}
    for cancelled in {False, any(step.undo for step in flow.steps)}
}
