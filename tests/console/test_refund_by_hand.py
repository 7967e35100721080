"""A refund by hand never pays the buyer twice, and is never forgotten."""

import pytest

from orders import recovery
from orders.models import JournalEntry
from payments import bookkeeping
from payments import contract as payments
from payments.gateway import GatewayError
from payments.models import Refund
from payments.sandbox.models import SandboxRefund
from shop import switches
from shop.errors import Conflict
from tests.support.faults import Killed, databases_down, die
from tests.support.returns import make_return


@pytest.fixture
def refused(world, demo):
    """A refund that has failed once, at a gateway that would now pay it."""
    switches.set_down("refunds", True)
    order = world.buy({"MOUSE": 1}, address={"line1": "REFUSE"})
    switches.set_down("refunds", False)
    return order


@pytest.fixture
def bounced(world):
    """A cancelled order whose refund the bank sent back afterwards."""
    order = world.buy({"MOUSE": 1}, address={"line1": "REFUSE"})
    SandboxRefund.objects.update(state="failed")
    with bookkeeping.opened([order.id]) as (book,):
        book.advance(book.refunds[0], Refund.Status.FAILED, "The account is closed.")
    world.run()
    assert (world.fresh(order).status, world.fresh(order).needs_attention) == ("cancelled", True)
    return order


def test_take_over_then_record_settles_the_order(world, ann, stuck):
    assert ann.buttons(stuck) == ["Retry now", "Take over refund"]
    ann.do("take_over", stuck, "The card is closed.")
    assert ann.buttons(stuck) == ["Record refund", "Hand refund back"]
    ann.do("record", stuck, "Transfer 42")
    world.run()

    order = world.fresh(stuck)
    assert (order.status, order.needs_attention, ann.buttons(order)) == ("cancelled", False, [])
    assert payments.statement(order.id).status == "refunded"
    assert list(order.timeline.filter(actor="staff:ann").values_list("action", "detail")) == [
        ("take_over", "650.00 USD. The card is closed."),
        ("record_refund", "650.00 USD. Transfer 42"),
    ]
    assert world.findings() == []


def test_the_gateway_is_not_asked_again_until_the_refund_is_handed_back(world, ann, refused):
    ann.do("take_over", refused)
    ann.do("retry", refused)
    world.advance(900, tick=300)
    assert (world.kept(refused), world.fresh(refused).needs_attention) == ((65000, 0), True)

    ann.do("hand_back", refused, unpaid="on")
    world.run()
    assert (world.kept(refused), world.fresh(refused).status) == ((65000, 65000), "cancelled")


def test_take_over_is_refused_when_a_refund_was_paid_but_its_reply_lost(world, gateway, ann):
    def lose_reply():
        raise GatewayError("No reply.")

    gateway.after["refund"] = lose_reply
    order = world.buy({"MOUSE": 1}, address={"line1": "REFUSE"})

    assert "No refund is owed" in ann.do("take_over", order).text
    assert world.kept(order) == (65000, 65000)


def test_take_over_is_refused_while_the_gateway_cannot_be_read(gateway, ann, stuck):
    gateway.down = True

    assert "The gateway cannot show" in ann.do("take_over", stuck).text
    assert payments.statement(stuck.id).taken_over is None


def test_take_over_is_refused_if_a_worker_starts_a_refund_meanwhile(world, gateway, ann, refused):
    def worker_pays_and_dies():
        gateway.after["refund"] = die
        with pytest.raises(Killed):
            payments.refund([refused.id])

    gateway.after["refunds"] = worker_pays_and_dies

    assert "pending or unresolved" in ann.do("take_over", refused).text


def test_only_one_operator_takes_over_and_it_is_recorded_once(ann, staff, stuck):
    bob = staff("bob", "view_order", "settle_order")

    assert "No refund of this order is taken over." in ann.do("record", stuck).text
    ann.do("take_over", stuck)
    assert "staff:ann has already taken this refund over." in bob.do("take_over", stuck).text
    assert [ann.do("record", stuck).status_code for _ in range(2)] == [302, 200]
    assert ann.do("hand_back", stuck).status_code == 200
    assert payments.statement(stuck.id).balance.refunded == 65000
    assert JournalEntry.objects.filter(actor="staff:ann").count() == 2


def test_nothing_is_journalled_as_paid_while_payments_is_down(world, ann, stuck):
    ann.do("take_over", stuck)
    with databases_down("payments"):
        assert ann.do("record", stuck).status_code == 503

    assert not JournalEntry.objects.filter(action="record_refund").exists()


def test_a_refund_that_the_bank_sent_back_can_be_retried_but_not_dismissed(world, ann, bounced):
    assert "still owed a refund" in ann.do("dismiss", bounced).text
    assert world.fresh(bounced).needs_attention
    ann.do("retry", bounced)
    world.run()

    assert (world.kept(bounced), world.fresh(bounced).needs_attention) == ((65000, 65000), False)
    assert world.findings() == []


