"""A plugin's own step in a buyer's erasure."""

import pytest

from orders.erasure import starting
from shop.plugins import BadPlugin

SCORES = """
SCORES, SEEN, DOWN = {{}}, [], []

def forget(erasures):
    if DOWN:
        raise ConnectionError("The scores are away.")
    for each in erasures:
        SEEN.extend(each.buyer.emails)
        for id in each.buyer.order_ids:
            SCORES.pop(id, None)
    return {{each.id: Done() for each in erasures}}

ERASURE_STEPS = [Step("erase_scores", do=forget, command=lambda e: e, {})]
"""


def finished_order(world, email):
    return world.buy(email=email, payment_method="pm_declined")


def test_it_is_given_the_buyers_orders_and_address(world, start_with):
    (plugin,) = start_with(scores=SCORES.format("before='erase_request'"))
    theirs, other = (finished_order(world, f"{name}@example.com") for name in ("Ann", "bob"))
    plugin.SCORES.update({theirs.id: 97, other.id: 3})

    erasure = starting.erase("ann@example.com", actor="tests")
    world.run()

    assert (world.fresh(erasure).status, plugin.SCORES) == ("completed", {other.id: 3})
    assert "Ann@example.com" in plugin.SEEN


def test_the_erasure_waits_for_one_that_fails_and_never_turns_round(world, start_with):
    (plugin,) = start_with(scores=SCORES.format("before='erase_orders'"))
    order = finished_order(world, "ann@example.com")
    plugin.DOWN.append(True)
    erasure = starting.erase("ann@example.com", actor="tests")
    world.advance(3600)
    assert "The scores are away." in world.attention(erasure)

    plugin.DOWN.clear()
    world.advance(3600)
    assert (world.fresh(erasure).status, world.fresh(order).email) == ("completed", "")


def test_one_that_has_no_place_stops_the_start(start_with):
    with pytest.raises(BadPlugin, match="erase_everything"):
        start_with(scores=SCORES.format("before='erase_everything'"))
