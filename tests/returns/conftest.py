import pytest

from promotions import points
from shipping import contract as shipping


@pytest.fixture
def dispatched(world):
    def buy_and_dispatch(items=None, *, units=None, **fields):
        order = world.buy(items or {"MOUSE": 2, "CABLE": 1}, **fields)
        shipping.dispatch(order.id, tracking_number=f"T{order.pk}", actor="tests", units=units)
        world.run()
        return world.fresh(order)

    return buy_and_dispatch


@pytest.fixture
def goods(world):
    """A at 10.00 and B at 100.00, ten of each, and a customer with 2,000 points."""
    world.add_product("A", price=1000, stock=10)
    world.add_product("B", price=10_000, stock=10)
    points.adjust("C001", 2000, actor="tests", reason="Welcome")
