"""Beat's scheduler, ticked by hand."""

import signal

import pytest
from celery.beat import Service
from django.db.models import QuerySet
from django_celery_beat.models import PeriodicTask

from shop.background import beat
from shop.celery import app

pytestmark = pytest.mark.embedded

DISPATCH = "saga.chains.dispatch"


@pytest.fixture
def tick(world, monkeypatch):
    """Moves the clock and ticks. The tasks that were sent."""
    monkeypatch.setattr(beat, "LOOK_FOR_EDITS_SECONDS", 0)
    scheduler = beat.PatientScheduler(app)

    def tick(seconds):
        world.clock.shift(seconds)
        world.queue.clear()
        scheduler.tick()
        return [job["task"] for job in world.queue]

    tick(0)
    return tick


def test_a_task_is_sent_once_in_each_interval(tick):
    assert [tick(0.6).count(DISPATCH) for _ in range(4)] == [0, 1, 0, 1]


def test_a_beat_outlives_another_that_stores_a_task_just_before_it(tick, monkeypatch):
    get, missed = QuerySet.get, []

    def miss_once(rows, *args, **lookup):
        if rows.model is PeriodicTask and not missed:
            missed.append(lookup)
            raise PeriodicTask.DoesNotExist
        return get(rows, *args, **lookup)

    monkeypatch.setattr(QuerySet, "get", miss_once)
    second = beat.PatientScheduler(app)
    second.tick()

    assert missed
    assert set(second.entries) == set(app.conf.beat_schedule)


def test_a_signal_stops_beat_after_its_tick_and_not_inside_it(world, monkeypatch):
    happened = []

    def interrupted(scheduler):
        signal.raise_signal(signal.SIGTERM)
        happened.append("ticked")
        return 0

    monkeypatch.setattr(beat, "require_redis", lambda: None)
    monkeypatch.setattr(beat.Scheduler, "_send_what_is_due", interrupted)
    monkeypatch.setattr(beat.Scheduler, "close", lambda scheduler: happened.append("saved"))
    before = {each: signal.signal(each, pytest.fail) for each in (signal.SIGTERM, signal.SIGINT)}
    try:
        Service(app, scheduler_cls=beat.Scheduler).start()
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)

    assert happened == ["ticked", "saved"]


def test_sweeps_go_on_when_the_clock_is_set_back(tick):
    tick(3600)

    assert [tick(seconds).count(DISPATCH) for seconds in (-3600, 0, 1)] == [1, 0, 1]


def test_an_operator_can_switch_a_task_off_and_on(tick):
    for enabled in (False, True):
        task = PeriodicTask.objects.get(name=DISPATCH)
        task.enabled = enabled
        task.save()
        assert (DISPATCH in tick(2) + tick(2)) == enabled


def test_ticks_do_not_pile_up_while_no_worker_takes_them(tick):
    with app.connection_for_write() as broker:
        for _ in range(beat.LONGEST_QUEUE):
            broker.Producer().publish({}, routing_key="celery")
        assert tick(3600) == []
        broker.default_channel.queue_purge("celery")

    assert "shop.tasks.prune_events" in tick(0)
