import pytest

from catalog.models import Product
from shipping import carriers
from tests.shipping.easypost_double import EasyPostDouble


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


@pytest.fixture
def easypost(settings):
    with EasyPostDouble() as double:
        for name, value in double.settings.items():
            setattr(settings, name, value)
        carriers.named.cache_clear()
        yield double
    carriers.named.cache_clear()
