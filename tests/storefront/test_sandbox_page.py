"""The sandbox's hosted page acts as a provider's does."""

import pytest

from tests.support.faults import databases_down


@pytest.mark.parametrize(("choice", "status"), [("pay", "confirmed"), ("decline", "cancelled")])
@pytest.mark.parametrize(("method", "asks"), [("", "Pay Decline"), ("pm_3ds", "Approve")])
def test_its_webhook_settles_the_order_though_the_buyer_never_returns(
    world, buyer, method, asks, choice, status
):
    order = world.buy(payment_method=method)
    page = buyer.open(order.action_url)

    buyer.client.post(page.path, page.fields | {"choice": choice})
    world.run()

    assert asks in page
    assert "this page is pretend" in page
    assert world.fresh(order).status == status


def test_an_amount_over_the_limit_is_declined_whatever_is_chosen(world, buyer):
    order = world.buy({"LAPTOP": 2}, payment_method="")

    assert "over the sandbox's limit" in buyer.open(order.action_url)
    assert "Your payment was declined" in buyer.choose("pay")


def test_the_first_choice_stands(world, buyer):
    order = world.buy(payment_method="")
    page = buyer.open(order.action_url)

    assert buyer.choose("refund", page).status == 400
    buyer.choose("pay", page)
    assert "Order confirmed" in buyer.choose("decline", page)
    assert "This payment has been made." in buyer.open(page.path)


def test_it_takes_a_payment_even_if_its_webhook_is_lost(world, buyer):
    order = world.buy(payment_method="")
    buyer.open(order.action_url)

    with databases_down("payments"):
        assert buyer.choose("pay").status == 200
    world.advance(30)
    assert world.fresh(order).status == "confirmed"


def test_it_knows_only_payments_in_its_ledger(buyer):
    assert buyer.open("/sandbox/sbx_0/").status == 404