def test_a_refund_that_the_bank_sent_back_can_be_paid_by_hand(world, ann, bounced):
    ann.do("take_over", bounced)
    ann.do("record", bounced)
    world.run()

    assert (world.kept(bounced), world.fresh(bounced).needs_attention) == ((65000, 0), False)
    assert world.findings() == []


def test_a_refund_that_failed_while_pending_waits_for_an_operators_retry(world, ann, refused):
    world.clock.shift(0.1)
    with bookkeeping.opened([refused.id]) as (book,):
        book.advance(book.add(65000, status="pending"), Refund.Status.FAILED, "Sent back.")
    world.advance(900, tick=300)
    assert (world.kept(refused), world.fresh(refused).needs_attention) == ((65000, 0), True)

    ann.do("retry", refused)
    world.run()
    assert (world.kept(refused), world.fresh(refused).status) == ((65000, 65000), "cancelled")


def fail_a_return(world, order, amount):
    make_return(order, amount)
    world.advance(10, tick=5)


def test_a_return_that_is_taken_over_stays_flagged_until_it_is_recorded(world, ann, dispatched):
    order = dispatched(payment_method="pm_refund_fails")
    fail_a_return(world, order, 1000)
    ann.do("take_over", order)
    ann.do("retry", order)
    world.advance(10, tick=5)
    assert world.fresh(order).needs_attention

    ann.do("record", order)
    assert not world.fresh(order).needs_attention
    assert world.findings() == []


def test_recording_one_refund_does_not_hide_another_that_failed(world, ann, dispatched):
    order = dispatched(payment_method="pm_refund_fails")
    fail_a_return(world, order, 1000)
    ann.do("take_over", order)
    fail_a_return(world, order, 500)
    ann.do("record", order)

    assert world.fresh(order).needs_attention
    assert "The buyer is owed $5.00." in ann.page(order).text


def test_a_retry_that_loses_a_race_with_a_take_over_keeps_the_flag(world, dispatched, monkeypatch):
    order, retry_refunds = dispatched(payment_method="pm_refund_fails"), payments.retry_refunds
    fail_a_return(world, order, 1000)

    def too_late(ids, actor):
        payments.take_over(order.id, amount=1000, actor="bob", reason="Mine.")
        return retry_refunds(ids, actor=actor)

    monkeypatch.setattr(payments, "retry_refunds", too_late)
    recovery.retry([order.id], actor="ann", reason="Again.")

    assert world.fresh(order).needs_attention


def test_a_stale_record_page_never_marks_another_refund_paid(world, ann, staff, dispatched):
    order = dispatched(payment_method="pm_refund_fails")
    bob = staff("bob", "view_order", "settle_order")
    fail_a_return(world, order, 10000)
    ann.do("take_over", order)
    form, first = ann.open("record", order), payments.statement(order.id).taken_over
    bob.do("record", order, "Transfer 1")
    fail_a_return(world, order, 40000)
    bob.do("take_over", order, "Mine.")

    assert "Nothing was done" in form().text
    with pytest.raises(Conflict, match=r"bob has already recorded this refund of 100\.00 USD"):
        recovery.record_refund(order, first.id, actor="ann", reason="Past the page's own check.")
    assert payments.statement(order.id).balance.owed == 40000
    assert [entry.detail for entry in order.timeline.filter(actor="staff:bob")] == [
        "100.00 USD. Transfer 1",
        "400.00 USD. Mine.",
    ]


def test_handing_back_names_who_took_it_over_and_asks_whether_it_is_unpaid(ann, staff, refused):
    ann.do("take_over", refused)
    reply = staff("bob", "view_order", "settle_order").do("hand_back", refused)

    assert "staff:ann took over a refund of $650.00." in reply.text
    assert "the buyer would be paid twice" in reply.text
    assert payments.statement(refused.id).taken_over


def test_a_payment_made_after_a_hand_back_is_recorded_as_overpaid(world, ann, staff, refused):
    ann.do("take_over", refused)
    form, mine = ann.open("record", refused), payments.statement(refused.id).taken_over
    staff("bob", "view_order", "settle_order").do("hand_back", refused, unpaid="on")
    world.run()
    assert "Handed back by staff:bob" in form("Transfer 42").text
    with pytest.raises(Conflict, match="Handed back by staff:bob"):
        recovery.record_refund(refused, mine.id, actor="ann", reason="Past the page's own check.")

    assert ann.buttons(refused) == ["Record refund"]
    ann.do("record", refused, "Transfer 42")
    world.run()
    assert world.attention(refused) == "The buyer has been overpaid by 650.00 USD."
    assert "<dt>Overpaid</dt>" in ann.page(refused).text
    assert (world.kept(refused), world.findings()) == ((65000, 65000), [])
