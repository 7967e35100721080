"""Returns, a dispute, and refunds that are made at the gateway or sent back, in any order."""

from contextlib import suppress
from functools import partial
from random import Random

import pytest

from orders import recovery
from orders.models import Return
from payments import contract as payments
from payments.sandbox.models import SandboxRefund
from shipping import holds
from shop.errors import Rejected
from tests.books.trading import add_seller, bank, refund_outside
from tests.returns.test_flow import SIGNED, balance, dispatch
from tests.support.returns import make_return


def send(order):
    if seen := [hold.pk for hold in holds.standing(order.id)]:
        holds.release(order.id, seen=seen, **SIGNED)
    dispatch(order)


def send_a_refund_back(order):
    if paid := SandboxRefund.objects.filter(state="succeeded").order_by("amount").first():
        SandboxRefund.objects.filter(pk=paid.pk).update(state="failed")
        payments.report("sandbox", paid.payment_id)


@pytest.mark.parametrize("seed", range(10))
def test_the_order_its_points_and_the_audit_agree_with_the_money(world, goods, seed):
    add_seller()
    dice, order = Random(seed), world.buy({"B": 1, "A": 3}, points=500)
    disputed = dice.choice([2050, 7000, order.total])
    retry = partial(recovery.retry, [order.id], **SIGNED)
    acts = [
        *(partial(bank, world, order, state, disputed) for state in ("open", "won", "lost")),
        *(partial(act, order) for act in (send, send_a_refund_back)),
        *(partial(make_return, order, **{kind: {"A": 1}}) for kind in ("restock", "unsent")),
        lambda: make_return(order, dice.randint(1, 4000)),
        lambda: refund_outside(world, order, dice.randint(1, 5000)),
        retry,
    ]
    for act in [*dice.choices(acts, k=8), partial(send, order)]:
        with suppress(Rejected):
            act()
        if dice.random() < 0.6:
            world.run()
    world.advance(60, tick=15)
    retry()
    world.advance(900, tick=300)

    money, made = payments.statement(order.id).balance, Return.objects.exclude(accepted_at=None)
    gone = max(sum(each.amount for each in made), money.back + money.under_way)
    earned = max(order.total - gone, 0) // 100
    assert balance() == 1500 + sum(each.points for each in made) + earned
    assert (world.fresh(order).refunded, world.findings()) == (money.refunded, [])
