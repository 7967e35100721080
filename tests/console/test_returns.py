"""Refunding a dispatched order."""

from uuid import uuid4

import pytest

from orders.checkout import requests
from orders.models import Return
from payments import bookkeeping
from payments import contract as payments
from payments.sandbox.gateway import SandboxGateway
from shop import switches
from tests.admin.staff import send as confirm
from tests.support.returns import ask_to_return


def send(client, order, amount, **fields):
    return client.do("accept_return", order, amount=amount, **fields)


def test_a_return_counts_once_however_often_the_form_is_sent(world, ann, dispatched):
    order = dispatched()
    form = ann.open("accept_return", order)
    replies = [form(amount="1550", returned_0=2, restock_0=2).status_code for _ in range(3)]
    world.advance(10, tick=5)

    assert replies == [302] * 3
    assert world.kept(order) == (155_000, 155_000)
    assert (world.stock("MOUSE"), world.stock("CABLE")) == ((5, 0), (99, 0))
    assert world.findings() == []


def test_the_form_lists_earlier_returns_and_is_refused_if_one_is_new(world, ann, staff, dispatched):
    order = dispatched()
    form = ann.open("accept_return", order)
    send(staff("bob", "view_order", "return_order"), order, "650", returned_0=1, restock_0=1)

    page = form(amount="650", returned_0=1, restock_0=1)
    assert Return.objects.count() == 1
    assert "staff:bob: $650.00 for 1 MOUSE (restocked)" in page.text


def test_a_form_sent_again_with_another_amount_says_so(ann, dispatched):
    form = ann.open("accept_return", dispatched())
    form(amount="10")

    assert "already sent with other values" in form(amount="20").text
    assert [each.amount for each in Return.objects.all()] == [1000]


def test_parts_never_add_up_to_more_than_was_charged_or_shipped(world, ann, dispatched):
    order = dispatched()
    send(ann, order, "1000", returned_0=1)

    assert "At most 550.00 USD is left." in send(ann, order, "550.01").text
    assert "At most 1." in send(ann, order, "0", returned_0=2).text
    assert "more than are returned" in send(ann, order, "0", restock_0=1).text
    send(ann, order, "550")
    world.advance(10, tick=5)
    assert world.kept(order) == (155_000, 155_000)


def test_a_refund_made_at_the_gateway_counts_against_what_is_left(ann, dispatched):
    order, gateway = dispatched(), SandboxGateway()
    remote = gateway.refund(payments.statement(order.id).reference, key=uuid4(), amount=50_000)
    with bookkeeping.opened([order.id]) as (book,):
        book.absorb([remote])
    send(ann, order, "1000")

    assert "At most 50.00 USD is left." in send(ann, order, "500").text


@pytest.mark.embedded
def test_an_amount_that_will_not_do_is_refused(ann, dispatched):
    order = dispatched()
    for amount in ["", "0", "-1", "1.001", "NaN", "1e99", "ten", "1,500"]:
        assert list(send(ann, order, amount).context["form"].errors) == ["amount"], amount
    assert not Return.objects.exists()


def test_staff_refund_units_that_have_not_left(world, ann):
    order = world.buy({"MOUSE": 2, "CABLE": 1})
    ann.do("accept_return", order, unsent_0=1)
    ann.do("accept_return", order, unsent_1=1, write_off="on")
    world.run()

    assert world.kept(order) == (155_000, 90_000)
    assert (world.stock("MOUSE"), world.stock("CABLE")) == ((4, 1), (99, 0))
    assert world.findings() == []


def test_an_order_that_is_not_confirmed_offers_no_return(world, ann):
    order = world.buy(payment_method="pm_3ds")

    assert "Refund a return" not in ann.buttons(order)
    assert "is not confirmed yet" in send(ann, order, "1").text


def test_a_request_is_on_the_dashboard_and_in_the_lists_until_it_is_decided(world, ann, dispatched):
    order, other = dispatched(), dispatched()
    request = ask_to_return(order, {"MOUSE": 2}, reason="They <b>squeak</b>")
    assert "1 return awaits a decision" in ann.get("/admin/").text
    assert (ann.listed(returns="requested"), ann.listed(returns="accepted")) == ([order], [])
    assert "Return requested" in ann.get("/admin/orders/order/").text
    assert ann.listed("/admin/orders/return/", q=order.number) == [request]
    assert ann.listed("/admin/orders/return/", q=other.number) == []
    assert ann.listed("/admin/orders/return/", q=order.address["name"][1:]) == [request]
    approve = f"/admin/orders/return/{request.pk}/do/approve/"
    assert approve in ann.page(order).text
    assert "They &lt;b&gt;squeak" in ann.page(order).text

    confirm(ann, approve, returned_0=2, restock_0=1)
    world.run()

    assert (world.kept(order)[1], world.stock("MOUSE")) == (130_000, (2, 0))
    assert "a decision" not in ann.get("/admin/").text
    assert (ann.listed(returns="requested"), ann.listed(returns="accepted")) == ([], [order])
    assert "Partly returned" in ann.get("/admin/orders/order/").text
    (story,) = ann.page(order).context["returns"]
    assert {stage.state for stage in story["stages"]} == {"done"}
    assert "staff:ann" in ann.get(f"/admin/orders/return/{request.pk}/change/").text


def test_deciding_needs_its_permission(staff, dispatched):
    request, viewer = ask_to_return(dispatched(), {"MOUSE": 1}), staff("vic", "view_order")
    url = f"/admin/orders/return/{request.pk}"

    assert viewer.get(f"{url}/change/").context["buttons"] == []
    assert {viewer.post(f"{url}/do/{what}/").status_code for what in ("approve", "reject")} == {403}
    assert staff("nobody").get(f"{url}/change/").status_code == 403


def test_a_failed_refund_needs_attention_each_time_until_it_is_paid(world, ann, dispatched, demo):
    order = dispatched()
    switches.set_down("refunds", True)
    send(ann, order, "100")
    for down in (True, False):
        world.advance(10, tick=5)
        assert world.fresh(order).needs_attention
        switches.set_down("refunds", down)
        assert [ann.do("retry", order).status_code for _ in range(2)] == [302, 200]
    world.advance(10, tick=5)

    assert (world.kept(order)[1], world.fresh(order).needs_attention) == (10_000, False)
    assert world.findings() == []


def test_retrying_a_refund_that_is_on_its_way_does_not_swallow_a_dispute(world, ann, dispatched):
    order = dispatched()
    send(ann, order, "100")
    world.run()
    requests.flag([order.id], cause="dispute", message="The buyer's bank disputes it.")

    assert "There is nothing to retry." in ann.do("retry", order).text
    assert world.fresh(order).needs_attention


def test_a_request_is_announced_on_its_order_and_names_its_goods(world, ann, dispatched):
    order = dispatched()
    ask_to_return(order, {"MOUSE": 1}, reason="", key="1")
    world.run()
    name = next(line["name"] for line in order.items if line["sku"] == "MOUSE")
    asked, page = Return.objects.get(), f"/admin/orders/order/{order.pk}/change/"

    for url in ("/admin/", page, f"/admin/orders/return/{asked.pk}/change/"):
        assert f"1 × {name}" in ann.get(url).text
    assert f'href="#return-{asked.number}">{asked}</a> awaits' in ann.get(page).text
    assert f'id="return-{asked.number}"' in ann.get(page).text
