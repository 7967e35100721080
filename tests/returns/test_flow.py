"""A return, from its making to its end, beside dispatch, cancellation and the buyer's bank."""

from decimal import Decimal

import pytest

from catalog.models import Product
from inventory import contract as inventory
from orders import cancelling, recovery
from orders.models import OutboxEvent, Return
from orders.returning import STEPS
from payments import contract as payments
from payments.gateway import DisputeState
from payments.sandbox import ledger
from promotions import points
from promotions.models import Account, Coupon
from shipping import contract as shipping
from shop import switches
from shop.errors import Conflict
from tests.books.trading import refund_outside
from tests.support.faults import databases_down
from tests.support.returns import make_return, refundable

pytestmark = pytest.mark.usefixtures("goods")

SIGNED = {"actor": "ann", "reason": "Because"}


def balance():
    return Account.objects.get(pk="C001").balance


def shipment(order):
    return next(shipping.holdings([order.id]))


def dispatch(order):
    shipping.dispatch(order.id, tracking_number="LATE", actor="tests")


def bank(world, order, state):
    reference = payments.statement(order.id).reference
    ledger.dispute(reference, order.total, DisputeState(state))
    payments.report("sandbox", reference)
    world.run()


def test_a_return_refunds_restocks_and_tells_the_buyer(world, dispatched, mailoutbox):
    order = dispatched({"A": 3})
    mailoutbox.clear()
    made = make_return(order, restock={"A": 1}, damaged={"A": 1})
    world.run()

    assert [line for line in world.timeline(made) if line.endswith("do done")] == [
        "accept do done",
        "record_debt do done",
        "restock do done",
        "settle_points do done",
        "credit_note do done",
        "await_refund do done",
    ]
    assert (world.fresh(made).status, world.fresh(order).refunded) == ("completed", 2000)
    assert (world.kept(order), world.stock("A")) == ((3000, 2000), (8, 0))
    assert sorted(mail.subject for mail in mailoutbox) == [
        f"Refund of $20.00 for order {order.number}",
        f"Your return from order {order.number} is accepted",
    ]
    assert world.findings() == []


def test_its_event_is_about_the_order_and_moves_nothing_a_second_time(world, dispatched):
    order = dispatched({"A": 3})
    made = make_return(order, restock={"A": 1})
    world.advance(60)

    event = OutboxEvent.objects.get(type="order.returned")
    assert (event.order_id, event.data["return_id"]) == (order.id, str(made.id))
    assert (event.data["amount"], event.data["restock"]) == ("10.00", {"A": 1})
    assert (world.kept(order)[1], world.stock("A")) == (1000, (8, 0))


def test_returning_everything_settles_the_points(world, dispatched):
    order = dispatched({"B": 1}, points=2000)
    assert balance() == 80
    make_return(order, restock={"B": 1})
    world.run()

    assert (world.kept(order), balance()) == ((8000, 8000), 2000)


def test_a_balance_never_goes_below_zero(world, dispatched):
    order = dispatched({"B": 1})
    points.adjust("C001", -2070, **SIGNED)
    made = make_return(order, restock={"B": 1})
    world.run()

    assert (world.fresh(made).status, balance(), world.findings()) == ("completed", 0, [])


@pytest.mark.parametrize("return_first", [True, False])
def test_points_are_earned_on_the_total_less_returns_whichever_comes_first(world, return_first):
    order = world.buy({"B": 1, "A": 1})
    acts = [lambda: make_return(order, 2450), lambda: dispatch(order)]
    for act in acts if return_first else reversed(acts):
        act()
        world.run()

    assert balance() == 2000 + 85


def test_a_new_rate_of_points_revokes_no_more_than_was_earned(world, dispatched, settings):
    order = dispatched({"B": 2})
    settings.SHOP_POINTS_PERCENT = Decimal(5)
    for left in (100, 0):
        make_return(order, restock={"B": 1})
        world.run()
        assert balance() == 2000 + left


def test_units_that_have_not_left_are_refunded_and_back_on_sale(world, dispatched):
    order = dispatched({"A": 2, "B": 1}, units={"A": 1})
    with pytest.raises(Conflict):
        cancelling.cancel(order, actor="buyer")
    make_return(order, unsent={"A": 1, "B": 1})
    world.run()

    assert (world.kept(order), shipment(order).status) == ((12_000, 11_000), "dispatched")
    assert (world.stock("A"), world.stock("B"), world.findings()) == ((9, 0), (10, 0), [])


def test_once_a_return_is_made_its_units_cannot_leave(world):
    order = world.buy({"A": 2, "B": 1})
    make_return(order, unsent={"B": 1})
    dispatch(order)

    assert shipment(order).sent == {"A": 2}


def test_units_that_leave_first_are_not_refunded_and_an_operator_hears(world, monkeypatch):
    order = world.buy({"A": 1})
    monkeypatch.setattr("orders.returns.making._withdraw_now", lambda each: None)  # it crashed
    made = make_return(order, unsent={"A": 1})
    dispatch(order)
    world.run()

    assert (world.fresh(made).status, world.kept(order)[1]) == ("rejected", 0)
    assert "nothing was refunded" in world.attention(made)
    assert make_return(order, restock={"A": 1}).amount == 1000


def test_untracked_goods_and_those_that_do_not_ship_are_refunded(world):
    Product.objects.filter(sku="A").update(ships=False)
    inventory.set_tracked({"A": False}, actor="tests")
    order = world.buy({"A": 2})
    with pytest.raises(Conflict, match="Only 0 of A can be returned as unsent"):
        make_return(order, unsent={"A": 1})
    make_return(order, restock={"A": 2})
    world.run()

    assert (world.kept(order), world.stock("A"), world.findings()) == ((2000, 2000), (10, 0), [])


