"""Search and filters."""

from payments import contract as payments
from tests.support.faults import databases_down


def test_an_order_is_found_by_whatever_the_operator_has_to_hand(world, ann):
    world.buy()
    order = world.buy(email="Zoe.O'Neil@example.com", customer="Acme & Sons")
    terms = [
        f" {order.number} ",
        f"#{order.number}",
        f"Order {order.number}",
        str(order.id).upper(),
        "zoe.o'neil@EXAMPLE.com",
        "Acme & Sons",
        payments.statement(order.id).reference,
    ]

    assert [ann.listed(q=term) for term in terms] == [[order]] * len(terms)


def test_odd_input_finds_nothing_and_breaks_nothing(world, ann):
    world.buy()

    for term in ["%", "9" * 5000, "²", "#", "'; --", "order"]:
        assert ann.listed(q=term) == []
    for span in ["x", "1-", "²-3", "9" * 30 + "-1"]:
        assert ann.get("/admin/orders/order/", {"placed": span}).url.endswith("?e=1")


def test_search_goes_on_while_payments_is_down(world, ann):
    order = world.buy()
    with databases_down("payments"):
        reply = ann.get("/admin/orders/order/", {"q": order.email})

    assert list(reply.context["cl"].result_list) == [order]
    assert "references were not searched" in reply.text


def test_each_filter_narrows_the_list(world, ann, stuck):
    world.clock.shift(7200)
    confirmed = world.buy()
    declined = world.buy(payment_method="pm_declined")
    new = world.place()

    assert ann.listed(attention="needed") == [stuck]
    assert ann.listed(status__exact="confirmed") == [confirmed]
    assert ann.listed(step="charge") == [stuck]
    assert ann.listed(step="any") == [new, stuck]
    assert ann.listed(reason="payment_declined") == [declined]
    assert ann.listed(placed="1") == [new, declined, confirmed]
