import pytest

from tests.books import trading


@pytest.fixture
def germany(world):
    """The world, with a seller, a kettle at 19% and a book at 7%."""
    trading.stock_the_shop(world)
    trading.add_seller()
    return world
