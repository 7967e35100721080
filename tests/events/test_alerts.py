"""Operators hear at once, and an outage sends a digest and not a thousand mails."""

import pytest

from orders.models import Attention
from shop.mail import alerts, sending
from shop.models import Alert


@pytest.fixture
def ann(staff):
    return staff("ann", "retry_order")


def test_an_order_that_needs_attention_is_logged_and_mailed_once(world, smtp, ann, caplog):
    order = world.buy(payment_method="pm_refund_fails", address={"line1": "REFUSE"})
    world.advance(400)
    assert f"needs_attention: Order {order.number}: Cannot undo charge" in caplog.text
    Attention.objects.update(alerted=False)
    world.advance(400)

    assert smtp.envelopes.count(["ann@example.com"]) == 1
    assert f"Order {order.number}: Cannot undo charge" in smtp.body("1 alert: needs attention")


def test_the_first_alert_goes_at_once_and_a_flood_as_one_digest(world, smtp, ann):
    Alert.about("dead_letter", ["The first."])
    world.advance(4)
    assert "The first." in smtp.body("1 alert:")

    Alert.about("dead_letter", [f"Number {n}." for n in range(999)])
    Alert.about("needs_attention", ["The odd one."])
    world.advance(290, tick=29)
    assert len(smtp.messages) == 1
    world.advance(900, tick=30)

    assert len(smtp.messages) == 2
    for words in ("Dead letter (999)", "Number 19.", "and 979 more", "The odd one."):
        assert words in smtp.body("1000 alerts")


def test_a_second_beat_sends_nothing_and_an_alert_raised_meanwhile_waits(
    world, smtp, ann, monkeypatch
):
    send = sending.send

    def interrupted(mails):
        monkeypatch.setattr(sending, "send", send)
        Alert.about("test", ["Meanwhile."])
        alerts.mail_digest()
        return send(mails)

    monkeypatch.setattr(sending, "send", interrupted)
    Alert.about("test", ["First."])
    alerts.mail_digest()

    assert len(smtp.messages) == 1
    assert Alert.objects.get(mailed_at=None).message == "Meanwhile."


def test_alerts_go_to_active_staff_who_may_retry_orders(world, smtp, staff, ann):
    staff("root", is_superuser=True)
    staff("bounces", "retry_order")
    staff("packer", "view_order")
    staff("left", "retry_order", is_active=False)
    staff("outsider", "retry_order", is_staff=False)
    staff("silent", "retry_order", email="")
    smtp.refusals["bounces@example.com"] = "550 No such user"
    Alert.about("test", ["Look."])
    world.advance(700, tick=35)

    assert smtp.envelopes == [["ann@example.com"], ["root@example.com"]]


def test_a_mail_server_that_is_down_raises_no_alert_about_itself(world, smtp, ann):
    smtp.stop()
    Alert.about("test", ["Look."])
    world.advance(3600, tick=300)
    assert Alert.objects.count() == 1
    assert "ConnectionRefusedError" in alerts.server_problem()
    smtp.start()
    world.advance(34)

    assert (len(smtp.messages), alerts.server_problem()) == (1, "")


def test_alerts_wait_for_someone_to_send_them_to(world, smtp, staff):
    Alert.about("test", ["Look."])
    world.advance(4)
    assert not smtp.messages
    staff("ann", "retry_order")
    world.advance(34)

    assert (len(smtp.messages), alerts.server_problem()) == (1, "")


def test_buyers_mail_that_is_held_up_is_a_problem(world, smtp, ann):
    smtp.stop()
    world.buy()

    assert sending.SERVER_FAILED in alerts.server_problem()
