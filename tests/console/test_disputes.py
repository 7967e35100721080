"""What operators and buyers see of a dispute, and what they are kept from doing."""

import pytest
from django.core import mail
from hypothesis import given, settings
from hypothesis import strategies as st

from orders.cancelling import cancel
from orders.models import Attention
from payments import contract as payments
from payments.contract import Balance, DisputeState
from payments.sandbox import ledger
from shop.errors import Conflict
from shop.models import Alert
from tests.support.returns import make_return, refundable


def bank(world, order, state, amount=None):
    reference = payments.statement(order.id).reference
    ledger.dispute(reference, amount or order.total, DisputeState(state))
    payments.report("sandbox", reference)
    world.run()


def take_back(world, order, amount):
    make_return(order, amount)
    world.run()


def kinds(world, order):
    return sorted(flag.cause.partition(":")[0] for flag in world.fresh(order).causes)


def test_a_chargeback_settles_a_cancellation_and_everyone_is_told_so(world, ann, api, client):
    order = world.buy({"MOUSE": 1}, payment_method="pm_chargeback")
    world.advance(5)
    shown = api.get(f"/api/payments/{order.id}/").json()
    assert (shown["status"], shown["charged_back"]) == ("charged_back", "650.00")
    assert "taken back 650.00 USD for good" in world.attention(order)

    ann.do("cancel", order)
    world.advance(5)
    order = world.fresh(order)
    assert (order.status, order.needs_attention, ann.buttons(order)) == ("cancelled", False, [])
    assert (world.kept(order), world.findings()) == ((65000, 0), [])
    assert "Still owed" not in ann.page(order).text
    (letter,) = (each.body for each in mail.outbox if "cancelled" in each.subject)
    for words in (client.get(order.page_url).text, letter):
        assert "Your bank has taken back $650.00" in words
        assert not any(claim in words for claim in ("have refunded", "are refunding", "owe you"))


def test_a_refund_that_was_taken_over_is_not_to_be_paid_once_it_is_disputed(world, ann, stuck):
    ann.do("take_over", stuck)
    bank(world, stuck, "open")
    assert "Do not pay" in ann.page(stuck).text

    ann.do("record", stuck, "It had been sent.")
    assert "overpaid by 650.00 USD" in world.attention(stuck)


def test_a_chargeback_alerts_whoever_was_about_to_pay_by_hand(world, ann, stuck):
    ann.do("take_over", stuck)
    bank(world, stuck, "lost")
    assert (world.fresh(stuck).status, kinds(world, stuck)) == ("cancelled", ["taken_over"])

    ann.do("hand_back", stuck, unpaid="on")
    world.run()
    assert (kinds(world, stuck), world.kept(stuck)) == ([], (65000, 0))


def test_a_take_over_is_refused_for_a_dispute_that_only_the_gateway_knows_of(ann, stuck):
    form = ann.open("take_over", stuck)
    ledger.dispute(payments.statement(stuck.id).reference, 5000, DisputeState.OPEN)

    assert "now owed 600.00 USD, not 650.00 USD" in form().text
    assert payments.statement(stuck.id).taken_over is None


def test_each_cause_alerts_and_ends_by_itself(world, ann, dispatched):
    order = dispatched(payment_method="pm_refund_fails")
    take_back(world, order, 1000)
    bank(world, order, "inquiry")
    assert (kinds(world, order), Alert.objects.count()) == (["dispute", "refund"], 2)

    ann.do("retry", order)
    assert kinds(world, order) == ["dispute"]
    world.run()
    assert kinds(world, order) == ["dispute", "refund"]

    bank(world, order, "closed")
    assert kinds(world, order) == ["refund"]


def test_a_dismissed_cause_stays_away_until_it_changes(world, ann, dispatched):
    order = dispatched(payment_method="pm_refund_fails")
    bank(world, order, "inquiry")
    ann.do("dismiss", order)
    take_back(world, order, 1000)
    assert kinds(world, order) == ["refund"]

    bank(world, order, "open", 100)
    assert kinds(world, order) == ["dispute", "refund"]
    ann.do("dismiss", order)
    assert kinds(world, order) == ["refund"]


def test_a_stale_page_dismisses_no_cause_that_it_did_not_show(world, ann, dispatched):
    order = dispatched()
    take_back(world, order, 1000)
    bank(world, order, "inquiry")
    form = ann.open("dismiss", order)
    bank(world, order, "lost")
    assert (form().status_code, kinds(world, order)) == (200, ["dispute", "overpaid"])

    ann.do("dismiss", order, causes=["overpaid:1000"])
    assert (kinds(world, order), world.findings()) == (["dispute"], [])


def test_the_audit_finds_an_excess_that_no_operator_was_shown(world, dispatched):
    order = dispatched()
    take_back(world, order, 1000)
    bank(world, order, "lost")
    Attention.objects.all().delete()

    assert ["10.00 USD more back" in finding for finding in world.findings()] == [True]


@pytest.mark.parametrize("outcome", ["won", "lost"])
def test_a_return_is_on_top_of_an_earlier_partial_dispute(world, dispatched, outcome):
    order = dispatched({"MOUSE": 1})
    bank(world, order, "open", 15000)
    with pytest.raises(Conflict, match=r"At most 500\.00 USD"):
        take_back(world, order, 50001)
    take_back(world, order, 20000)
    bank(world, order, outcome, 15000)

    assert world.kept(order) == (65000, 20000)
    assert refundable(order) == {"won": 45000, "lost": 30000}[outcome]


def test_the_return_form_shows_a_chargeback_and_is_stale_without_it(world, ann, dispatched):
    order = dispatched({"MOUSE": 1})
    form = ann.open("accept_return", order)
    bank(world, order, "open", 15000)

    assert "taken back $150.00 already" in form(amount="150").text
    assert not order.returns.exists()


def test_a_chargeback_pays_a_return_whose_refund_had_failed(world, dispatched):
    order = dispatched(payment_method="pm_refund_fails")
    take_back(world, order, 1000)
    bank(world, order, "open", 1000)
    assert kinds(world, order) == ["dispute"]

    bank(world, order, "won", 1000)
    assert kinds(world, order) == ["refund"]


def test_a_cancellation_refunds_what_a_partial_dispute_has_left(world):
    order = world.buy({"MOUSE": 1})
    bank(world, order, "lost", 15000)
    cancel(order, actor="tests")
    world.run()

    assert (world.fresh(order).status, world.kept(order)) == ("cancelled", (65000, 50000))


@settings(derandomize=True, database=None)
@given(st.builds(Balance, st.just(100), *[st.integers(0, 100)] * 5))
def test_nothing_more_may_be_paid_or_promised_than_the_charge_has_left(balance):
    gone = balance.refunded + balance.withdrawn + balance.under_way

    assert balance.payable + balance.refundable == max(balance.charged - gone, 0)
