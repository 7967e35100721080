"""What a receiver gets, and what happens when it misbehaves."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from email.utils import format_datetime

import pytest
from django.db import connections
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from orders import recovery
from shipping import fulfilment
from shop.delivery import dead_letters, relay, worker
from shop.events.types import TYPES
from shop.models import Alert, Delivery, WebhookEndpoint
from shop.webhooks import endpoints, posting
from tests.support.live import ROOT
from tests.support.receivers import Receiver
from tests.support.returns import make_return
from tests.support.servers import eventually


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """However busy the machine is, a batch has time for all its events."""
    monkeypatch.setattr(posting, "STARTING_SECONDS", 60)


@pytest.fixture
def endpoint(world, receiver):
    return WebhookEndpoint.objects.create(url=receiver.url)


@pytest.fixture
def happen(publish):
    return lambda count=1: publish(*[{}] * count, type="payment.updated")


def rows(*fields):
    return sorted(Delivery.objects.filter(subscriber__startswith="webhook").values_list(*fields))


def test_the_standards_own_library_verifies_every_event_of_an_order(world, api, receiver):
    secret = api.post("/api/webhooks/", {"url": receiver.url}).data["secret"]
    order = world.buy(customer="Zoë")
    events = [Webhook(secret).verify(post.body, post.headers) for post in receiver.posts]

    assert sorted(event["type"] for event in events) == world.events(order)
    for event, post in zip(events, receiver.posts, strict=True):
        assert (event["specversion"], event["subject"]) == ("1.0", str(order.id))
        assert post.headers["webhook-id"] == event["id"]
        assert post.headers["Content-Type"] == "application/cloudevents+json"
    (confirmed,) = [event["data"] for event in events if event["type"] == "order.confirmed"]
    assert (confirmed["total"], confirmed["customer"]) == ("32000.00", "Zoë")
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(post.body + b" ", post.headers)


def test_an_endpoint_gets_only_the_types_that_it_asked_for(world, api, receiver):
    api.post("/api/webhooks/", {"url": receiver.url, "types": ["order.confirmed"]})
    world.buy()

    assert receiver.types == ["order.confirmed"]


def test_no_event_names_a_member_of_staff(world, receiver, endpoint):
    returned = world.buy()
    fulfilment.dispatch(returned.id, tracking_number="1Z", actor="staff:zelda")
    world.run()
    make_return(world.fresh(returned), 100, actor="staff:zelda")
    stuck = world.buy(payment_method="pm_refund_fails", address={"line1": "REFUSE"})
    recovery.take_over_refund(stuck, amount=stuck.total, actor="staff:zelda", reason=".")
    world.advance(5)

    assert {"order.returned", "order.needs_attention"} <= set(receiver.types)
    assert not any(b"zelda" in post.body for post in receiver.posts)


def test_retries_follow_the_standards_schedule_under_one_id(world, receiver, endpoint, happen):
    receiver.answer_with(500)
    (id,) = happen()
    world.run()
    for seconds in (5, 300, 1800, *(3600 * hours for hours in (2, 5, 10, 14, 20, 24))):
        wait = Delivery.objects.get(subscriber=endpoint.subscriber_name).due_at - timezone.now()
        assert 0.8 * seconds <= wait.total_seconds() <= seconds
        world.advance(seconds, tick=seconds)
        Webhook(endpoint.secret).verify(receiver.posts[-1].body, receiver.posts[-1].headers)

    assert [post.headers["webhook-id"] for post in receiver.posts] == [str(id)] * 10
    assert rows("status", "error") == [("dead", "The endpoint answered 500.")]
    receiver.answer_with(200)
    dead_letters.replay(Delivery.objects.all(), actor="staff:ann", reason="It is back.")
    world.advance(3)
    assert rows("status") == [("delivered",)]


@pytest.mark.parametrize(
    ("header", "least", "most"),
    [("120", 120, 120), ("date", 119, 120), ("soon", 5, 5), ("9" * 30, 86_400, 86_400)],
)
def test_retry_after_is_heeded(world, receiver, endpoint, happen, header, least, most):
    date = format_datetime(timezone.now() + timedelta(seconds=120), usegmt=True)
    receiver.answer_with(429, Retry_After=date if header == "date" else header)
    happen(30)
    world.run()

    assert len(receiver.posts) <= posting.CONCURRENCY
    assert sum(attempts for (attempts,) in rows("attempts")) == len(receiver.posts)
    waits = [(due_at - timezone.now()).total_seconds() for (due_at,) in rows("due_at")]
    assert least <= min(waits) <= max(waits) <= most


def test_410_disables_the_endpoint_with_one_alert(world, receiver, endpoint, happen):
    receiver.answer_with(410)
    happen(30)
    world.run()
    happen()
    world.advance(600, tick=60)

    assert not WebhookEndpoint.objects.get().enabled
    assert len(receiver.posts) <= posting.CONCURRENCY
    assert rows("status") == [("discarded",)] * 30
    assert Alert.objects.get().kind == "webhook_disabled"


def test_deleting_an_endpoint_drops_what_was_on_its_way(world, api, receiver, endpoint, happen):
    receiver.answer_with(500)
    dead, _ = happen(2)
    world.run()
    Delivery.objects.filter(event_id=dead, attempts=1).exclude(error="").update(status="dead")
    assert api.delete(f"/api/webhooks/{endpoint.id}/").status_code == 204
    happen()
    world.advance(600, tick=60)

    assert (rows("status"), len(receiver.posts)) == ([("discarded",)] * 2, 2)


def test_a_delivery_relayed_just_as_its_endpoint_went_is_dropped(world, receiver, endpoint, happen):
    happen()
    relay.relay("orders")
    endpoints.delete(endpoint, actor="tests")
    Delivery.objects.update(status="pending")
    world.advance(600, tick=60)

    assert (rows("status"), Alert.objects.count(), receiver.types) == ([("discarded",)], 0, [])


def test_a_redirect_is_a_failure_and_is_not_followed(world, receiver, endpoint, happen):
    with Receiver() as elsewhere:
        receiver.answer_with(307, Location=elsewhere.url)
        happen()
        world.run()

    assert elsewhere.connections == 0
    assert rows("error") == [("The endpoint answered 307. Redirects are not followed.",)]


@pytest.mark.embedded
@pytest.mark.parametrize(("status", "ends"), [(200, "delivered"), (302, "pending")])
def test_a_huge_reply_is_not_read(world, receiver, endpoint, happen, status, ends):
    megabytes = []

    def flood(handler):
        handler.reply(status, Content_Length=200 << 20, Location=receiver.url)
        for _ in range(200):
            megabytes.append(handler.wfile.write(bytes(1 << 20)))

    receiver.answer = flood
    happen()
    world.run()

    assert rows("status") == [(ends,)]
    assert len(megabytes) < 50  # what the two sockets' buffers may hold


@pytest.mark.embedded
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_private_address_is_never_connected_to(world, settings, receiver, happen, scheme, host):
    """Stored directly, as if its name had pointed somewhere public when it was checked."""
    settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = False
    WebhookEndpoint.objects.create(url=f"{scheme}://{host}:{receiver.server_port}/")
    happen()
    world.run()

    ((status, error),) = rows("status", "error")
    assert (receiver.connections, status) == (0, "dead")
    assert "SHOP_WEBHOOKS_ALLOW_PRIVATE" in error


def test_an_error_does_not_quote_the_urls_path(world, receiver, happen):
    WebhookEndpoint.objects.create(url=f"{receiver.url}/credential".replace("http", "https"))
    happen()
    world.run()

    ((error,),) = rows("error")
    assert "SSL" in error
    assert "credential" not in error


def test_an_endpoint_that_hangs_delays_no_other_subscriber(world, receiver, endpoint, monkeypatch):
    monkeypatch.setattr(posting, "TIMEOUT_SECONDS", 120)
    monkeypatch.setattr(posting, "LONGEST_BATCH_SECONDS", 120)
    with ThreadPoolExecutor(1) as thread, Receiver() as hanging:
        hanging.hang()
        name = WebhookEndpoint.objects.create(url=hanging.url).subscriber_name
        # Its delivery worker gets a thread, as every delivery worker does outside these tests.
        stuck = worker.trigger(name)
        work = stuck.action
        monkeypatch.setattr(
            stuck, "action", lambda notifications: thread.submit(work, notifications)
        )
        world.buy({"CABLE": 1})
        eventually(lambda: hanging.posts)
        order = world.buy({"CABLE": 1})

        assert receiver.types == sorted(2 * world.events(order))
        assert set(Delivery.objects.filter(status="pending").values_list("subscriber")) == {(name,)}
        hanging.released.set()
        thread.submit(connections.close_all).result()


def test_a_batch_ends_in_time_though_no_reply_does(world, receiver, endpoint, happen, monkeypatch):
    monkeypatch.setattr(posting, "LONGEST_BATCH_SECONDS", 0.2)
    receiver.hang()
    happen(20)
    world.run()

    assert len(receiver.posts) <= posting.CONCURRENCY
    assert rows("attempts", "error") == [(1, posting.TIMED_OUT.error)] * 20


def test_a_batch_is_posted_side_by_side_over_kept_connections(world, receiver, endpoint, happen):
    together = threading.Barrier(posting.CONCURRENCY)
    receiver.answer = lambda handler: (together.wait(60), handler.reply(204))
    happen(5 * posting.CONCURRENCY)
    world.run()

    assert set(rows("status")) == {("delivered",)}
    assert receiver.connections == posting.CONCURRENCY


@pytest.mark.embedded
def test_the_manual_lists_every_type(settings):
    table = (ROOT / "docs/events.md").read_text().splitlines()
    for name in TYPES:
        context, what = name.split(".")
        assert any(row.startswith(f"| `{context}.") and f".{what}`" in row for row in table), name
