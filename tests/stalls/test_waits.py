"""A thread that waits holds no pooled connection: what it waits for may need that very one."""

from concurrent.futures import wait
from math import inf
from unittest import mock
from uuid import uuid4

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.db import connection

from catalog import fetching
from catalog.models import Image, Product
from orders.checkout import CHECKOUT
from saga.chains import engine_of
from shop import health
from shop.admin import receipts
from shop.background import hints
from shop.celery import app
from shop.db import clock
from shop.db.connections import held
from shop.mail import sending
from shop.models import Alert, Receipt

pytestmark = pytest.mark.services


@pytest.fixture
def holding(empty_databases, monkeypatch):
    """The aliases that the caller holds at each call of a function."""

    def holding(owner, name, function=None):
        seen, function = [], function or getattr(owner, name)

        def spy(*args, **kwargs):
            seen.append(sorted(each.alias for each in held()))
            return function(*args, **kwargs)

        monkeypatch.setattr(owner, name, spy)
        return seen

    return holding


def test_a_step_that_tells_redis(world, holding):
    seen = holding(hints, "give")
    world.buy()

    assert seen == [[]] * 3


def test_a_dispatcher_that_sends_a_chain(world, holding):
    world.place()
    with mock.patch.object(app, "send_task"):
        seen = holding(app, "send_task")
        world.execute(engine_of(CHECKOUT).dispatcher)

    assert seen == [[]]


def test_a_form_that_waits_its_turn(holding, monkeypatch):
    monkeypatch.setattr(receipts, "PATIENCE_SECONDS", receipts.POLL_SECONDS)
    monkeypatch.setattr(receipts, "time", mock.Mock())
    seen = holding(receipts.time, "sleep")
    first, second = (Receipt(key=uuid4(), subject="order") for _ in range(2))
    with receipts.turn(first), pytest.raises(receipts.Busy), receipts.turn(second):
        pass

    assert seen == [[]]


def test_a_page_that_waits_for_the_health_report(holding):
    seen = holding(health, "wait", wait)
    Alert.objects.count()
    health.report()

    assert seen == [[]]


def test_a_process_that_first_asks_the_time(holding):
    shops = clock.Clock("default")
    shops._read_at = inf  # another thread is reading it
    seen = holding(shops._tried, "wait", lambda: None)
    connection.ensure_connection()
    shops.now()

    assert seen == [[]]


def test_mail(holding):
    seen = holding(EmailBackend, "open")
    Alert.objects.count()
    sending.send({(id := uuid4()): sending.Mail(id, to="a@example.com", subject="", text="")})

    assert seen == [[]]


def test_an_images_download(world, holding, monkeypatch):
    world.add_product("A", price=100, stock=1)
    Image.objects.create(
        product=Product.objects.get(sku="A"),
        source_url="https://example.com/a.png",
        state=Image.State.WAITING,
    )
    monkeypatch.setattr(fetching, "_fetch", lambda claimed: "Not found.")
    seen = holding(fetching, "ThreadPoolExecutor")
    fetching.work()

    assert seen == [[]]
