"""Threads share SQLite's connections, as they do PostgreSQL's."""

import sqlite3
import threading

import pytest
from django.db import connections, transaction

from orders.models import Order
from shop.db.connections import release_connections

pytestmark = pytest.mark.embedded


def connection_used():
    Order.objects.exists()
    return connections["orders"].connection


def in_a_thread(used):
    thread = threading.Thread(
        target=lambda: (used.append(connection_used()), release_connections())
    )
    thread.start()
    thread.join()


def test_threads_that_take_turns_use_one_connection(world):
    used = []
    for _ in range(20):
        in_a_thread(used)

    assert len(used) == 20
    assert len(set(used)) == 1


def test_a_connection_is_not_shared_during_its_transaction(world):
    used = []
    with transaction.atomic(using="orders"):
        ours = connection_used()
        release_connections()
        in_a_thread(used)

        assert used[0] is not ours
        assert connection_used() is ours


def test_closing_leaves_no_idle_connection_open(world):
    in_a_thread(used := [])

    connections["orders"].close()

    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        used[0].execute("SELECT 1")
