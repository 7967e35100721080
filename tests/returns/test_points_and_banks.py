"""An order keeps only the points of the money that the shop keeps, whoever sends the rest back."""

from decimal import Decimal

import pytest

from orders import cancelling, recovery
from payments import contract as payments
from payments.sandbox.models import SandboxRefund
from promotions import points
from promotions.models import PointsEntry, Reversal
from tests.books.trading import bank, refund_outside
from tests.returns.test_flow import SIGNED, balance, dispatch
from tests.support.faults import databases_down
from tests.support.returns import make_return

pytestmark = pytest.mark.usefixtures("goods")


def earned():
    return balance() - 2000


@pytest.mark.parametrize(
    ("course", "amount", "held"),
    [
        ("inquiry open lost", None, [100, 0, 0]),
        ("open won", None, [0, 100]),
        ("inquiry closed", None, [100, 100]),
        ("lost won lost", 2550, [74, 100, 74]),
    ],
)
def test_points_follow_a_dispute(world, dispatched, course, amount, held):
    order = dispatched({"B": 1})
    for state, expected in zip(course.split(), held, strict=True):
        bank(world, order, state, amount)
        assert (earned(), world.findings()) == (expected, [])


def test_points_follow_a_refund_made_at_the_gateway_and_sent_back(world, dispatched):
    order = dispatched({"B": 1})
    refund_outside(world, order, 4000)
    assert earned() == 60

    SandboxRefund.objects.update(state="failed")
    payments.report("sandbox", payments.statement(order.id).reference)
    world.run()
    assert earned() == 100

    recovery.retry([order.id], **SIGNED)
    world.advance(30)
    assert (world.kept(order)[1], earned(), world.findings()) == (4000, 60, [])


def test_a_chargeback_that_is_heard_of_before_the_points_are_earned_counts(world):
    order = world.buy({"B": 1})
    dispatch(order)
    world.queue.clear()
    bank(world, order, "open", 3000)
    assert (earned(), Reversal.objects.get().amount) == (0, 3000)

    world.advance(60)
    assert earned() == 70
    bank(world, order, "won", 3000)
    assert (earned(), world.findings()) == (100, [])


@pytest.mark.parametrize("bank_first", [True, False])
def test_a_return_and_a_chargeback_each_revoke_their_own(world, dispatched, bank_first):
    order = dispatched({"B": 1})
    acts = [lambda: bank(world, order, "lost", 2050), lambda: make_return(order, 3050)]
    for act in acts if bank_first else reversed(acts):
        act()
        world.run()

    assert (earned(), world.findings()) == (49, [])


def test_a_chargeback_that_pays_for_a_return_revokes_nothing_twice(world, dispatched):
    order = dispatched({"B": 1}, payment_method="pm_refund_fails")
    make_return(order, 3000)
    world.run()
    bank(world, order, "lost", 3000)

    assert earned() == 70


def test_a_return_that_a_chargeback_overtakes_revokes_nothing_twice(world, dispatched):
    order = dispatched({"B": 1})
    make_return(order, 3000)
    held_back = world.run_until("accept")
    bank(world, order, "lost")
    world.execute(held_back)
    world.advance(30)

    assert (earned(), world.findings()) == (0, [])


def test_a_won_dispute_gives_back_only_what_could_be_revoked(world, dispatched):
    order = dispatched({"B": 1})
    points.adjust("C001", -2090, **SIGNED)
    bank(world, order, "open")
    assert balance() == 0

    points.adjust("C001", 500, **SIGNED)
    bank(world, order, "lost")
    assert balance() == 500
    bank(world, order, "won")
    assert (balance(), world.findings()) == (510, [])


def test_a_chargeback_revokes_what_was_earned_at_the_old_rate(world, dispatched, settings):
    order = dispatched({"B": 1})
    settings.SHOP_POINTS_PERCENT = Decimal(5)
    bank(world, order, "lost", 5000)

    assert earned() == 50


def test_cancelling_a_charged_back_order_leaves_the_points_as_before_it(world):
    order = world.buy({"B": 1}, points=500)
    bank(world, order, "lost")
    cancelling.cancel(order, actor="tests")
    world.advance(30)

    assert (world.fresh(order).status, earned(), world.findings()) == ("cancelled", 0, [])


def test_operators_hear_of_a_dispute_while_its_points_must_wait(world, dispatched):
    order = dispatched({"B": 1})
    with databases_down("promotions"):
        bank(world, order, "open")
    assert ("disputes" in world.attention(order), earned()) == (True, 100)

    world.advance(60)
    assert earned() == 0


def test_the_audit_compares_revoked_points_with_their_ledger(world, dispatched):
    order = dispatched({"B": 1})
    bank(world, order, "lost")
    PointsEntry.objects.filter(kind="revoked").update(kind="adjusted")

    (finding,) = world.findings()
    assert "disagree with the points ledger" in finding
