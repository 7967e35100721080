"""Threads that really run at once, on PostgreSQL."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from unittest import mock

import pytest

from inventory import contract as inventory
from inventory import reservations
from orders.checkout import CHECKOUT, requests
from orders.models import Order
from payments import contract as payments
from payments.sandbox.models import SandboxPayment
from promotions.models import Coupon
from saga import claims
from saga.chains import engine_of
from shipping import contract as shipping
from shop.db import bulk
from shop.db.connections import release_connections
from shop.errors import Conflict
from tests.support.world import body

pytestmark = pytest.mark.services


def at_once(*calls):
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            release_connections()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


def run_cohort(cohort):
    for step in cohort.steps:
        engine_of(CHECKOUT).runner.run(cohort.token, step, last=step == cohort.steps[-1])


@pytest.fixture
def race(world, settings):
    """Runs each order as a cohort of its own, ten at a time, until nothing is due."""
    settings.SHOP_COHORT_SIZE, settings.SHOP_CHAINS_IN_FLIGHT = 1, 10

    def race():
        while cohorts := [cohort for _ in range(10) for cohort in claims.claim(CHECKOUT)]:
            at_once(*(partial(run_cohort, cohort) for cohort in cohorts))
        return Counter(Order.objects.values_list("reason_code", flat=True))

    return race


def test_fifty_buyers_of_one_unit_make_one_sale(world, race):
    world.add_product("LAST", price=100, stock=1)
    for _ in range(50):
        world.place({"LAST": 1})

    assert race() == {"": 1, "out_of_stock": 49}
    assert SandboxPayment.objects.count() == 1
    assert world.findings() == []


def test_control_without_the_lock_the_same_race_oversells(world, race):
    world.add_product("LAST", price=100, stock=1)
    for _ in range(10):
        world.place({"LAST": 1})
    fetch, shortage, all_have_read = bulk.fetch, reservations._shortage, threading.Barrier(10)

    def unlocked(model, keys, **options):
        return fetch(
            model, keys, **options | ({"lock": False} if model.__name__ == "Stock" else {})
        )

    def decide_together(*args):
        all_have_read.wait()
        return shortage(*args)

    with (
        mock.patch.object(bulk, "fetch", unlocked),
        mock.patch.object(reservations, "_shortage", decide_together),
    ):
        assert race() == {"": 10}
    assert any("SKU LAST" in finding for finding in world.findings())


def test_opposite_line_orders_do_not_deadlock(world, race):
    for sku in "AB":
        world.add_product(sku, price=100, stock=100)
    orders = [
        world.place([(sku, 1) for sku in ("AB", "BA")[n % 2]], payment_method=method)
        for n, method in enumerate(["pm_ok"] * 4 * 10 + ["pm_declined"] * 10)
    ]

    assert race() == {"": 40, "payment_declined": 10}
    assert not any("failed" in line for order in orders for line in world.timeline(order))
    assert world.stock("A") == world.stock("B") == (60, 40)


def test_ten_buyers_of_a_single_use_coupon_make_one_discount(world, race):
    Coupon.objects.create(code="ONE", amount_off=100, max_uses=1)
    for _ in range(10):
        world.place({"CABLE": 1}, coupon="ONE")

    assert race() == {"": 1, "coupon_refused": 9}


def test_one_key_sent_ten_times_at_once_is_one_order(api_client):
    def post(client):
        return client.post("/api/orders/", body(), HTTP_IDEMPOTENCY_KEY="k")

    replies = at_once(*(partial(post, api_client(name="one")) for _ in range(10)))

    assert sorted(reply.status_code for reply in replies) == [200] * 9 + [201]
    assert len({reply.data["id"] for reply in replies}) == Order.objects.count() == 1
    assert post(api_client(name="another")).status_code == 201


def test_undos_at_once_take_effect_once(world):
    order = world.buy()
    at_once(*[partial(undo, [order.id]) for undo in (inventory.release, payments.refund)] * 4)

    assert world.stock("LAPTOP") == (10, 0)
    assert world.kept(order) == (order.total, order.total)
    assert len(payments.statement(order.id).refunds) == 1


def test_sweeps_at_once_claim_each_saga_once(world, settings):
    settings.SHOP_COHORT_SIZE, settings.SHOP_CHAINS_IN_FLIGHT = 7, 100
    for _ in range(30):
        world.place({"CABLE": 1})
    cohorts = [c for found in at_once(*[partial(claims.claim, CHECKOUT)] * 8) for c in found]

    held = Counter(Order.objects.exclude(token=None).values_list("token", flat=True))
    assert held == {cohort.token: cohort.size for cohort in cohorts}
    assert held.total() == 30


def test_cancel_racing_confirm_always_ends_cancelled_and_refunded(world):
    for _ in range(8):
        order = world.place({"CABLE": 1})
        confirm = world.run_until("create_shipment")
        at_once(partial(world.execute, confirm), partial(requests.cancel, [order.id], actor="t"))
        world.run()

        assert (world.fresh(order).status, world.kept(order)) == ("cancelled", (25_000, 25_000))
    assert world.findings() == []


def test_cancel_racing_dispatch_is_never_a_mix(world):
    def dispatch(order):
        with suppress(Conflict):
            shipping.dispatch(order.id, tracking_number="T", actor="tests")

    for _ in range(8):
        order = world.buy({"CABLE": 1})
        requests.cancel([order.id], actor="tests")
        guard = world.run_until("create_shipment")
        at_once(partial(world.execute, guard), partial(dispatch, order))
        world.run()

        order = world.fresh(order)
        assert (order.status, order.delivery_status, world.kept(order)[1]) in [
            ("cancelled", "", 25_000),
            ("confirmed", "dispatched", 0),
        ]
    assert world.findings() == []
