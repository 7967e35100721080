"""Orders travel together and stay independent."""

import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from orders.checkout import CHECKOUT, requests
from orders.models import Order
from payments.gateway import GatewayError
from promotions import points
from promotions.models import Coupon
from saga import claims
from saga.chains import engine_of
from shipping.sandbox.carrier import SandboxCarrier
from tests.support.faults import Killed, statements
from tests.support.world import body


@pytest.mark.parametrize("lull", [False, True])
def test_placing_an_order_takes_at_most_five_statements(world, api, lull):
    world.lull = lull
    with statements() as seen:
        reply = api.post("/api/orders/", body({"LAPTOP": 1, "MOUSE": 2}), HTTP_IDEMPOTENCY_KEY="k")

    assert reply.status_code == 201
    assert 0 < len(seen) <= 5


def test_a_cohort_of_100_takes_no_more_statements_than_one_of_2(world):
    Coupon.objects.create(code="X", amount_off=1, max_uses_per_customer=1000)
    points.adjust("C001", 1000, actor="tests", reason="Welcome")

    def cost(size):
        for n in range(size):
            world.add_product(f"P{n}", price=100, stock=10)
            world.place(
                {f"P{n}": 1}, coupon="X", points=1, address={"line1": ["1", "REFUSE"][n % 2]}
            )
        world.queue.clear()
        with statements() as seen:
            engine_of(CHECKOUT).notify()
            while world.queue:
                if "outbox" in str(getattr(world.queue[0], "name", "")):
                    world.queue.popleft()  # the relay has batches of its own
                else:
                    world.step()
        return len([sql for alias, sql in seen if alias != "sandbox"])

    small, large = cost(2), cost(100)
    assert not Order.objects.filter(settled_at=None).exists()
    assert 0 < large <= small


def test_a_chain_has_a_task_for_each_step_that_has_work_for_somebody(world):
    world.place()
    first = world.run_until("reserve_stock")

    later = [link["args"][2] for link in reversed(first["chain"])]
    assert later == ["charge", "create_shipment"]


def test_the_oldest_order_gets_the_last_unit(world):
    world.add_product("LAST", price=100, stock=1)
    orders = [world.place({"LAST": 1}) for _ in range(5)]
    world.run()

    assert [world.fresh(order).status for order in orders] == ["confirmed", *["cancelled"] * 4]


def test_chains_in_flight_and_cohorts_are_bounded(world, settings):
    settings.SHOP_COHORT_SIZE, settings.SHOP_CHAINS_IN_FLIGHT = 3, 2
    for _ in range(10):
        world.place({"CABLE": 1})

    claimed = [[cohort.size for cohort in claims.claim(CHECKOUT)] for _ in range(3)]
    assert claimed == [[3], [3], []]


def poisoned(error):
    def objection(self, address):
        if address["line1"] == "POISON":
            raise error
        return ""

    return mock.patch.object(SandboxCarrier, "objection", objection)


def test_an_order_that_makes_a_step_raise_fails_alone(world):
    orders = [world.place({"CABLE": 1}, address={"line1": line}) for line in ("1", "POISON", "3")]
    with poisoned(ValueError("Bad address")):
        world.run()
        assert [world.fresh(order).status for order in orders] == ["confirmed", "paid", "confirmed"]
        world.advance(320)

    assert world.fresh(orders[1]).reason_code == "service_unavailable"
    assert world.findings() == []


def test_an_order_that_kills_workers_is_retried_alone_and_given_up(world):
    orders = [world.place({"CABLE": 1}, address={"line1": line}) for line in ("1", "POISON", "3")]
    with poisoned(Killed()):
        for _ in range(40):
            while world.queue:
                try:
                    world.run()
                except Killed:
                    continue
            world.clock.shift(11)
            engine_of(CHECKOUT).notify()

    statuses = [world.fresh(order).status for order in orders]
    assert statuses == ["confirmed", "cancelled", "confirmed"]
    assert world.findings() == []


@pytest.mark.parametrize("times_out", [False, True])
def test_a_cohort_leaves_a_hanging_call_behind(world, gateway, monkeypatch, times_out):
    slow, quick = world.place({"CABLE": 1}), world.place({"CABLE": 2})
    answer, confirm = threading.Event(), gateway.real.confirm

    def hanging(reference, charge):
        reply = confirm(reference, charge)
        if charge.order_id == slow.id:
            answer.wait()
            if times_out:
                raise GatewayError("Timed out.")
        return reply

    monkeypatch.setattr(gateway.real, "confirm", hanging)
    with (
        ThreadPoolExecutor(4) as threads,
        mock.patch("saga.calls.threads", return_value=threads),
    ):
        try:
            while world.fresh(quick).status != "confirmed":  # on a slow machine it may straggle too
                world.run()
                engine_of(CHECKOUT).runner.leases.trigger.action(1)
                world.advance(1)
            for _ in range(15):  # its lease is renewed for as long as the call is alive
                engine_of(CHECKOUT).runner.leases.trigger.action(1)
                world.advance(3)
            assert world.fresh(slow).status == "reserved"
        finally:
            answer.set()
    world.advance(2)

    assert world.fresh(slow).status == "confirmed"
    assert ("charge do failed" in world.timeline(slow)) == times_out
    assert "charge lease expired" not in world.timeline(slow)


def reads_by_token(seen):
    return sum('WHERE "token"' in sql for _, sql in seen)


@pytest.mark.parametrize(("one_worker", "reads"), [(False, 3), (True, 0)])
def test_a_step_takes_over_the_rows_that_its_process_has_just_committed(world, one_worker, reads):
    world.one_worker = one_worker
    with statements() as seen:
        order = world.buy()

    assert (order.status, reads_by_token(seen)) == ("confirmed", reads)


@pytest.mark.parametrize(("seconds", "paid"), [(0, True), (0.2, False)])
def test_only_fresh_rows_are_taken_over_and_a_request_is_honoured_either_way(world, seconds, paid):
    world.one_worker, order = True, world.place()
    world.queue.append(world.run_until("charge"))
    requests.cancel([order.id], actor="tests")
    world.clock.shift(seconds)
    world.run()

    assert (world.fresh(order).status, world.findings()) == ("cancelled", [])
    assert world.kept(order) == (order.total * paid,) * 2
