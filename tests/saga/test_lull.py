"""A quiet shop's order skips the dispatcher, and is as safe as any other."""

import threading
from types import SimpleNamespace
from unittest import mock
from uuid import uuid4

import pytest
from kombu.exceptions import OperationalError

from orders.api.input import read_purchase
from orders.checkout import CHECKOUT, requests
from orders.models import Order
from orders.placing import place
from saga import claims
from saga.lull import Lull
from shop.background import hints, trigger
from shop.background.worker import stop_like_a_worker
from shop.celery import app
from tests.admin.staff import login
from tests.support.servers import Redis, eventually
from tests.support.world import body


@pytest.fixture
def quiet(world):
    world.lull = True
    return world


def test_it_is_stored_claimed_and_confirmed_without_a_dispatcher(quiet):
    order = quiet.place()
    assert claims.claim(CHECKOUT) == []

    with mock.patch.object(claims, "claim", return_value=[]):
        quiet.run()

    assert quiet.timeline(order) == [f"{step} do done" for step in order.steps]


def test_if_its_process_dies_before_sending_the_chain_it_resumes_when_its_lease_ends(quiet):
    order = quiet.place()
    quiet.run_until("reserve_stock")
    quiet.advance(5)

    assert (quiet.fresh(order).status, quiet.findings()) == ("confirmed", [])


def test_with_the_broker_away_it_is_handed_back_at_once(quiet):
    order = quiet.place()
    sender = quiet.queue.popleft()
    with (
        mock.patch.object(app, "send_task", side_effect=OperationalError),
        pytest.raises(OperationalError),
    ):
        quiet.execute(sender)

    assert [cohort.size for cohort in claims.claim(CHECKOUT)] == [1]
    assert quiet.timeline(order) == []


def test_a_process_that_stops_before_sending_the_chain_hands_it_back(quiet, monkeypatch):
    monkeypatch.setattr(trigger, "stopping", threading.Event())
    quiet.place()

    stop_like_a_worker()

    assert [cohort.size for cohort in claims.claim(CHECKOUT)] == [1]


def test_it_can_be_cancelled_before_its_first_step(quiet):
    order = quiet.place()
    requests.cancel([order.id], actor="tests")
    quiet.run()

    assert (quiet.fresh(order).status, quiet.kept(order)) == ("cancelled", (0, 0))


def test_however_many_processes_are_in_a_lull_what_is_due_is_claimed(quiet, settings):
    quiet.lull = False
    waiting = quiet.place()
    quiet.lull = True
    for _process in range(settings.SHOP_CHAINS_IN_FLIGHT):
        quiet.place()

    assert [each.id for cohort in claims.claim(CHECKOUT) for each in cohort.members] == [waiting.id]


def test_the_console_does_not_say_that_a_worker_has_it_before_one_does(quiet):
    page = login(superuser=True).get(f"/admin/orders/order/{quiet.place().pk}/", follow=True).text

    assert "Waiting for a worker" in page
    assert "A worker has it" not in page
    assert "<em>Running</em>" not in page


def test_a_repeat_sends_no_chain(quiet):
    place(read_purchase(body()), caller="tests", key="k")
    quiet.run()
    place(read_purchase(body()), caller="tests", key="k")

    assert (list(quiet.queue), Order.objects.count()) == ([], 1)


def test_a_lull_needs_a_pause_and_the_last_such_chain_to_have_ended(monkeypatch, settings):
    clock, lull, first = SimpleNamespace(monotonic=lambda: 0), Lull(), uuid4()
    monkeypatch.setattr("saga.lull.time", clock)

    def ask(at, id=None):
        clock.monotonic = lambda: at
        return lull.use(id or uuid4())

    assert [ask(0, first), ask(1)] == [True, False]
    hints.give([first])
    assert [ask(1.01), ask(1.5), ask(2)] == [False, True, False]
    assert ask(2 + settings.SHOP_LEASE_SECONDS)  # the hint may have been lost


def test_whoever_waits_for_an_order_hears_when_it_leaves_its_cohort(world):
    order, other = world.place(), uuid4()
    heard, unheard = hints.listen(order.id), hints.listen(other)
    last = world.run_until("create_shipment")
    assert not heard.is_set()
    world.execute(last)

    assert (heard.is_set(), unheard.is_set()) == (True, False)


@pytest.mark.services
def test_a_hint_travels_through_redis(settings, monkeypatch):
    with Redis() as redis:
        settings.SHOP_REDIS_URL = redis.url
        monkeypatch.setattr(hints, "_redis", lambda: hints.Redis.from_url(redis.url))
        heard = hints.listen("order")

        assert eventually(lambda: hints.give(["another", "order"]) or heard.is_set())


@pytest.mark.services
def test_listening_does_not_hold_up_a_process_that_is_stopping(settings, monkeypatch):
    with Redis() as redis:
        settings.SHOP_REDIS_URL = redis.url
        monkeypatch.setattr(hints, "_redis", lambda: hints.Redis.from_url(redis.url))
        monkeypatch.setattr(hints, "stopping", stopping := threading.Event())
        listener = threading.Thread(target=hints._subscribe, args=[1], daemon=True)
        listener.start()
        eventually(lambda: hints._redis().pubsub_numsub(hints.CHANNEL)[0][1])
        stopping.set()
        listener.join(trigger.IDLE_SECONDS / 3)

        assert not listener.is_alive()
