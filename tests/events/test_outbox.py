"""An event arrives if, and only if, the change that it announces was committed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from django.db import connections, transaction

from orders.models import OutboxEvent
from shop.delivery import relay
from shop.models import Delivery
from tests.support.faults import Killed, databases_down, die, statements


def test_a_transaction_that_rolls_back_publishes_nothing(world, subscribe):
    taken = subscribe()
    with transaction.atomic(using="orders"):
        OutboxEvent.publish([OutboxEvent.about(uuid4(), "test.happened")])
        transaction.set_rollback(True, using="orders")
    world.advance(10)

    assert (taken, OutboxEvent.objects.count()) == ([], 0)


def test_an_event_arrives_though_its_process_died_just_after_the_commit(world, subscribe, publish):
    taken, ids = subscribe(), publish({})
    world.queue.clear()
    world.advance(10)

    assert taken == ids


def test_a_row_that_commits_after_a_later_one_is_still_delivered(world, subscribe):
    taken = subscribe()
    fourth, fifth = sorted(
        (OutboxEvent.about(uuid4(), "test.happened") for _ in range(2)), key=lambda row: row.id
    )
    for row in (fifth, fourth):
        with transaction.atomic(using="orders"):
            OutboxEvent.publish([row])
        world.run()

    assert taken == [fifth.id, fourth.id]


@pytest.mark.services
def test_an_open_transaction_neither_holds_up_nor_loses_its_event(world, subscribe, publish):
    taken, written, go_on = subscribe(), threading.Event(), threading.Event()

    def slow():
        with transaction.atomic(using="orders"):
            ids = publish({})
            written.set()
            go_on.wait(60)
        connections.close_all()
        return ids

    with ThreadPoolExecutor() as threads:
        fourth = threads.submit(slow)
        written.wait(60)
        fifth = publish({})
        world.run()
        meanwhile = list(taken)
        go_on.set()
    world.run()

    assert (meanwhile, taken) == (fifth, fifth + fourth.result())


def test_a_relay_that_dies_before_flagging_its_rows_adds_no_second_delivery(
    world, subscribe, publish, monkeypatch
):
    taken, ids = subscribe(), publish({})
    with monkeypatch.context() as patch:
        patch.setattr("shop.db.bulk.update", lambda rows, fields: die())
        with pytest.raises(Killed):
            relay.relay("orders")
    assert (Delivery.objects.count(), OutboxEvent.objects.get().relayed) == (1, False)
    world.advance(10)

    assert (taken, OutboxEvent.objects.get().relayed) == (ids, True)


def test_events_wait_in_the_outbox_while_the_default_database_is_down(world, subscribe, publish):
    taken, ids = subscribe(), publish({})
    with databases_down("default"):
        world.run()
    assert (taken, OutboxEvent.objects.get().relayed) == ([], False)
    world.advance(10)

    assert taken == ids


def test_a_backlog_is_read_a_batch_at_a_time(world, subscribe, publish, monkeypatch):
    monkeypatch.setattr(relay, "BATCH_SIZE", 20)
    sizes = []
    taken = subscribe(before=lambda events: sizes.append(len(events)), batch_size=15)
    ids = publish(*[{}] * 100)
    assert relay.relay("orders")
    assert Delivery.objects.count() == 20
    world.run()

    assert (sorted(taken), max(sizes)) == (sorted(ids), 15)


def test_a_batch_costs_as_many_statements_as_one_event(world, subscribe, publish):
    subscribe()

    def cost(size):
        publish(*[{}] * size)
        with statements() as seen:
            world.run()
        return len(seen)

    assert cost(100) == cost(1)


def test_an_order_whose_shipping_fails_after_payment_is_never_announced_confirmed(world):
    order = world.buy(address={"line1": "REFUSE"})

    assert {"payment.charged", "payment.refunded", "order.cancelled"} <= set(world.events(order))
    assert "order.confirmed" not in world.events(order)
