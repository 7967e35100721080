"""Threads that share a trip to the database still get their own answers."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connections

from catalog.models import Product
from shop.db.batcher import Batcher
from tests.support.servers import eventually


def calls_during_a_run(work, items):
    """Each item's future, and the batches that `work` was given after the first run."""
    batches, proceed = [], threading.Event()

    def recorded(batch):
        batches.append(sorted(batch))
        proceed.wait()
        return work(batch)

    together = Batcher("default", recorded)
    with ThreadPoolExecutor(len(items) + 1) as threads:
        threads.submit(together, 1)
        eventually(lambda: batches)
        futures = [threads.submit(together, item) for item in items]
        eventually(lambda: len(together._queue) == len(items) + 1)
        proceed.set()
    return futures, batches[1:]


def test_calls_that_arrive_during_a_run_share_the_next():
    futures, batches = calls_during_a_run(lambda batch: [n - 2 for n in batch], [2, 3, 4])

    assert ([future.result() for future in futures], batches) == ([0, 1, 2], [[2, 3, 4]])


@pytest.mark.parametrize("items", [[0, 2, 3], [2, 0, 3]])
def test_a_bad_item_fails_alone(items):
    futures, _ = calls_during_a_run(lambda batch: [6 // n for n in batch], items)
    by_item = dict(zip(items, futures, strict=True))

    assert isinstance(by_item[0].exception(), ZeroDivisionError)
    assert (by_item[2].result(), by_item[3].result()) == (3, 2)


def test_an_outage_is_met_once_for_all():
    def down(batch):
        raise OperationalError

    futures, batches = calls_during_a_run(down, [2, 3])

    assert [type(future.exception()) for future in futures] == [OperationalError] * 2
    assert batches == [[2, 3]]


@pytest.mark.services
def test_a_caller_that_waits_for_another_holds_no_connection(databases):
    """Or as many callers as the pool has connections would leave the one who leads with none."""
    proceed = threading.Event()

    def work(batch):
        proceed.wait()
        return [Product.objects.count() for _ in batch]

    def read_then_call():
        Product.objects.count()
        return together(2)

    together, pool = Batcher("catalog", work), connections["catalog"].pool
    connections["catalog"].close()
    with ThreadPoolExecutor(pool.max_size + 1) as threads:
        futures = [threads.submit(together, 1)]
        eventually(lambda: together._queue)
        futures += [threads.submit(read_then_call) for _ in range(pool.max_size)]
        eventually(lambda: len(together._queue) == len(futures))
        proceed.set()

    assert [future.result() for future in futures] == [0] * len(futures)
