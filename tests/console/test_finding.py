"""Search and filters."""

import pytest

from orders.models import Order, SearchEntry
from orders.search import index
from payments import contract as payments
from tests.shipping import warehouse
from tests.support.faults import databases_down, statements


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


@pytest.fixture(params=["before it is indexed", "among the newest", "through the index"])
def settle(request, world, monkeypatch):
    """Every way in which an order can be found must find the same."""
    if request.param == "through the index":
        monkeypatch.setattr("orders.search.finding.NEWEST", 0)
    return lambda: request.param == "before it is indexed" or world.advance(10)


def test_a_buyer_is_found_by_any_part_in_any_case_without_accents(world, ann, settle):
    def place(name, email):
        return world.place(address={"name": name}, email=email)

    jose = place("José Núñez-Ørsted", "JN1984@correo.example")
    zoe = place("Zoe\u0308 O\u2019Neil", "zoeoneil@example.org")
    li, wang = place("Li Strauß", "ls@example.org"), place("王小明", "w@example.org")
    settle()
    searches = {
        jose: ["jose nunez", "NÚÑEZ, josé", "orsted", "nez-ors", "n198", "@correo", "84@corr"],
        zoe: ["Zoë", "o'neil", "ONEIL zoe", "eonei", "neil@example.o"],
        li: ["li", "STRAUSS", "Li Strauß"],
        wang: ["王", "小明", "王小明"],
    }

    for order, terms in searches.items():
        for term in terms:
            assert ann.listed(q=term) == [order], term
    assert ann.listed(q="example.org") == [wang, li, zoe]
    for term in ["jose oneil", "nunezz", "nun zez", "100%", '"jose" NOT', "_"]:
        assert ann.listed(q=term) == [], term
    assert "José Núñez-Ørsted" in ann.get("/admin/orders/order/").text


def test_a_whole_number_or_e_mail_finds_only_its_own(world, ann):
    order = world.buy(email="ann@example.com")
    world.buy(email=f"{order.number}.joann@example.com")

    assert ann.listed(q=order.number) == ann.listed(q="Ann@example.com") == [order]


def test_search_follows_parcels_and_a_corrected_address(world, ann, api, monkeypatch):
    monkeypatch.setattr("orders.search.finding.NEWEST", 0)
    order = world.buy({"MOUSE": 2}, address={"name": "Ada Byron"})
    world.advance(10)
    warehouse.correct(api, order, name="Ada King")
    warehouse.dispatch(api, order, "1Z999AA10123456784", MOUSE=1)
    warehouse.dispatch(api, order, "JD 0146 0000 77", MOUSE=1)
    world.run()

    for term in ["king", "1z999aa10123456784", "1Z 999 AA1 01 2345 6784", "56784", "JD0146000077"]:
        assert ann.listed(q=term) == [order], term
    assert ann.listed(q="byron") == []


def test_a_search_says_what_it_left_out(world, ann, monkeypatch):
    orders = [world.place() for _ in range(3)]
    monkeypatch.setattr("orders.search.finding.MOST_UNINDEXED", 1)
    assert "not yet found by name" in ann.get("/admin/orders/order/", {"q": "example"}).text

    monkeypatch.setattr("orders.search.index.BATCH_SIZE", 2)
    monkeypatch.setattr("orders.search.finding.MOST_FOUND", 2)
    world.advance(10)
    reply = ann.get("/admin/orders/order/", {"q": "example"})

    assert list(reply.context["cl"].result_list) == [orders[2], orders[1]]
    assert "only the newest are listed" in reply.text
    assert "not yet found" not in reply.text


def test_an_order_that_commits_after_a_later_one_is_still_indexed(world):
    late, _ = world.place(), world.place()
    Order.objects.filter(pk=late.pk).delete()
    index.catch_up()
    late.save(force_insert=True)
    world.clock.shift(600)
    index.catch_up()

    assert SearchEntry.objects.filter(number=late.number).exists()
    with statements() as seen:
        index.catch_up()
    assert len(seen) == 2


def test_placing_an_order_and_its_checkout_never_touch_the_index(world):
    with statements() as seen:
        world.buy()

    assert not [sql for _, sql in seen if "orders_search" in sql]
