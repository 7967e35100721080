import pytest

from catalog.models import Product


@pytest.fixture(autouse=True)
def goods(world):
    """Ten each of A and B, and of a voucher that needs no parcel."""
    for sku in ("A", "B", "VOUCHER"):
        world.add_product(sku, price=1000, stock=10, name=f"Product {sku}")
    voucher = Product.objects.get(sku="VOUCHER")
    voucher.ships = False
    voucher.save()


@pytest.fixture
def order(world, goods):
    return world.buy({"A": 2, "B": 1})
