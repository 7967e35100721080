"""An ERP sends its products and stock levels in one request each."""

import pytest

from catalog.models import ImportedChange, Product, ProductGroup
from inventory.models import Movement
from tests.support.faults import statements


def product(sku, **fields):
    return {"sku": sku, "name": f"Mug {sku}", "price": "1.00"} | fields


def fields(reply):
    return [fault["field"] for fault in reply.data["errors"]]


def test_a_list_of_products_means_what_each_would_alone(api):
    ProductGroup.objects.create(handle="mugs", name="Mug")
    body = {
        "name": "Mug",
        "price": "12.50",
        "group": "mugs",
        "options": {"Size": "L", "Colour": "Red"},
        "categories": ["Kitchen>Mugs"],
        "images": [{"url": "https://example.com/mug.png"}],
    }
    alone = api.put("/api/products/A/", body).json()

    reply = api.put("/api/products/", [body | {"sku": "Z"}, product("LAPTOP", name="Laptop")])

    assert reply.status_code == 200
    assert reply.json() == [alone | {"sku": "Z"}, api.get("/api/products/LAPTOP/").json()]
    assert reply.json()[1]["price"] == "1.00"
    assert len(api.get("/api/products/?category=Kitchen").data["results"]) == 2


def test_fields_left_out_are_kept_and_a_repeat_writes_nothing(api):
    full = [product("A", description="Kept", options={"Size": "L"}, categories=["Mugs"])]
    first = api.put("/api/products/", full).json()
    for again in (full, [product("A")], first):
        assert api.put("/api/products/", again).json() == first
    assert ImportedChange.objects.count() == 1


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        (product("B", price="a lot"), "1.price"),
        (product("B", group="nowhere"), "1.group"),
        (product("B", colour="red"), "1.colour"),
        (product("B", options={str(n): "x" for n in range(100)}), "1.options"),
        (product("A"), "1.sku"),
        (product("a/b"), "1.sku"),
        ({"name": "Mug", "price": "1"}, "1.sku"),
        ("B", "1"),
        (None, "1"),
    ],
)
def test_a_bad_product_is_named_by_its_index_and_nothing_is_stored(api, bad, field):
    reply = api.put("/api/products/", [product("A"), bad])

    assert (reply.status_code, fields(reply)) == (400, [field])
    assert not Product.objects.filter(sku="A").exists()


def test_stock_is_set_around_reservations_and_a_repeat_moves_nothing(world, api):
    world.buy({"CABLE": 2})
    counts = [{"sku": "MOUSE", "tracked": False}, {"sku": "CABLE", "on_hand": 7}]
    reply = api.put("/api/stock/", counts)
    moves = Movement.objects.count()

    assert [(row["sku"], row["tracked"]) for row in reply.data] == [
        ("MOUSE", False),
        ("CABLE", True),
    ]
    assert world.stock("CABLE") == (5, 2)
    assert api.put("/api/stock/", reply.json()).data == reply.data
    assert (Movement.objects.count(), world.findings()) == (moves, [])


@pytest.mark.parametrize(
    ("bad", "status", "field"),
    [
        ({"sku": "CABLE", "on_hand": 1}, 409, "1.on_hand"),
        ({"sku": "CABLE", "on_hand": -1}, 400, "1.on_hand"),
        ({"sku": "CABLE"}, 400, "1.on_hand"),
        ({"sku": "cable", "on_hand": 1}, 400, "1.sku"),
        ({"sku": "NONE", "tracked": True}, 400, "1.sku"),
    ],
)
def test_a_bad_level_is_named_by_its_index_and_nothing_is_stored(world, api, bad, status, field):
    world.buy({"CABLE": 2})
    before = world.stock("MOUSE")

    reply = api.put("/api/stock/", [{"sku": "MOUSE", "on_hand": 3}, bad])

    assert (reply.status_code, fields(reply)) == (status, [field])
    assert world.stock("MOUSE") == before


@pytest.mark.parametrize("path", ["/api/products/", "/api/stock/"])
def test_a_list_has_at_most_1000_rows_and_needs_a_managing_key(api, api_client, path):
    too_many = api.put(path, [{"sku": str(n)} for n in range(1001)])

    assert (too_many.status_code, "1000" in too_many.data["detail"]) == (400, True)
    assert api.put(path, {"sku": "A"}).status_code == 400
    assert api.put(path, []).data == []
    assert api_client("order", "storefront").put(path, []).status_code == 403


def test_1000_rows_take_a_few_dozen_statements(api):
    ProductGroup.objects.create(handle="mugs", name="Mug")
    products = [product(str(n), group="mugs" if n % 2 else None) for n in range(1000)]
    levels = [{"sku": str(n), "on_hand": 5, "tracked": True} for n in range(1000)]

    with statements() as seen:
        assert len(api.put("/api/products/", products).data) == 1000
        assert len(api.put("/api/stock/", levels).data) == 1000

    assert len(seen) < 60
