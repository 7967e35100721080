"""What happens at Stripe without our asking: its webhooks, and the list of events behind them."""

import json
from datetime import timedelta
from uuid import uuid4

import pytest

from orders import attention, recovery
from orders.cancelling import cancel
from orders.models import Attention
from payments import contract as payments
from payments import gateway_events
from payments.models import GatewayEvent
from payments.stripe.tasks import poll_events
from tests.gateways.support import GOOD, WEBHOOK, post_webhook, send_webhooks

LAPTOP = 3_200_000


@pytest.fixture(params=["webhooks", "polling", "both"])
def hear(request, world, double):
    """Let the events reach the shop, each more than once."""

    def hear():
        if request.param != "polling":
            send_webhooks(double, times=2)
        for _ in range(2):
            if request.param != "webhooks":
                poll_events()
            world.advance(5, tick=5)

    return hear


def pay_on_the_page(world, double):
    order = world.buy(payment_method="")
    double.account.pay(payments.statement(order.id).reference)
    return order


def intent(double, order):
    return double.charges(order.id)[0]["id"]


def test_a_webhook_confirms_the_order_without_waiting_for_a_poll(world, double):
    order = pay_on_the_page(world, double)
    send_webhooks(double, times=2)
    world.run()

    assert (world.fresh(order).status, double.kept(order.id)) == ("confirmed", (LAPTOP, 0))
    assert world.events(order).count("payment.updated") == len(double.account.all["event"])


def test_a_webhook_is_never_believed(world, double):
    order = world.buy(payment_method="")
    page = double.account.get(payments.statement(order.id).reference)
    paid = page | {"status": "complete", "payment_status": "paid"}
    event = {"id": "evt_1", "type": "checkout.session.completed", "data": {"object": paid}}
    body = json.dumps(event).encode()

    assert post_webhook(body, double.sign(body)).status_code == 204
    world.run()
    assert (world.fresh(order).status, double.count("read")) == ("reserved", 1)


def test_a_webhook_needs_a_fresh_signature_of_its_own_body(world, double):
    pay_on_the_page(world, double)
    body, good = double.webhooks()[0]
    bad = [None, "nonsense", "t=1,v1=é", double.sign(b"{}"), double.sign(body, age_seconds=301)]

    assert [post_webhook(body, signature).status_code for signature in bad] == [400] * len(bad)
    assert not GatewayEvent.objects.exists()
    assert post_webhook(body, good).status_code == 204


def test_a_signed_body_that_is_no_event_is_refused(double):
    thin = b'{"object": "v2.core.event"}'
    for body in (b"", b"\xff", b"[]", b"{}", thin, b'{"type": "refund.failed", "data": 1}'):
        assert post_webhook(body, double.sign(body)).status_code == 400


def test_there_is_no_endpoint_without_a_signing_secret(double, settings, client):
    assert client.get(WEBHOOK).status_code == 405
    settings.SHOP_STRIPE_WEBHOOK_SECRET = double.webhook_secret = ""

    assert post_webhook(b"{}", double.sign(b"{}")).status_code == 404


def test_a_refund_that_fails_weeks_later_goes_to_an_operator(world, double, hear):
    order = world.buy(payment_method=GOOD)
    cancel(order, actor="tests")
    world.run()
    hear()
    assert not world.fresh(order).needs_attention

    world.clock.shift(timedelta(weeks=3))
    double.account.end_refund(double.account.all["refund"][0]["id"], "failed")
    hear()
    assert "the buyer is still owed it" in world.attention(order)
    assert world.events(order).count("payment.refund_failed") == 1

    recovery.retry([order.id], actor="tests", reason="The buyer's card works again.")
    world.run()
    assert (world.fresh(order).needs_attention, double.kept(order.id)) == (False, (LAPTOP, LAPTOP))


def test_a_dashboard_refund_is_recorded_and_shown(world, double, hear):
    order = pay_on_the_page(world, double)
    world.advance(30, tick=30)
    double.account.create_refund({"payment_intent": intent(double, order), "amount": 1000})
    hear()

    assert world.attention(order) == "10.00 USD was refunded at the gateway, not by this shop."
    assert [(r.kind, r.amount) for r in payments.statement(order.id).refunds] == [("outside", 1000)]
    assert world.findings() == []


def test_a_dashboard_refund_is_shown_while_it_is_pending(world, double):
    order = world.buy(payment_method=GOOD)
    double.account.refunds_start_as = "pending"
    double.account.create_refund({"payment_intent": intent(double, order)})
    send_webhooks(double)
    world.advance(5)

    assert "not by this shop" in world.attention(order)
    assert world.findings() == []


def test_a_dispute_is_shown_once(world, double, hear):
    order = world.buy(payment_method=GOOD)
    dispute = double.account.dispute(intent(double, order))
    hear()
    message = world.attention(order)
    assert "disputes 32000.00 USD. Its reason: product not received." in message
    assert dispute["id"] in message

    attention.dismiss(order, [Attention.objects.get().cause], actor="tests", reason="Answered.")
    GatewayEvent.objects.update(read_at=order.created_at)
    hear()
    assert not world.fresh(order).needs_attention


def test_an_event_about_a_charge_that_we_have_yet_to_hear_of_is_kept(world, double):
    order = pay_on_the_page(world, double)
    double.account.create_refund({"payment_intent": intent(double, order)})
    poll_events()
    gateway_events.read_due()
    assert payments.statement(order.id).refunds == ()

    world.advance(50, tick=5)
    assert payments.statement(order.id).balance.refunded == LAPTOP
    assert world.fresh(order).needs_attention


def test_an_event_outlasts_an_outage(world, double):
    order = world.buy(payment_method=GOOD)
    double.account.dispute(intent(double, order))
    world.clock.shift(3600)
    double.weather = lambda request: "drop"
    poll_events()
    double.weather = lambda request: None if request.name == "list_event" else "drop"
    poll_events()
    world.advance(60, tick=20)
    assert not world.fresh(order).needs_attention

    double.weather = lambda request: None
    world.advance(60, tick=20)
    assert world.fresh(order).needs_attention


def test_another_shops_event_is_read_once_and_ignored(world, double):
    labels = {"shop_id": str(uuid4()), "order_id": str(uuid4())}
    params = {"amount": 900, "currency": "usd", "payment_method": GOOD, "confirm": "true"}
    theirs = double.account.create_intent(params | {"metadata": labels})
    double.account.create_refund({"payment_intent": theirs["id"]})
    send_webhooks(double)
    world.advance(60, tick=20)

    assert [request.name for request in double.requests] == ["read"]


def test_a_quiet_shop_polls_with_one_request_and_forgets_old_events(world, double):
    order = world.buy(payment_method=GOOD)
    double.account.dispute(intent(double, order))
    for _ in range(2):
        poll_events()
        world.advance(
            gateway_events.KEPT_FOR.total_seconds(), tick=gateway_events.KEPT_FOR.total_seconds()
        )
    poll_events()
    gateway_events.prune()
    double.requests.clear()
    poll_events()
    world.advance(10, tick=5)

    assert [request.name for request in double.requests] == ["list_event"]
    assert not GatewayEvent.objects.exists()
