"""A delivery that is backing off need not wait for its schedule."""

import pytest

from shop.delivery.dead_letters import UNANSWERED
from shop.models import Delivery, WebhookEndpoint
from tests.admin.staff import letters, send


@pytest.fixture
def endpoint(world, receiver):
    """Its one delivery will next be tried in hours."""
    endpoint = WebhookEndpoint.objects.create(url=receiver.url, types=["order.confirmed"])
    receiver.answer_with(500)
    world.buy()
    world.advance(3600, tick=300)
    receiver.answer_with(204)
    return endpoint


@pytest.mark.parametrize("page", ["delivery", "webhookendpoint"])
def test_retry_now_sends_it_at_once(world, ann, endpoint, page):
    delivery = Delivery.objects.get(subscriber=endpoint.subscriber_name)
    row = f"/admin/shop/{page}/{(delivery if page == 'delivery' else endpoint).pk}/change/"
    world.advance(5)
    assert world.fresh(delivery).status == "pending"

    send(ann, dict(ann.get(row).context["buttons"])["Retry now"], reason="It is mended.")
    world.advance(5)

    assert world.fresh(delivery).status == "delivered"
    assert "Retried by staff:ann: It is mended." in world.fresh(delivery).notes
    assert "Retry now" not in dict(ann.get(row).context["buttons"])


def test_an_attempt_under_way_keeps_its_lease(world, ann):
    (delivery,) = letters(1, status="pending")
    Delivery.objects.update(error=UNANSWERED)
    world.clock.shift(-5)
    reply = send(ann, f"/admin/shop/delivery/{delivery.pk}/do/retry/", reason="Now.")

    assert "Nothing here is waiting" in reply.text
    assert world.fresh(delivery).due_at == delivery.due_at


def test_the_feed_has_what_a_disabled_endpoint_missed(world, ann, api, receiver):
    endpoint = WebhookEndpoint.objects.create(url=receiver.url, enabled=False)
    order = world.buy()
    world.advance(60)
    events = api.get("/api/events/").json()["results"]

    assert not receiver.posts
    assert ("order.confirmed", str(order.id)) in [(e["type"], e["subject"]) for e in events]
    assert "/api/events/" in ann.get(f"/admin/shop/webhookendpoint/{endpoint.pk}/change/").text
