import pytest

from orders.models import Return
from promotions.models import Coupon
from tests.support.faults import statements
from tests.support.returns import ask_to_return, make_return
from tests.support.world import body

pytestmark = pytest.mark.usefixtures("goods")

ONE = {"sku": "A", "quantity": 1}


def post(api, order, key="k", **fields):
    return api.post(f"/api/orders/{order.id}/returns/", fields, HTTP_IDEMPOTENCY_KEY=key)


def test_each_unit_refunds_its_share_and_the_order_shows_it(world, api, dispatched):
    Coupon.objects.create(code="TEN", amount_off=1000)
    order = dispatched({"A": 3}, coupon="TEN")
    replies = [post(api, order, key, items=[ONE]) for key in "xyz"]
    world.run()
    shown = api.get(f"/api/orders/{order.id}/").json()

    assert [(r.status_code, r.json()["status"]) for r in replies] == [(201, "processing")] * 3
    assert [each["amount"] for each in shown["returns"]] == ["6.67", "6.66", "6.67"]
    assert shown["returns"][0]["items"] == [ONE | {"restock": False, "unsent": False}]
    assert api.get(replies[0]["Location"]).json() == shown["returns"][0]
    assert (shown["refunded"], world.stock("A")) == ("20.00", (7, 0))


def test_unsent_units_go_back_on_sale_unless_told_otherwise(world, api):
    order = world.buy({"A": 3})
    post(api, order, items=[ONE | {"unsent": True}, ONE | {"unsent": True, "restock": False}])
    world.run()

    assert (world.kept(order)[1], world.stock("A")) == (2000, (8, 1))


def test_a_key_makes_one_return(api, api_client, dispatched):
    order, other = dispatched({"A": 2}), dispatched({"A": 2})
    first, again = (post(api, order, items=[ONE], amount="9") for _ in range(2))

    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    assert post(api, order, items=[ONE]).status_code == 422
    assert post(api, other, items=[ONE], amount="9").status_code == 422
    assert post(api_client(name="another"), order, items=[ONE]).status_code == 201


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"items": [ONE | {"quantity": 3}]}, 409, "At most 2 of A can come back. 1 can be"),
        ({"items": [ONE] * 3}, 409, "items.2.quantity: At most 2 of A"),
        ({"items": [ONE | {"quantity": 2, "unsent": True}]}, 409, "Only 1 of A can be returned"),
        ({"items": [ONE | {"sku": "B"}]}, 400, "has no 'B'"),
        ({"items": [ONE | {"quantity": 0}]}, 400, "items.0.quantity"),
        ({"items": [ONE | {"restok": True}]}, 400, "restok"),
        ({"amount": "30.01"}, 409, "At most 30.00 USD is left."),
        ({"amount": "-1"}, 400, "amount"),
        ({"amount": "0"}, 400, "Give items, shipping or an amount"),
        ({}, 400, "Give items, shipping or an amount"),
        ({"shipping": True}, 409, "Nothing is left to refund for shipping."),
    ],
)
def test_bad_input_says_why_and_changes_nothing(world, api, dispatched, fields, status, words):
    order = dispatched({"A": 3}, units={"A": 2})
    reply = post(api, order, **fields)

    assert (reply.status_code, words in reply.json()["detail"]) == (status, True), reply.json()
    assert (Return.objects.count(), world.fresh(order).return_count) == (0, 0)


def test_shipping_is_refunded_once(api, dispatched):
    api.put("/api/shipping-methods/post/", {"name": "Post", "price": "4.90", "countries": ["US"]})
    order = dispatched({"A": 2})

    assert post(api, order, items=[ONE], shipping=True).json()["amount"] == "14.90"
    assert "refunded already" in post(api, order, "2", items=[ONE], shipping=True).json()["detail"]


def test_only_a_manage_key_may_refund(api_client, dispatched):
    order = dispatched({"A": 1})
    request = ask_to_return(order, {"A": 1})
    for scope in ("read", "order"):
        client = api_client(scope, name=scope)
        assert client.get(f"/api/returns/{request.id}/").status_code == 200
        assert post(client, order, amount="1").status_code == 403
        for decision in ("approve", "reject"):
            assert client.post(f"/api/returns/{request.id}/{decision}/").status_code == 403


def test_a_request_is_approved_once_for_what_arrived(world, api, dispatched):
    order = dispatched({"A": 3, "B": 1})
    url = f"/api/returns/{ask_to_return(order, {'A': 2}).id}"
    assert "asked to return 2" in post(api, order, items=[ONE | {"quantity": 2}]).json()["detail"]
    for too_much in (ONE | {"quantity": 3}, ONE | {"sku": "B"}, ONE | {"unsent": True}):
        assert api.post(f"{url}/approve/", {"items": [too_much]}).status_code == 409

    approved = api.post(f"{url}/approve/", {"items": [ONE | {"restock": True}]}).json()
    world.run()

    assert (approved["status"], approved["amount"]) == ("processing", "10.00")
    assert (world.kept(order)[1], world.stock("A")) == (1000, (8, 0))
    assert api.post(f"{url}/approve/").status_code == 409
    assert api.post(f"{url}/reject/", {"reason": "No"}).status_code == 409


def test_approving_with_no_body_refunds_all_that_was_asked(world, api, dispatched):
    order = dispatched({"A": 2})
    api.post(f"/api/returns/{ask_to_return(order, {'A': 2}).id}/approve/")
    world.run()

    assert (world.kept(order)[1], world.stock("A")) == (2000, (8, 0))


def test_a_rejection_needs_a_reason_and_frees_the_units(api, dispatched):
    order = dispatched({"A": 1})
    url = f"/api/returns/{ask_to_return(order, {'A': 1}).id}/reject/"

    assert api.post(url, {"reason": " "}).status_code == 400
    rejected = api.post(url, {"reason": "Worn"}).json()
    assert (rejected["status"], rejected["rejection"]) == ("rejected", "Worn")
    assert post(api, order, items=[ONE]).json()["amount"] == "10.00"


def test_returns_are_listed_newest_first_and_filtered(api, dispatched):
    one, other = dispatched({"A": 1}), dispatched({"A": 1})
    made = [str(each.id) for each in (make_return(one, 1), ask_to_return(other, {"A": 1}))]

    def listed(**filters):
        return [each["id"] for each in api.get("/api/returns/", filters).json()["results"]]

    assert listed() == made[::-1]
    assert (listed(order_id=one.id), listed(status="requested")) == (made[:1], made[1:])


def test_showing_returns_costs_one_statement_a_page_and_none_when_placing(world, api):
    def reads_of_returns(request):
        with statements() as seen:
            assert request().status_code < 300
        return sum('"orders_return"' in sql for _, sql in seen)

    for _ in range(3):
        make_return(world.buy({"A": 1}), 1)

    assert reads_of_returns(lambda: api.get("/api/orders/")) == 1
    assert reads_of_returns(lambda: api.post("/api/orders/", body())) == 0


def test_a_cancelled_order_shows_its_refund(world, api):
    order = world.buy({"A": 1}, address={"line1": "REFUSE"})

    assert api.get(f"/api/orders/{order.id}/").json()["refunded"] == "10.00"
