"""Threads that really run at once, on PostgreSQL."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from uuid import uuid4

import pytest
from django.db import transaction

from orders import cancelling
from orders.models import Return
from orders.returns import deciding
from promotions import contract as promotions
from promotions import points
from promotions.models import Account
from shipping import contract as shipping
from shop.db.connections import release_connections
from shop.errors import Rejected
from tests.support.returns import ask_to_return, make_return, terms

pytestmark = [pytest.mark.services, pytest.mark.usefixtures("goods")]

ROUNDS = 10


def race(*calls):
    """Whether each was accepted."""
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            call()
        except Rejected:
            return False
        finally:
            release_connections()
        return True

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


def test_of_a_dispatch_and_a_return_of_its_units_exactly_one_wins(world):
    left = 0
    for _ in range(ROUNDS):
        order = world.buy({"A": 1})
        send = partial(shipping.dispatch, order.id, tracking_number=str(order.id), actor="tests")
        sent, returned = race(send, partial(make_return, order, unsent={"A": 1}))
        world.run()
        left += sent

        assert sent != returned
        assert (world.kept(order)[1], world.stock("A")) == (1000 * returned, (10 - left, 0))
    assert not Return.objects.filter(needs_attention=True).exists()
    assert world.findings() == []


def test_a_dispatch_just_after_the_check_wins_and_the_caller_hears_so(world, monkeypatch):
    order, withdraw = world.buy({"A": 1}), shipping.withdraw_units

    def overtaken(commands):
        race(partial(shipping.dispatch, order.id, tracking_number="T1", actor="tests"))
        return withdraw(commands)

    monkeypatch.setattr(shipping, "withdraw_units", overtaken)
    assert race(partial(make_return, order, unsent={"A": 1})) == [False]
    world.run()

    assert (Return.objects.get().status, world.kept(order)[1]) == ("rejected", 0)


def test_returns_at_once_share_out_no_more_than_there_is(world, dispatched):
    order, other = dispatched({"A": 3}), dispatched({"A": 3})
    units = race(*[partial(make_return, order, restock={"A": 1})] * 4)
    money = race(*[partial(make_return, other, 2000)] * 4)
    world.run()

    assert (sum(units), sum(money)) == (3, 1)
    assert (world.kept(order)[1], world.kept(other)[1], world.stock("A")) == (3000, 2000, (7, 0))


def test_one_key_at_once_makes_one_return(dispatched):
    one, other = dispatched({"A": 1}), dispatched({"A": 1})

    assert race(*[partial(make_return, one, 1, key="same")] * 4) == [True] * 4
    assert sum(race(*(partial(make_return, o, 1, key="shared") for o in (one, other)))) == 1
    assert Return.objects.count() == 2


def test_a_cancellation_and_a_return_give_everything_back_once(world):
    for _ in range(ROUNDS):
        order = world.buy({"A": 3}, points=900)
        cancel = partial(cancelling.cancel, order, actor="buyer")
        race(cancel, partial(make_return, order, unsent={"A": 1}))
        world.advance(6, tick=2)

        assert (world.fresh(order).status, world.kept(order)) == ("cancelled", (2100, 2100))
        assert (world.stock("A"), Account.objects.get().balance) == ((10, 0), 2000)


def test_a_request_is_decided_once(world, dispatched):
    for _ in range(ROUNDS):
        order = dispatched({"A": 1})
        request = ask_to_return(order, {"A": 1})
        approve = partial(deciding.approve, request, terms(damaged={"A": 1}), actor="ann")
        reject = partial(deciding.reject, request, actor="bob", reason="No")
        *approvals, rejected = race(approve, approve, reject)
        world.run()

        assert sum(approvals) + rejected == 1
        assert world.kept(order)[1] == 1000 * sum(approvals)


def test_earning_and_settling_at_once_agree_on_the_points(world):
    for _ in range(ROUNDS):
        id = uuid4()
        earn = transaction.atomic(using="promotions")(points.earn)
        settle = promotions.Settle(uuid4(), id, "C001", total=10_000, refund=4000, points=0)
        race(partial(earn, [points.Sale(id, "C001", 10_000)]), partial(promotions.settle, [settle]))

    assert Account.objects.get().balance == 2000 + 60 * ROUNDS
