"""The database backend, on direct connections and through PgBouncer."""

import os
from contextlib import ExitStack
from datetime import UTC, datetime
from urllib.parse import quote, urlsplit

import psycopg
import pytest
from django.db import OperationalError, connections
from django.db.utils import ConnectionHandler

from shop.db.config import database
from shop.db.postgresql import binary, silence
from tests.support.proxy import Proxy
from tests.support.servers import PgBouncer, require

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def direct():
    return urlsplit(os.environ["TEST_POSTGRES_URL"]).port


@pytest.fixture(scope="module")
def pooled(direct):
    require("pgbouncer")
    with PgBouncer(direct, default_pool_size=2, server_round_robin=1) as pooler:
        yield pooler.port


@pytest.fixture(params=["direct", "pooled"])
def port(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def connect(databases, tmp_path):
    """Each call gives another thread's view of one pool."""

    def connect(port, query="", **session):
        url = f"postgres://shop@127.0.0.1:{port}/postgres{query}"
        config = database("default", own_url="", shared_url=url, data_dir=tmp_path, pool_size=3)
        config["SESSION"] |= session
        connection = ConnectionHandler({"default": {}, "trial": config})["trial"]
        pools.callback(connection.close_pool)
        stack.callback(connection.close)
        return connection

    with ExitStack() as pools, ExitStack() as stack:
        yield connect


def ask(connection, statement, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters or None)
        return cursor.fetchone()[0]


def test_options_in_the_url_apply_beside_the_shops_timeouts(connect, direct):
    options = quote("-c search_path=tenant -c statement_timeout=7s --jit=on")
    connection = connect(direct, f"?options={options}")
    names = ("search_path", "statement_timeout", "jit", "lock_timeout")

    assert [ask(connection, f"SHOW {name}") for name in names] == ["tenant", "7s", "on", "5s"]


@pytest.mark.parametrize("autocommit", [True, False])
@pytest.mark.parametrize(
    ("statement", "complaint"),
    [("SELECT pg_advisory_xact_lock(1)", "lock timeout"), ("SELECT pg_sleep(60)", "statement")],
)
def test_the_timeouts_are_in_force(connect, direct, port, autocommit, statement, complaint):
    connection = connect(port, lock_timeout="10ms", statement_timeout="300ms")
    connection.set_autocommit(autocommit)
    with psycopg.connect(f"postgres://shop@127.0.0.1:{direct}/postgres") as holder:
        holder.execute("SELECT pg_advisory_xact_lock(1)")
        with pytest.raises(OperationalError, match=complaint):
            ask(connection, statement)
    connection.rollback()
    assert ask(connection, "SELECT 1") == 1


def test_clients_of_a_pooler_get_their_own_answers_and_leave_nothing_behind(connect, pooled):
    first, second = connect(pooled), connect(pooled)
    for number in range(10):
        assert ask(first, "SELECT %s + 1", number) == number + 1
        assert ask(second, "SELECT %s - 1", number) == number - 1

    assert ask(first, "SELECT count(*) FROM pg_prepared_statements") == 0
    assert ask(first, "SHOW lock_timeout") == "0"


def test_rows_come_in_binary(connect, port):
    with connect(port).cursor() as cursor:
        binary.ask_for(cursor.cursor)
        cursor.execute("SELECT %s::jsonb, '2030-01-02 03:04+02'::timestamptz", ['{"a": [1, "é"]}'])

        assert cursor.fetchone() == ({"a": [1, "é"]}, datetime(2030, 1, 2, 1, 4, tzinfo=UTC))


def test_a_direct_connection_keeps_its_prepared_statements(connect, direct):
    connection = connect(direct)
    for number in range(5):
        ask(connection, "SELECT %s + 1", number)

    assert ask(connection, "SELECT count(*) FROM pg_prepared_statements") == 1


def test_a_query_on_a_silent_connection_ends_and_the_next_works(connect, port, monkeypatch):
    with Proxy(port) as proxy:
        connection, idle = connect(proxy.port), connect(proxy.port)
        with connection.cursor():  # or this thread would give it back to take the other
            ask(idle, "SELECT 1")
        idle.close()
        proxy.silence()
        monkeypatch.setattr(connection.connection, "silence_seconds", 0.2)

        with pytest.raises(OperationalError, match="went silent"):
            ask(connection, "SELECT 1")
        connection.close()

        assert [ask(each, "SELECT 1") for each in (connection, idle)] == [1, 1]


def test_a_query_that_is_only_slow_is_waited_for(connect, port, monkeypatch):
    connection = connect(port)
    connection.ensure_connection()
    monkeypatch.setattr(silence.Connection, "silence_seconds", 0.3)

    assert ask(connection, "SELECT 1 FROM pg_sleep(1)") == 1


def test_a_thread_gives_back_a_connection_that_it_is_not_using_before_it_takes_another(databases):
    orders, catalog, payments = (connections[a] for a in ("orders", "catalog", "payments"))
    connections.close_all()
    with orders.cursor() as cursor:
        ask(catalog, "SELECT 1")
        ask(payments, "SELECT 1")
        assert (catalog.connection, orders.connection) == (None, cursor.connection)