def test_an_order_that_cost_nothing_gets_its_points_back(world, dispatched):
    made = make_return(dispatched({"A": 2}, points=2000), restock={"A": 1})
    world.run()

    assert (world.fresh(made).status, made.amount, balance()) == ("completed", 0, 1000)


def test_goodwill_for_the_whole_order_still_lets_it_ship(world):
    order = world.buy({"A": 1})
    make_return(order, 1000)
    world.advance(3600)

    assert (shipment(order).status, world.findings()) == ("ready", [])


@pytest.mark.parametrize("step", [step.name for step in STEPS[1:]])
def test_cancelling_waits_for_a_return_and_then_undoes_only_what_is_left(world, step):
    Coupon.objects.create(code="TEN", amount_off=1000)
    order = world.buy({"A": 2, "B": 1}, points=2000, coupon="TEN")
    made = make_return(order, unsent={"A": 1})
    held_back = world.run_until(step)
    cancelling.cancel(order, actor="buyer")
    world.run()
    assert shipment(order).status == "cancelled"
    assert world.fresh(order).called_off == (step == "await_refund")
    world.execute(held_back)
    world.advance(10)

    assert (world.fresh(order).status, world.fresh(made).status) == ("cancelled", "completed")
    assert (world.kept(order), balance()) == ((9000, 9000), 2000)
    assert (world.stock("A"), world.stock("B"), world.findings()) == ((10, 0), (10, 0), [])


def test_a_return_needs_a_confirmed_order_that_nobody_has_asked_to_cancel(world):
    paying, order = world.buy({"A": 1}, payment_method="pm_3ds"), world.buy({"A": 1})
    with pytest.raises(Conflict, match="not confirmed yet"):
        make_return(paying, 100)
    cancelling.cancel(order, actor="buyer")
    with pytest.raises(Conflict, match="is being cancelled"):
        make_return(order, 100)  # as it was read before that
    world.run()
    with pytest.raises(Conflict, match="is cancelled"):
        make_return(order, 100)
    assert not Return.objects.exists()


def test_a_refund_that_fails_calls_an_operator_and_never_turns_round(world, dispatched, settings):
    settings.SHOP_DEMO = True
    order = dispatched({"A": 1})
    switches.set_down("refunds", True)
    made = make_return(order, restock={"A": 1})
    world.advance(3 * 86_400)
    assert (world.fresh(made).status, world.stock("A")) == ("processing", (10, 0))
    assert "A refund of 10.00 USD failed" in world.attention(order)

    switches.set_down("refunds", False)
    assert recovery.retry_returns(Return.objects.all(), **SIGNED) == 1
    world.run()
    assert (world.fresh(made).status, world.kept(order)[1]) == ("completed", 1000)
    assert world.attention(order) == ""


def test_a_refund_by_hand_completes_it(world, dispatched):
    order = dispatched({"A": 1}, payment_method="pm_refund_fails")
    made = make_return(order, restock={"A": 1})
    world.run()
    recovery.record_refund(order, recovery.take_over_refund(order, amount=1000, **SIGNED), **SIGNED)
    world.run()

    assert (world.fresh(made).status, world.fresh(order).refunded) == ("completed", 1000)


def test_a_refund_at_the_gateway_that_pays_a_return_counts_once(world, dispatched, settings):
    settings.SHOP_DEMO = True
    order = dispatched({"A": 3})
    switches.set_down("refunds", True)
    first = make_return(order, restock={"A": 1})
    world.run()
    switches.set_down("refunds", False)
    refund_outside(world, order, 1000)
    assert world.fresh(first).status == "completed"

    make_return(order, restock={"A": 2})
    world.run()
    assert (world.kept(order), world.findings()) == ((3000, 3000), [])


def test_a_return_counts_against_what_is_left_before_payments_hears_of_it(world, dispatched):
    order = dispatched({"A": 3})
    refund_outside(world, order, 500)
    make_return(order, restock={"A": 1})
    assert refundable(order) == 1500
    world.run()
    assert refundable(order) == 1500


def test_a_dispute_calls_an_operator_and_its_money_is_not_refunded_again(world, dispatched):
    order = dispatched({"A": 2}, payment_method="pm_refund_fails")
    made = make_return(order, restock={"A": 1})
    world.run()
    bank(world, order, "open")
    assert "disputes 20.00 USD" in world.attention(order)
    assert (world.fresh(made).status, world.kept(order)[1]) == ("completed", 0)

    with pytest.raises(Conflict, match=r"bank has taken money back.*At most 0\.00 USD"):
        make_return(order, restock={"A": 1})
    make_return(order, 0, restock={"A": 1})
    world.run()
    assert world.stock("A") == (10, 0)


def test_an_outage_after_the_point_of_no_return_calls_an_operator(world, dispatched):
    made = make_return(dispatched({"A": 1}), restock={"A": 1})
    with databases_down("inventory"):
        world.advance(3600)
    assert world.fresh(made).status == "processing"
    assert "Cannot do restock" in world.attention(made)

    world.advance(600)
    assert (world.fresh(made).status, world.attention(made)) == ("completed", "")
    assert world.stock("A") == (10, 0)


def test_an_outage_before_it_puts_the_units_back_on_the_shipment(world):
    order = world.buy({"A": 1})
    made = make_return(order, unsent={"A": 1})
    with databases_down("shipping"):
        world.advance(3600)
    world.advance(600)

    assert (world.fresh(made).status, world.kept(order)[1]) == ("rejected", 0)
    assert (shipment(order).status, shipment(order).unsent) == ("ready", {"A": 1})
    assert "It could not be made" in world.attention(made)
