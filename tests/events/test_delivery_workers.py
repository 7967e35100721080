"""Each subscriber fails, backs off and dead-letters on its own."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import OperationalError, connections

from shop.delivery import dead_letters, relay, worker
from shop.errors import Conflict
from shop.models import Alert, Delivery
from tests.support.faults import Killed, die

WHOLE_SCHEDULE_SECONDS = 400
WHY = {"actor": "staff:ann", "reason": "Fixed."}


def choke(events):
    if any(event.data.get("poison") for event in events):
        raise ValueError("Poison.")


def statuses():
    return sorted(Delivery.objects.values_list("status", flat=True))


def test_a_full_batch_of_poison_blocks_nothing_and_can_be_replayed(world, subscribe, publish):
    cured = []
    taken = subscribe(before=lambda events: cured or choke(events), batch_size=8)
    poison = publish(*[{"poison": True}] * 8)
    world.clock.shift(0.01)
    good = publish({})
    world.run()
    assert taken == good

    world.advance(WHOLE_SCHEDULE_SECONDS)
    dead = Delivery.objects.filter(status="dead")
    assert [(d.attempts, d.error) for d in dead] == [(5, "ValueError: Poison.")] * 8
    assert Alert.objects.filter(kind="dead_letter").count() == 8

    cured.append(True)
    assert dead_letters.replay(Delivery.objects.all(), **WHY) == 8
    world.advance(3)
    assert sorted(taken) == sorted(poison + good)
    assert "Replayed by staff:ann: Fixed." in Delivery.objects.get(event_id=poison[0]).notes


def test_poison_holds_up_neither_its_batch_nor_another_subscriber(world, subscribe, publish):
    fussy, other = subscribe("fussy", choke), subscribe("other")
    first, poison, last = publish({}, {"poison": True}, {})
    world.run()

    assert (set(fussy), set(other)) == ({first, last}, {first, poison, last})


def test_an_outage_dead_letters_nothing_and_uses_up_no_retries(world, subscribe, publish):
    errors = [OperationalError("Down.")]

    def fail(events):
        if errors:
            raise errors[0]

    taken, ids = subscribe(before=fail), publish({})
    world.advance(2 * WHOLE_SCHEDULE_SECONDS)
    errors[0] = ValueError("A hiccup.")
    world.advance(16, tick=16)
    assert list(Delivery.objects.values_list("status", "attempts")) == [("pending", 1)]

    errors.clear()
    world.advance(4)
    assert (taken, Alert.objects.count()) == (ids, 0)


def test_a_worker_that_dies_leaves_its_batch_to_the_next(world, subscribe, publish):
    deaths = [die]
    taken, ids = subscribe(before=lambda events: deaths and deaths.pop()()), publish({})
    with pytest.raises(Killed):
        world.run()
    world.advance(14)
    assert taken == []
    world.advance(4)

    assert taken == ids


def test_an_event_that_kills_its_worker_is_dead_lettered_alone(world, subscribe, publish):
    taken = subscribe(before=lambda events: any(e.data.get("fatal") for e in events) and die())
    first, fatal, last = publish({}, {"fatal": True}, {})
    for _ in range(12):
        with suppress(Killed):
            world.advance(16, tick=16)

    assert set(taken) == {first, last}
    assert Delivery.objects.get(status="dead").event_id == fatal


@pytest.mark.parametrize("late_one_fails", [True, False])
def test_a_worker_that_overran_its_lease_records_nothing(world, subscribe, publish, late_one_fails):
    calls = []

    def handle(events):
        calls.append(late := not calls)
        if late:
            world.clock.shift(16)
            worker.deliver("test")
        if late == late_one_fails:
            raise ValueError("Failed.")

    subscribe(before=handle)
    publish({})
    world.run()

    assert calls == [True, False]
    assert statuses() == ["delivered" if late_one_fails else "pending"]


def test_two_workers_at_once_share_out_the_deliveries(world, subscribe, publish):
    both, arrived = threading.Barrier(2), set()

    def meet(events):
        if threading.get_ident() not in arrived:
            arrived.add(threading.get_ident())
            both.wait(60)

    def work():
        while worker.deliver("test"):
            pass
        connections.close_all()

    taken, ids = subscribe(before=meet, batch_size=5), publish(*[{}] * 60)
    relay.relay("orders")
    with ThreadPoolExecutor() as threads:
        for done in [threads.submit(work), threads.submit(work)]:
            done.result()

    assert (sorted(taken), len(arrived)) == (sorted(ids), 2)


def test_only_a_dead_letter_to_the_outside_can_be_discarded(world, subscribe, publish):
    subscribe("context", choke, retry_seconds=[1])
    subscribe("outside", choke, retry_seconds=[1], discardable=True)
    publish({"poison": True})
    world.advance(5)

    with pytest.raises(Conflict, match="can only be replayed"):
        dead_letters.discard(Delivery.objects.all(), **WHY)
    assert statuses() == ["dead", "dead"]
    assert dead_letters.discard(Delivery.objects.filter(subscriber="outside"), **WHY) == 1
    assert dead_letters.replay(Delivery.objects.filter(subscriber="outside"), **WHY) == 0
    assert statuses() == ["dead", "discarded"]


def test_a_delivery_to_a_name_that_this_release_lacks_is_kept(world, subscribe, publish):
    subscribe()
    publish({})
    relay.relay("orders")
    Delivery.objects.update(subscriber="of a newer release")
    world.advance(WHOLE_SCHEDULE_SECONDS)

    assert list(Delivery.objects.values_list("status", "error")) == [
        ("dead", "No subscriber has this name.")
    ]
