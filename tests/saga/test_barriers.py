"""Participants are safe however their dos and undos are repeated or reordered."""

import pytest

from inventory import contract as inventory
from orders.checkout import STEPS
from promotions import points
from promotions.models import Coupon
from saga.outcomes import Done, Refused

PARTICIPANTS = [step for step in STEPS if step.do]
each_step = pytest.mark.parametrize("step", PARTICIPANTS, ids=lambda step: step.name)


@pytest.fixture
def order(world):
    Coupon.objects.create(code="X", amount_off=100)
    points.adjust("C001", 50, actor="tests", reason="Welcome")
    return world.place(coupon="X", points=50)


def do(step, order):
    return step.do([step.command(order)])[order.id]


def undo(step, order):
    return step.undo([step.undo_command(order)])[order.id]


def nothing_is_held(world, order):
    paid, refunded = world.kept(order)
    holds = (world.stock("LAPTOP"), Coupon.objects.get().uses, paid - refunded)
    return holds == ((10, 0), 0, 0) and points.Account.objects.get().balance == 50


@each_step
def test_a_do_after_its_undo_is_refused(world, order, step):
    assert isinstance(undo(step, order), Done)

    assert isinstance(do(step, order), Refused)
    assert nothing_is_held(world, order)


@each_step
def test_repeats_take_effect_once_and_never_report_an_undone_success(world, order, step):
    first = do(step, order)
    assert isinstance(first, Done)
    assert do(step, order) == first
    for _ in range(2):
        assert isinstance(undo(step, order), Done)

    assert isinstance(do(step, order), Refused)
    assert nothing_is_held(world, order)
    assert len(world.events(order)) == len(set(world.events(order)))


def test_a_refused_reserve_stays_refused_after_a_restock(world):
    order = world.place({"MOUSE": 6})
    refusal = do(STEPS[0], order)
    inventory.set_on_hand({"MOUSE": 100}, actor="tests")

    assert refusal.code == "out_of_stock"
    assert do(STEPS[0], order) == refusal
    assert world.stock("MOUSE") == (100, 0)


def test_two_lines_of_one_sku_count_together(world):
    world.add_product("PEN", price=100, stock=3)

    assert world.buy([("PEN", 2), ("PEN", 2)]).reason_code == "out_of_stock"
    assert world.stock("PEN") == (3, 0)
