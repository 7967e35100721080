"""Asking for a return on the order's page, and following it there."""

from datetime import timedelta
from urllib.parse import urlsplit

import pytest

from catalog.models import ShippingMethod
from orders.models import Invoice, Return
from orders.returns import deciding
from shipping import contract as shipping
from storefront import outages
from tests.books.trading import add_seller
from tests.support.faults import databases_down
from tests.support.returns import make_return, terms

pytestmark = pytest.mark.usefixtures("goods")


def page(client, order):
    return client.get(urlsplit(order.page_url).path).text


def ask(client, order, key=0, **fields):
    url = f"{urlsplit(order.page_url).path}return/"
    return client.post(url, {"key": key, **fields}, follow=True)


def test_a_buyer_asks_and_follows_it_to_the_refund(world, client, dispatched, mailoutbox):
    order = dispatched({"A": 2, "B": 1})
    assert "Return items" in page(client, order)
    mailoutbox.clear()

    assert "we will refund $20.00" in ask(client, order, quantity_0=" 2 ", reason="Big").text
    world.advance(3 * 86_400)
    request = Return.objects.get()
    assert (request.status, request.awaiting, request.note) == ("requested", "staff", "Big")
    assert (world.kept(order)[1], request.needs_attention, world.findings()) == (0, False, [])
    assert "You have asked to return 2 x A." in mailoutbox[0].body

    deciding.approve(request, terms(restock={"A": 2}), actor="ann", reason="For staff only")
    assert "We are refunding $20.00" in page(client, order)
    world.run()
    assert "You have had $20.00 back" in page(client, order)
    assert "For staff" not in page(client, order) + "".join(mail.body for mail in mailoutbox)


def test_a_rejection_is_explained_and_they_may_ask_again(world, client, dispatched, mailoutbox):
    order = dispatched({"A": 1})
    ask(client, order, quantity_0=1)
    deciding.reject(Return.objects.get(), actor="ann", reason="It is 100% <worn>.")
    world.run()

    assert "It is 100% &lt;worn&gt;." in page(client, order)
    assert "It is 100% <worn>." in mailoutbox[-1].body
    assert world.attention(Return.objects.get()) == ""
    assert "Return requested" in ask(client, order, key=1, quantity_0=1).text


def test_they_are_told_where_to_send_the_goods(world, client, dispatched, mailoutbox):
    street = add_seller().address["line1"]
    reply = ask(client, dispatched({"A": 1}), quantity_0=1)
    world.run()

    assert street in reply.text.partition("Send them")[2].partition("</section>")[0]
    assert street in mailoutbox[-1].body


@pytest.mark.parametrize(("points", "refund", "notes"), [(1000, 500, 1), (0, 0, 0)])
def test_the_credit_note_follows_the_approval_and_not_the_estimate(
    world, client, dispatched, points, refund, notes
):
    add_seller()
    ShippingMethod.objects.create(code="post", name="Post", price=500, countries=["US"])
    ask(client, dispatched({"A": 1}, points=points), quantity_0=1)
    deciding.approve(Return.objects.get(), terms(refund, restock={"A": 1}), actor="ann")
    world.run()

    assert Invoice.objects.filter(kind="credit_note").count() == notes
    assert (Return.objects.get().status, world.findings()) == ("completed", [])


def test_one_page_makes_one_request(client, dispatched):
    order = dispatched({"A": 3})
    assert [ask(client, order, quantity_0=1).status_code for _ in range(2)] == [200, 200]
    from_another_tab = ask(client, order, quantity_0=2)

    assert "another request since you opened this page" in from_another_tab.text
    assert 'name="key" value="1"' in from_another_tab.text
    assert Return.objects.count() == 1


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "Choose at least one item."),
        ({"quantity_0": "0"}, "Choose at least one item."),
        ({"quantity_0": "3"}, "You can return at most 2."),
        ({"quantity_1": "1"}, "You can return at most 0."),
        ({"quantity_0": "-1"}, "greater than or equal to 0"),
        ({"quantity_0": "1", "reason": "x" * 501}, "at most 500 characters"),
    ],
)
def test_a_bad_request_says_why(client, dispatched, fields, words):
    reply = ask(client, dispatched({"A": 2, "B": 1}, units={"A": 2}), **fields)

    assert (reply.status_code, words in reply.text, Return.objects.count()) == (400, True, 0)


def test_the_period_counts_from_delivery_and_binds_only_buyers(world, client, dispatched, settings):
    settings.SHOP_RETURN_DAYS = 14
    order = dispatched({"A": 1})
    world.clock.shift(timedelta(days=5))
    shipping.deliver(order.id)
    world.clock.shift(timedelta(days=14))
    assert "Return items" in page(client, order)

    world.clock.shift(timedelta(days=1))
    assert "The time to ask for a return ended on" in page(client, order)
    assert "has passed" in ask(client, order, quantity_0=1).text
    assert make_return(order, restock={"A": 1}) == Return.objects.get()


def test_a_shop_can_take_no_requests(client, dispatched, settings):
    settings.SHOP_RETURN_DAYS = 0
    order = dispatched({"A": 1})

    assert "Return items" not in page(client, order)
    assert ask(client, order, quantity_0=1).status_code == 400


def test_nothing_can_be_asked_for_before_it_has_left(world, client):
    order = world.buy({"A": 1})

    assert "Return items" not in page(client, order)
    assert (ask(client, order, quantity_0=1).status_code, Return.objects.count()) == (400, 0)


def test_only_the_orders_link_can_ask(client, dispatched):
    order = dispatched({"A": 1})
    order.secret = "another"

    assert ask(client, order, quantity_0=1).status_code == 404


def test_the_page_promises_no_parcel_once_nothing_will_be_sent(world, client):
    order = world.buy({"A": 1})
    make_return(order, unsent={"A": 1})

    assert "No item of this order will be sent." in page(client, order)


def test_the_page_opens_while_shipping_is_down(client, dispatched):
    order = dispatched({"A": 1})
    try:
        with databases_down("shipping"):
            assert "Returns cannot be asked for just now." in page(client, order)
    finally:
        outages.breaker.cache_clear()
