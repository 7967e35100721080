import pytest

from inventory.models import Movement


def test_put_creates_then_updates_and_keeps_what_is_left_out(api):
    url = "/api/products/00.7 x/"
    made = api.put(url, {"name": "Pen", "price": 1.1, "description": "Blue", "active": False})
    changed = api.put(url, {"name": "Pen", "price": "2"})

    assert (made.status_code, made.data["price"], changed.status_code) == (201, "1.10", 200)
    kept = {"sku": "00.7 x", "name": "Pen", "price": "2.00", "description": "Blue", "active": False}
    assert api.get(url).json().items() >= kept.items()


def test_a_form_cannot_take_a_product_off_sale_by_leaving_a_field_out(api):
    reply = api.put("/api/products/MOUSE/", {"name": "Mouse", "price": "1"}, format="multipart")

    assert reply.status_code == 415


@pytest.mark.parametrize("price", ["-1", "1.001", "1e99", "1e-99999", "NaN", "", True, [1], None])
def test_a_price_is_never_rounded_or_guessed(api, price):
    reply = api.put("/api/products/PEN/", {"name": "Pen", "price": price})

    assert (reply.status_code, reply.data["errors"][0]["field"]) == (400, "price")


@pytest.mark.parametrize(
    ("resource", "fields"), [("products", {"name": "S", "price": "1"}), ("stock", {"on_hand": 1})]
)
def test_an_overlong_sku_names_the_limit(api, resource, fields):
    reply = api.put(f"/api/{resource}/{'S' * 65}/", fields)

    assert (reply.status_code, reply.data["errors"][0]["field"]) == (400, "sku")
    assert "64" in reply.data["detail"]


def test_a_count_never_disturbs_reservations(world, api):
    world.buy({"MOUSE": 2})

    assert api.put("/api/stock/MOUSE/", {"on_hand": 1}).status_code == 409
    levels = api.put("/api/stock/MOUSE/", {"on_hand": 2}).json()
    assert levels == {"sku": "MOUSE", "on_hand": 2, "available": 0, "reserved": 2, "tracked": True}
    assert world.findings() == []


def test_an_adjustment_counts_once_a_key(api):
    def adjust(change, key):
        request = {"change": change, "reason": "Delivery"}
        return api.post("/api/stock/MOUSE/adjustments/", request, HTTP_IDEMPOTENCY_KEY=key)

    replies = [adjust(3, "a"), adjust(3, "a"), adjust(4, "a"), adjust(-9, "b")]

    assert [reply.status_code for reply in replies] == [201, 200, 422, 409]
    assert api.get("/api/stock/MOUSE/").data["on_hand"] == 8
    assert Movement.objects.get(key="a").actor == "key:tests"


@pytest.mark.parametrize("path", ["/api/stock/NOPE/", "/api/nothing/", "/api/orders/not-an-id/"])
def test_what_does_not_exist_is_a_problem(api, path):
    reply = api.get(path)

    assert (reply.status_code, reply["Content-Type"]) == (404, "application/problem+json")
