"""Each cause of attention has its own alert and its own end, and damage stays with its saga."""

from unittest import mock

import pytest

from orders import events
from orders.checkout import requests
from orders.models import Order
from shop.models import Alert
from tests.admin.staff import login
from tests.support.faults import databases_down


def alerts():
    return sorted(Alert.objects.values_list("message", flat=True))


def test_each_cause_alerts_once_and_ends_by_itself(world):
    order = world.buy()
    for cause, message in [("a", "First."), ("b", "Second."), ("a", "First, reworded.")]:
        requests.flag([order.id], cause=cause, message=message)
        world.advance(10)
    assert alerts() == [f"{order}: First.", f"{order}: Second."]
    assert world.attention(order) == "First, reworded. Second."

    requests.unflag([order.id], cause="a", reason="Over.")
    assert (world.attention(order), world.fresh(order).needs_attention) == ("Second.", True)
    requests.unflag([order.id], cause="b", reason="Over.")
    assert not world.fresh(order).needs_attention


def test_an_alert_outlasts_an_outage_of_the_database_that_holds_alerts(world):
    order = world.buy()
    with databases_down("default"):
        requests.flag([order.id], cause="a", message="Look.")
    world.queue.clear()
    world.advance(10)

    assert alerts() == [f"{order}: Look."]


DAMAGE = {
    "an unknown current step": {"step": "nonsense"},
    "no steps": {"steps": []},
    "steps that are not a list": {"steps": 5},
    "an undo of a step that it never had": {"undos": {"nonsense": 0}},
    "an unknown phase": {"phase": "nonsense"},
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_saga_delays_no_other_and_goes_on_once_it_is_mended(world, damage):
    before, damaged, after = (world.place({"CABLE": 1}) for _ in range(3))
    row = Order.objects.filter(pk=damaged.pk)
    sound = row.values(*damage).get()
    row.update(**damage)
    world.run()  # and no time passes

    assert {world.fresh(before).status, world.fresh(after).status} == {"confirmed"}
    assert "The engine cannot move it on." in world.attention(damaged)
    assert len(alerts()) == 1
    world.advance(900, tick=301)
    assert len(alerts()) == 1

    row.update(**sound)
    requests.retry([damaged.id], actor="tests", reason="Mended.")
    world.run()
    assert (world.fresh(damaged).status, world.attention(damaged)) == ("confirmed", "")
    assert world.findings() == []


def test_a_saga_that_cannot_be_announced_delays_no_other(world):
    damaged, sound = (world.place({"CABLE": 1}) for _ in range(2))
    about = events.about

    def choke(order, *args, **data):
        assert order.id != damaged.id
        return about(order, *args, **data)

    with mock.patch.object(events, "about", choke):
        world.run()

    assert (world.fresh(damaged).status, world.fresh(sound).status) == ("paid", "confirmed")
    assert len(alerts()) == 1


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_an_operator_can_open_a_damaged_saga(world, damage):
    order = world.place()
    Order.objects.update(**damage)
    world.run()
    client = login("Operators")

    for path in ("/admin/", "/admin/orders/order/", f"/admin/orders/order/{order.pk}/change/"):
        assert "The engine cannot move it on." in client.get(path).text
