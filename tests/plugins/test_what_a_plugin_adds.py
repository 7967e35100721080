"""A plugin's steps, subscribers and carriers at work."""

import pytest
from django.core import mail

from shipping import carriers

pytestmark = pytest.mark.embedded

REFUSING = """
def screen(orders):
    return {{o.id: Refused({code!r}, "Score 97.") for o in orders}}

CHECKOUT_STEPS = [Step("screen", do=screen, command=lambda order: order, {place})]
"""


@pytest.mark.parametrize("place", ["before='reserve_stock'", "after='charge'"])
@pytest.mark.parametrize("code", ["fraud_suspected", "payment_declined"])
def test_a_refusals_detail_is_for_staff_and_never_for_buyers(
    start_with, world, api, client, code, place
):
    start_with(acme=REFUSING.format(code=code, place=place))
    order = world.buy()

    reason = api.get(f"/api/orders/{order.id}/").json()["reason"]
    assert (order.status, reason) == ("cancelled", {"code": code, "message": "Score 97."})
    assert (world.stock("LAPTOP"), len(set(world.kept(order)))) == ((10, 0), 1)
    assert mail.outbox
    for text in (client.get(order.page_url).text, *(letter.body for letter in mail.outbox)):
        assert "Score 97." not in text
    assert world.findings() == []


def test_a_plugin_words_its_own_reasons_for_buyers(start_with, world, client):
    refusing = REFUSING.format(code="odd", place="before='charge'")
    start_with(acme=refusing + "REASONS = {'odd': 'Please call us.'}")
    order = world.buy()

    assert "Please call us." in client.get(order.page_url).text
    assert "Please call us." in mail.outbox[0].body


def test_a_subscriber_hears_its_types(start_with, world):
    (acme,) = start_with(
        acme="heard = []\n"
        "SUBSCRIBERS = [Subscriber(name='email', types={'order.confirmed'}, handle=heard.extend)]"
    )
    order = world.buy()

    assert [(event.type, event.order_id) for event in acme.heard] == [("order.confirmed", order.id)]
    assert len(mail.outbox) == 1, "its name takes no other subscriber's place"


def test_a_carrier_is_chosen_by_name(start_with, world, settings, request):
    request.addfinalizer(carriers.named.cache_clear)
    settings.SHOP_CARRIER = "acme"
    start_with(
        acme="class Bikes:\n    def objection(self, address): return 'Too far.'\n"
        "CARRIERS = {'acme': Bikes}"
    )

    assert world.buy().reason == "Too far."
