"""One alert for a step that keeps failing, however many sagas and flows it holds up."""

from datetime import timedelta
from hashlib import sha256
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from django.db import DEFAULT_DB_ALIAS, transaction

from saga import failures
from saga.failures import Failure
from saga.flows import Flow, registered
from shop.celery import app, every
from shop.db import clock
from shop.models import Alert, Tally

WORTH_AN_ALERT = timedelta(seconds=20)
# A quiet shop may have no saga at the step for a while, though the provider is still down.
REMEMBERED = timedelta(hours=1)
ENTRIES_READ = 1000


@every(10)
def watch_flows() -> None:
    """A task each, so that a database that is down hides only its own."""
    for name in registered():
        watch_flow.delay(name)


@app.task
def watch_flow(name: str) -> None:
    if not (flow := registered().get(name)):
        return
    found = failures.of(flow)
    for failure in found:
        lone_undo = failure.undoing and failure.count == 1  # which calls an operator by itself
        if clock.now() - failure.since >= WORTH_AN_ALERT and not lone_undo:
            _report(failure)
    counters = {_counter(flow, step.name): step.name for step in flow.steps}
    for counter, standing in Tally.items(counters).items():
        step = counters[counter]
        if standing and all(step != each.step for each in found) and _works_again(flow, step):
            Tally.objects.filter(counter=counter).delete()


@transaction.atomic(using=DEFAULT_DB_ALIAS)
def _report(failure: Failure) -> None:
    """It is the same outage at the same step, and at any other that fails in the same words."""
    counter, why = _counter(failure.flow, failure.step), sha256(failure.why.encode()).hexdigest()
    everywhere = [_counter(f, step.name) for f in registered().values() for step in f.steps]
    standing = Tally.items({counter, *everywhere})
    if not standing[counter] and not any(why in each for each in standing.values()):
        began = uuid5(NAMESPACE_OID, f"{counter} {failure.since}")  # two workers add one alert
        Alert.about("outage", [f"{failure.summary}. {failure.why}"], event_ids=[began])
    Tally.objects.filter(counter=counter).delete()
    Tally.add(why, [counter], lasts=REMEMBERED)


def _works_again(flow: Flow[Any], step: str) -> bool:
    journal = flow.model.journal_model()._default_manager.order_by("-pk")
    recent = journal.values_list("step", "action", "outcome")[:ENTRIES_READ]
    # An undo may succeed in an outage, having nothing to ask the provider.
    attempts = (outcome for name, action, outcome in recent if (name, action) == (step, "do"))
    return next((outcome for outcome in attempts if outcome != "waiting"), "") == "done"


def _counter(flow: Flow[Any], step: str) -> str:
    return f"outage:{flow.name}:{step}"
