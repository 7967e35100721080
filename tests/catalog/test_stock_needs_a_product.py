import pytest

from catalog.models import Product
from inventory import contract as inventory
from shop.errors import Invalid
from tests.admin.staff import errors, send
from tests.catalog.goods import change

REFUSAL = "No product has the SKU “mouse”. Case matters."
ADJUST = "/admin/inventory/stock/do/adjust_any/"


def test_a_mistyped_sku_is_refused_by_every_road(api, operator):
    replies = [
        *(api.put("/api/stock/mouse/", body) for body in ({"on_hand": 0}, {"tracked": False})),
        api.post("/api/stock/mouse/adjustments/", {"change": 3, "reason": "Found"}),
    ]
    for reply in replies:
        assert reply.status_code == 400
        assert reply.json()["errors"] == [{"field": "sku", "detail": REFUSAL}]
    assert errors(send(operator, ADJUST, sku="mouse", change=3, reason="Found")) == {"sku": REFUSAL}
    with pytest.raises(Invalid, match="mouse"):
        inventory.set_on_hand({"CABLE": 1, "mouse": 1}, actor="tests")

    assert [level.on_hand for level in inventory.levels(["mouse", "CABLE"]).values()] == [100]


def test_a_product_that_is_not_on_sale_can_be_stocked(api):
    change("MOUSE", active=False)

    assert api.put("/api/stock/MOUSE/", {"on_hand": 9}).json()["on_hand"] == 9


def test_stock_that_was_stored_without_a_product_can_only_be_removed(world, api):
    Product.objects.filter(sku="MOUSE").delete()

    assert api.put("/api/stock/MOUSE/", {"on_hand": 6}).status_code == 400
    api.post("/api/stock/MOUSE/adjustments/", {"change": -1, "reason": "A typing mistake"})
    assert world.stock("MOUSE") == (4, 0)
    assert api.put("/api/stock/MOUSE/", {"on_hand": 0}).status_code == 200
