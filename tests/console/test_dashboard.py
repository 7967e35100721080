"""The admin's home page."""

import socket
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from backoffice.console.chart import PERIODS, draw
from shop.background import heartbeat
from shop.models import Delivery
from tests.support.faults import databases_down, statements


def test_every_figure_is_the_length_of_the_list_that_it_links_to(world, staff):
    world.buy(payment_method="pm_declined")
    world.clock.shift(timedelta(days=2))
    world.buy(), world.buy({"DRIVE": 1})
    world.clock.shift(timedelta(hours=3))
    world.buy(), world.buy(payment_method="pm_declined")
    oldest = world.buy(payment_method="pm_3ds")
    world.place()
    viewer = staff("vi", "view_order")
    shown = viewer.get("/admin/").context["orders"].value
    figures = [*shown["unsettled"], *shown["settled"], *shown["reasons"]]
    bars = [bar for bar in shown["chart"].bars if any(bar.counts.values())]

    assert {figure.label: figure.count for figure in figures} == {
        **{"Pending": 1, "Reserved": 1, "Paid": 0, "Compensating": 0},
        **{"Confirmed": 2, "Cancelled": 2, "Out of stock": 1, "Payment declined": 1},
    }
    assert [len(viewer.listed(each.url)) for each in figures] == [each.count for each in figures]
    assert [bar.counts for bar in bars] == [{"confirmed": 1, "cancelled": 1}] * 2
    assert len(viewer.listed(bars[0].url)) == 2
    assert shown["oldest"] == oldest
    month = viewer.get("/admin/", {"period": "month"}).context["orders"].value
    assert month["chart"].total("cancelled") == 3


def test_orders_that_need_attention_come_first(ann, stuck):
    page = ann.get("/admin/").text

    assert page.index("1 order needs attention") < page.index(str(stuck)) < page.index("Worker")


def test_it_shows_silent_workers_held_up_events_and_dead_letters(world, ann, monkeypatch):
    monkeypatch.setattr(heartbeat, "_written_at", {})
    world.buy()
    Delivery.objects.filter(pk=Delivery.objects.first().pk).update(status="dead")
    waiting = world.place()
    world.clock.shift(90)
    heartbeat.beat("beat")
    shown = ann.get("/admin/").context

    assert [each["alive"] for each in shown["heartbeats"]] == [False, True]
    assert (shown["outbox"]["seconds"], shown["outbox"]["late"]) == (90, True)
    assert shown["dead_letters"] == 1
    assert f">{waiting.number}</a>" in ann.get("/admin/outbox/").text


def test_it_says_when_work_is_not_taken_up_though_every_process_runs(world, ann):
    world.place()
    assert "is behind" not in ann.get("/admin/").text
    world.clock.shift(20)
    assert "The checkout flow is behind" in ann.get("/admin/").text
    world.run()
    assert "is behind" not in ann.get("/admin/").text


@pytest.mark.parametrize("alias", ["orders", "payments"])
def test_it_opens_while_a_database_is_down_and_names_it(ann, alias):
    with databases_down(alias):
        page, outbox = ann.get("/admin/").text, ann.get("/admin/outbox/").text

    assert f"The {alias} database cannot be reached." in page
    assert ("No order needs attention" in page) == (alias != "orders")
    assert outbox.count("cannot be reached") == 1


@pytest.mark.embedded
def test_it_opens_while_redis_is_down(ann, settings):
    backend = "django.core.cache.backends.redis.RedisCache"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        stopped = f"redis://127.0.0.1:{deaf.getsockname()[1]}/0"
        settings.CACHES = {"default": {"BACKEND": backend, "LOCATION": stopped}}

        assert ann.get("/admin/").text.count("or Redis is down") == 2


@pytest.mark.embedded
@pytest.mark.parametrize("zone", ["Europe/London", "Asia/Kolkata"])
@pytest.mark.parametrize("name", PERIODS)
def test_bars_rise_and_hold_the_present_when_the_clocks_go_back(zone, name):
    now = datetime(2026, 10, 25, 1, 31, tzinfo=UTC)
    with timezone.override(zone):
        edges = [edge.timestamp() for edge in PERIODS[name].edges(now)]

    assert edges[-2] <= now.timestamp() < edges[-1]
    assert all(earlier < later for earlier, later in pairwise(edges))


@pytest.mark.embedded
def test_it_says_when_alerts_reach_nobody(ann, staff):
    assert "Alerts reach nobody" in ann.get("/admin/").text
    staff("olga", "retry_order", email="olga@example.com")
    assert "Alerts reach nobody" not in ann.get("/admin/").text


def test_the_chart_takes_two_statements_however_many_bars_have_orders(world):
    for _ in range(3):
        world.buy(), world.buy(payment_method="pm_declined")
        world.clock.shift(timedelta(hours=1))
    day = PERIODS["day"]

    with statements() as seen:
        drawn = draw(day, day.edges(timezone.now()))

    assert len(seen) == 2
    assert [bar.counts for bar in drawn.bars[-5:]] == [
        {"confirmed": n, "cancelled": n} for n in (0, 1, 1, 1, 0)
    ]
