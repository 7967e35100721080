"""When Stripe is down, busy or refuses our key: few requests, no declines, and no lost orders."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from orders.models import JournalEntry, Order
from payments.stripe.client import FAILURES_TO_OPEN
from saga import calls
from saga.outcomes import Done, Straggler, Waiting
from shop.models import Alert
from tests.gateways.support import CHALLENGED, DECLINED, GOOD, post_webhook


def place(world, count):
    for _ in range(count):
        world.place({"CABLE": 1}, payment_method=GOOD)
    world.run()


def statuses():
    return set(Order.objects.values_list("status", flat=True))


def stripe_alerts():
    return list(Alert.objects.filter(kind="stripe").values_list("message", flat=True))


@pytest.mark.parametrize("fault", ["drop", "500"])
def test_an_outage_is_only_probed_and_orders_resume_by_themselves(world, double, fault):
    double.weather = lambda request: fault
    place(world, 30)
    assert len(double.requests) == FAILURES_TO_OPEN

    world.advance(40, tick=4)
    assert len(double.requests) <= FAILURES_TO_OPEN + 10

    double.weather = lambda request: None
    world.advance(15, tick=5)
    assert statuses() == {"confirmed"}
    assert stripe_alerts() == []


def test_a_429_stops_every_call_for_as_long_as_it_asks(world, double):
    double.plan("create_intent", "429")
    place(world, 5)
    world.advance(1)
    assert len(double.requests) == 1

    world.advance(6)
    assert statuses() == {"confirmed"}


def test_a_locked_object_holds_up_nobody_else(world, double):
    double.plan("confirm", "locked")
    place(world, 3)

    assert Order.objects.filter(status="confirmed").count() == 2


def test_a_bad_key_is_one_alert_and_no_decline(world, double):
    double.api.key = "rolled"
    place(world, 5)
    world.advance(60, tick=15)
    assert statuses() == {"reserved"}
    assert [m.split(".")[0] for m in stripe_alerts()] == [
        "Stripe does not accept SHOP_STRIPE_SECRET_KEY"
    ]

    double.api.key = double.key
    world.advance(15, tick=15)
    assert statuses() == {"confirmed"}


@pytest.mark.parametrize(
    ("refused", "fault", "hint"),
    [
        ("create_intent", "403", "lacks a permission"),
        ("create_intent", "400", "cannot make charges"),
        ("confirm", "400", "cannot make charges"),
    ],
)
def test_a_fault_in_the_set_up_is_never_blamed_on_the_buyer(world, double, refused, fault, hint):
    double.weather = lambda request: fault if request.name == refused else None
    order = world.buy(payment_method=GOOD)
    world.advance(300, tick=100)

    assert world.fresh(order).reason_code == "service_unavailable"
    assert [hint in message for message in stripe_alerts()] == [True]


def test_no_secret_reaches_logs_the_journal_alerts_or_replies(world, double, caplog):
    caplog.set_level(logging.DEBUG)
    for method in (GOOD, DECLINED, CHALLENGED):
        world.buy(payment_method=method)
    double.api.key = "rolled"  # the double then quotes the whole key back
    world.buy(payment_method=GOOD)
    refusal = post_webhook(b"{}", "t=1,v1=0,secret=whsec_***").content.decode()

    journal = JournalEntry.objects.values_list("detail", flat=True)
    written = " ".join([caplog.text, refusal, *journal, *stripe_alerts()])
    assert "SHOP_STRIPE_SECRET_KEY" in written
    for secret in (double.key, double.webhook_secret, "_secret_"):
        assert secret not in written


@pytest.mark.embedded
def test_calls_past_the_bound_queue_without_a_thread_and_the_queue_has_an_end(monkeypatch):
    answer, started = threading.Event(), []
    asked = {uuid4(): lambda: started.append(1) or answer.wait(60) for _ in range(10)}
    places = threading.Semaphore(6)
    monkeypatch.setattr(calls, "_places", lambda provider: places)
    monkeypatch.setattr(calls, "release_connections", lambda: None)
    with ThreadPoolExecutor(2) as threads:
        monkeypatch.setattr(calls, "threads", lambda provider: threads)
        answers = calls.exchange(asked, lambda replies: dict.fromkeys(replies, Done()))
        at_once = len(started)
        answer.set()

    assert at_once <= 2
    assert [type(each) for each in answers.values()] == [Straggler] * 6 + [Waiting] * 4
    assert len(started) == 6
