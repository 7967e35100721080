"""A lock that one order waits on delays only that order."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest
from django.db import OperationalError, connections, transaction
from rest_framework.test import APIClient

from inventory.models import Movement
from orders import keys
from orders.api.input import read_purchase
from orders.checkout import CHECKOUT
from orders.models import Order
from orders.placing import place
from promotions import points
from promotions.models import Coupon
from saga.chains import engine_of
from shipping import contract as shipping
from shop.db import locks
from shop.db.connections import release_connections
from tests.chaos.clients import order as body_of
from tests.support.servers import eventually
from tests.support.world import body

pytestmark = pytest.mark.services


@contextmanager
def holding(url, statement, *parameters):
    with psycopg.connect(url) as other:
        assert other.execute(statement, parameters).rowcount
        yield
        other.rollback()


def url_of(alias):
    return "postgres://{USER}@{HOST}:{PORT}/{NAME}".format_map(connections[alias].settings_dict)


def locked(alias, table, column, value):
    return holding(url_of(alias), f"SELECT 1 FROM {table} WHERE {column} = %s FOR UPDATE", value)


def statuses(world, orders):
    return {world.fresh(order).status for order in orders}


def test_a_locked_sku_holds_up_only_the_orders_for_it(world):
    with locked("inventory", "inventory_stock", "sku", "LAPTOP"):
        orders = [world.place({"CABLE" if n % 4 else "LAPTOP": 1}) for n in range(20)]
        world.run()  # and no time passes
        waiting = orders[::4]
        assert statuses(world, set(orders) - set(waiting)) == {"confirmed"}
        assert statuses(world, waiting) == {"pending"}

    world.advance(2)
    assert (statuses(world, orders), world.findings()) == ({"confirmed"}, [])


def test_a_locked_coupon_holds_up_only_the_orders_that_use_it(world):
    for code in "AB":
        Coupon.objects.create(code=code, percent_off=10)
    with locked("promotions", "promotions_coupon", "code", "A"):
        first, second = (world.place({"CABLE": 1}, coupon=code) for code in "AB")
        world.run()

    assert (world.fresh(first).status, world.fresh(second).status) == ("reserved", "confirmed")


def test_orders_that_are_failing_travel_apart_from_new_ones(world):
    with locked("inventory", "inventory_stock", "sku", "LAPTOP"):
        failing = world.buy()
    world.clock.shift(2)
    new = world.place({"CABLE": 1})
    world.run_until("reserve_stock")

    assert len({world.fresh(failing).token, world.fresh(new).token} - {None}) == 2


def test_a_locked_order_holds_up_neither_its_cohort_nor_their_leases(world):
    held, free = (world.place({"CABLE": 1}) for _ in range(2))
    message = world.run_until("charge")
    leases, before = engine_of(CHECKOUT).runner.leases, world.fresh(free)
    with locked("orders", "orders_order", "number", held.number):
        world.clock.shift(1)
        with leases.renewing(before.token):
            leases.trigger.action(1)
        assert world.fresh(free).due_at > before.due_at
        world.execute(message)
        world.run()
        assert world.fresh(free).status == "confirmed"

    world.advance(15)
    assert (world.fresh(held).status, world.kept(held)) == ("confirmed", (held.total, 0))


def test_a_locked_sku_holds_up_only_the_events_about_it(world):
    orders = [world.buy({sku: 1}) for sku in ("LAPTOP", "CABLE")]
    with locked("inventory", "inventory_stock", "sku", "LAPTOP"):
        for order in orders:
            shipping.dispatch(order.id, tracking_number=f"T{order.number}", actor="tests")
        world.run()
        assert (world.stock("LAPTOP")[1], world.stock("CABLE")[1]) == (1, 0)

    world.advance(5)
    assert world.stock("LAPTOP")[1] == 0


def test_a_key_that_is_held_holds_up_only_its_own_retries(world, monkeypatch):
    """More of them wait than the pool has connections, for as long as the others take."""
    monkeypatch.setattr(locks, "LOCK_TIMEOUT_SECONDS", 120)

    def send(key):
        try:
            return place(read_purchase(body({"CABLE": 1})), caller="tests", key=key)
        finally:
            release_connections()

    first, _ = send("K")
    with ThreadPoolExecutor(30) as threads:
        with holding(url_of("orders"), keys.LOCK, [keys.lock_of(first)]):
            retries = [threads.submit(send, "K") for _ in range(14)]
            others = [threads.submit(send, f"other {n}") for n in range(12)]
            assert all(new for _, new in (each.result() for each in others))
            assert not any(retry.done() for retry in retries)
        assert {retry.result()[0].id for retry in retries} == {first.id}
    assert Order.objects.count() == 13


WRITES = {
    "inventory inventory_stock sku": [
        ("put", "stock/{}/", {"on_hand": 70}),
        ("post", "stock/{}/adjustments/", {"change": 1, "reason": "Found"}),
        ("put", "stock/", [{"sku": "{}", "on_hand": 70}]),
    ],
    "catalog catalog_product sku": [
        ("put", "products/{}/", {"name": "New", "price": "1.00"}),
        ("put", "products/", [{"sku": "{}", "name": "Newer", "price": "2.00"}]),
    ],
    "promotions promotions_account customer": [
        ("post", "points/{}/adjustments/", {"change": 1, "reason": "Sorry"}),
    ],
    "shipping shipping_shipment order_id": [
        ("post", "shipments/{}/dispatch/", {"tracking_number": "T{}"}),
    ],
    "orders orders_order id": [("post", "orders/{}/returns/", {"amount": "0.01"})],
}


@pytest.mark.parametrize("row", WRITES)
def test_writes_that_wait_for_one_row_leave_the_pool_to_others(world, api, monkeypatch, row):
    monkeypatch.setattr(locks, "LOCK_TIMEOUT_SECONDS", 120)
    alias, table, column = row.split()
    held, free = "LAPTOP", "CABLE"
    if column.endswith("id"):
        held, free = (str(world.buy().id) for _ in range(2))
    points.adjust(held, 1, actor="tests", reason="Welcome")

    def send(key, method, path, body):
        body = json.loads(json.dumps(body).replace("{}", key))
        client = APIClient(**api.defaults)
        try:
            return getattr(client, method)(f"/api/{path.format(key)}", body).status_code
        finally:
            release_connections()

    with ThreadPoolExecutor(20) as threads:
        with locked(alias, table, column, held):
            waiting = [threads.submit(send, held, *each) for each in WRITES[row] * 4]
            for each in WRITES[row] * 2:
                assert threads.submit(send, free, *each).result() in (200, 201)
            assert not any(each.done() for each in waiting)
        assert {each.result() for each in waiting} <= {200, 201}
    if alias == "inventory":
        assert Movement.objects.filter(sku=held, reason="Found").count() == 4


def test_a_wait_for_a_lock_ends(world, monkeypatch):
    monkeypatch.setattr(locks, "LOCK_TIMEOUT_SECONDS", 0.2)
    order = world.place()

    def lock():
        with transaction.atomic(using="orders"):
            return Order.objects.select_for_update().get()

    with locked("orders", "orders_order", "number", order.number), pytest.raises(OperationalError):
        locks.keep_trying(lock)
    assert locks.keep_trying(lock) == order


@pytest.mark.parametrize("production", [{"SHOP_STEP_DEADLINE_SECONDS": "2"}], indirect=True)
def test_on_real_workers_only_orders_for_the_locked_sku_run_out_of_time(production):
    for sku in "AB":
        production.add_product(sku, price="1.00", stock=100)
    lock = "SELECT 1 FROM inventory_stock WHERE sku = %s FOR UPDATE"
    with holding(production.database_url("inventory"), lock, "A"):
        placed = [(sku, production.place(body_of({sku: 1}))) for sku in "BBAB" * 10]
        endings = {(sku, production.settled(id)["status"]) for sku, id in placed}

    assert endings == {("A", "cancelled"), ("B", "confirmed")}
    eventually(lambda: production.command("audit", check=False).returncode == 0)
