"""Whatever a flow's steps are and answer, its saga settles or calls an operator."""

from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from orders.models import Attention, Order
from saga import Awaited, Done, Failed, Flow, Refused, Step, Waiting
from saga.chains import dispatch
from saga.flows import registered
from saga.requests import Requests

pytestmark = pytest.mark.embedded

ANSWERS = {
    "done": lambda: Done(data=[1]),
    "refused": lambda: Refused("no", "No."),
    "failed": lambda: Failed("Down."),
    "waiting": lambda: Waiting("Soon.", timezone.now() + timedelta(hours=1), on=Awaited.STAFF),
    "overdue": lambda: Waiting("Late.", timezone.now() - timedelta(hours=1)),
    "raises": lambda: 1 / 0,
}
# Some answers, and then one for ever. Nothing may wait for ever without a deadline.
SCRIPTS = st.tuples(
    st.lists(st.sampled_from(sorted(ANSWERS)), max_size=2),
    st.sampled_from(["done"] * 6 + ["refused", "failed", "overdue"]),
)


@st.composite
def shapes(draw):
    """For each step, the scripts of its do and its undo, and how it is marked."""
    size = draw(st.integers(1, 4))
    final, guard = (draw(st.integers(0, 2 * size)) for _ in range(2))
    undos = [draw(st.none() | SCRIPTS) if index < final else None for index in range(size)]
    return [
        (draw(SCRIPTS), undo, index == final, index == guard and undo is not None)
        for index, undo in enumerate(undos)
    ]


@contextmanager
def running(*steps):
    """A flow of these steps in checkout's place, so that it can borrow that flow's tables."""
    flow = Flow("drawn", Order, steps)
    with mock.patch.dict(registered(), {"drawn": flow}, clear=True):
        try:
            yield Requests(flow)
        finally:
            Order.objects.all().delete()
            Attention.objects.all().delete()


def start(requests):
    return requests.start(Order(address={}, items=[], subtotal=0, total=0))


def scripted(script, log, name):
    answers, (first, last) = Counter(), script

    def act(ids):
        kind = first[answers.total()] if answers.total() < len(first) else last
        answers[kind] += 1
        log.append((name, kind))
        return dict.fromkeys(ids, ANSWERS[kind]())

    return act


def sweep(world, seconds):
    world.clock.shift(seconds)
    dispatch()
    world.run()


@settings(
    max_examples=150,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(shape=shapes(), cancel_at=st.none() | st.integers(0, 25), losses=st.sets(st.integers(0, 25)))
def test_every_saga_settles_or_calls_an_operator(world, shape, cancel_at, losses):
    log = []
    steps = [
        Step(
            f"s{index}",
            do=scripted(do, log, f"do s{index}"),
            undo=undo and scripted(undo, log, f"undo s{index}"),
            point_of_no_return=final,
            guards_cancellation=guard,
        )
        for index, (do, undo, final, guard) in enumerate(shape)
    ]
    with running(*steps) as requests:
        saga = start(requests)
        for turn in range(26):
            if turn == cancel_at:
                requests.cancel([saga.id], actor="tests")
            if not world.queue:
                world.clock.shift(20)
                dispatch()
            world.queue.popleft() if turn in losses else world.step()
        for _ in range(30):
            if world.fresh(saga).due_at:
                sweep(world, 400)
        world.run()
        saga, causes = world.fresh(saga), {each.cause for each in world.fresh(saga).causes}

    assert "damaged" not in causes, "a transition raised"
    assert saga.needs_attention == bool(causes) == (saga.due_at is not None)
    assert saga.settled or saga.needs_attention
    tried = [step for step in steps if any(name == f"do {step.name}" for name, _ in log)]
    if any(step.point_of_no_return for step in tried):
        assert not saga.called_off
    if saga.phase == "done":
        assert all((f"do {step.name}", "done") in log for step in steps)
        assert set(saga.data) == {step.name for step in steps}
    if saga.phase == "undone":
        assert all((f"undo {step.name}", "done") in log for step in tried if step.undo)


def answering(outcome):
    return lambda ids: dict.fromkeys(ids, outcome)


def test_a_first_step_with_no_undo_can_refuse(world):
    with running(Step("screen", answering(Refused("no", "No."))), Step("next")) as requests:
        saga = start(requests)
        world.run()
        saga = world.fresh(saga)

    assert (saga.phase, saga.reason_code, saga.stopped_at, saga.due_at) == (
        ("undone", "no", "screen", None)
    )


def test_data_reaches_later_steps_and_the_undo(world):
    seen = []

    def note(outcome):
        def act(commands):
            seen.extend(data for _, data in commands)
            return {id: outcome for id, _ in commands}

        return act

    def with_data(saga):
        return saga.id, saga.data["book"]

    with running(
        Step("book", answering(Done(data={"seat": 7})), note(Done()), undo_command=with_data),
        Step("pay", note(Refused("no", "No.")), command=with_data),
    ) as requests:
        start(requests)
        world.run()

    assert seen == [{"seat": 7}] * 2


@pytest.mark.parametrize("one_worker", [True, False])
def test_data_is_json_whichever_worker_takes_the_next_step(world, one_worker):
    seen, world.one_worker = [], one_worker
    with running(
        Step("book", answering(Done(data={7: ("row", "A")}))),
        Step("pay", answering(Done()), command=lambda saga: seen.append(saga.data) or saga.id),
    ) as requests:
        start(requests)
        world.run()

    assert seen == [{"book": {"7": ["row", "A"]}}]


@pytest.mark.parametrize("marked", [True, False], ids=["point of no return", "last step"])
def test_a_step_that_cannot_give_up_calls_an_operator_until_it_succeeds(world, marked):
    answers = [Failed("Down.")] * 6 + [Done()]
    steps = [
        Step("first", undo=answering(Done())),
        Step("send", lambda ids: {ids[0]: answers.pop(0)}, point_of_no_return=marked),
        *[Step("more")] * marked,
    ]
    with running(*steps) as requests:
        saga, told = start(requests), []
        for _ in range(7):
            sweep(world, 400)
            told.append(world.attention(saga))
        assert world.fresh(saga).phase == "done"

    assert told == [""] * 4 + ["Cannot do send. Down."] * 2 + [""]


def test_a_long_wait_is_asked_after_only_as_often_as_it_says(world):
    asked = mock.Mock(side_effect=answering(Waiting("Days.", on=Awaited.STAFF, poll_seconds=3600)))
    with running(Step("approve", asked)) as requests:
        saga = start(requests)
        for _ in range(12):
            sweep(world, 400)
        assert (asked.call_count, world.fresh(saga).awaiting) == (2, "staff")


def test_a_removed_step_that_had_no_undo_does_not_hold_up_a_cancellation(world):
    with running(Step("screen"), Step("book", undo=answering(Done()))) as requests:
        saga = start(requests)
        world.run()
        with mock.patch.dict(requests.flow.by_name):
            del requests.flow.by_name["screen"]
            requests.cancel([saga.id], actor="tests")
            world.run()
        assert world.fresh(saga).phase == "undone"


@pytest.mark.parametrize("answer", [None, "yes", True])
def test_a_step_that_gives_no_outcome_has_failed(world, answer):
    with running(Step("odd", answering(answer)), Step("next")) as requests:
        saga = start(requests)
        world.run()
        assert "must give an outcome" in saga.timeline.get().detail
