"""The demo's data, which the docs' examples and people's programs rely on."""

import pytest

from backoffice.demo import coupons, products, rates
from catalog.models import Product
from inventory import contract as inventory
from tests.catalog.goods import change
from tests.support.world import World

pytestmark = pytest.mark.embedded


def load():
    for part in (products, rates, coupons):
        part.load()


@pytest.fixture
def demo(empty_databases):
    with World() as world:
        load()
        yield world


def test_the_documented_stock_order_and_coupons_work(demo):
    assert [demo.stock(sku) for sku in ("LAPTOP", "MOUSE", "CABLE")] == [(10, 0), (5, 0), (100, 0)]

    orders = [demo.buy(coupon=code) for code in ("", *coupons.CODES)]

    assert [order.status for order in orders] == ["confirmed"] * 3
    assert [order.total for order in orders] == [162267, 146040, 151442]


@pytest.mark.parametrize("items", [{"CABLE": 1}, {"LAPTOP": 10}, {"WORKSHOP": 40}])
def test_any_weight_goes_abroad(demo, items):
    address = {"country": "DE", "city": "Berlin", "region": "", "postal_code": "10115"}

    assert demo.buy(items, address=address).status == "confirmed"


def test_a_second_start_keeps_your_changes(demo):
    change("TEE-NAVY-M", price=1)
    inventory.set_on_hand({"MOUSE": 0}, actor="tests")
    count = Product.objects.count()

    load()

    assert (Product.objects.count(), Product.objects.get(sku="TEE-NAVY-M").price) == (count, 1)
    assert demo.stock("MOUSE") == (0, 0)
