"""Goods that are not counted never run out, and an order gives back exactly what it took."""

import pytest

from inventory import contract as inventory
from inventory.models import Movement, Reservation
from orders import cancelling
from shipping import fulfilment
from tests.support.returns import make_return

URL = "/api/stock/MUG/"


@pytest.fixture(autouse=True)
def mug(world):
    world.add_product("MUG", price=1000, stock=5)


def track(tracked):
    inventory.set_tracked({"MUG": tracked}, actor="tests")


def cancel(world, order):
    cancelling.cancel(order, actor="tests")
    world.run()


def dispatch(world, order):
    fulfilment.dispatch(order.id, tracking_number="1Z", actor="tests")
    world.run()


def test_untracked_goods_never_run_out(world):
    track(False)

    assert [world.buy({"MUG": 9}).status for _ in range(2)] == ["confirmed"] * 2
    assert world.stock("MUG") == (5, 0)
    assert world.findings() == []


def test_the_tracked_lines_of_an_order_are_still_held_or_refused(world):
    world.add_product("PEN", price=100, stock=1)
    track(False)
    first, second = (world.buy({"MUG": 9, "PEN": 1}) for _ in range(2))

    assert (first.status, second.reason_code) == ("confirmed", "out_of_stock")
    assert "MUG" not in second.reason
    assert (world.stock("MUG"), world.stock("PEN")) == ((5, 0), (0, 1))
    assert world.findings() == []


@pytest.mark.parametrize(
    ("at_first", "end", "left"),
    [(True, cancel, 5), (True, dispatch, 3), (False, cancel, 5), (False, dispatch, 5)],
)
def test_a_switch_while_an_order_holds_units_loses_and_invents_none(world, at_first, end, left):
    track(at_first)
    order = world.buy({"MUG": 2})
    track(not at_first)
    assert world.findings() == []

    end(world, order)

    assert world.stock("MUG") == (left, 0)
    assert world.findings() == []


@pytest.mark.parametrize(("tracked", "left"), [(False, 5), (True, 7)])
def test_a_return_is_counted_if_the_goods_are_by_then(world, tracked, left):
    track(False)
    order = world.buy({"MUG": 2})
    dispatch(world, order)
    track(tracked)

    make_return(order, 0, restock={"MUG": 2})
    world.run()

    assert world.stock("MUG") == (left, 0)


def test_the_audit_finds_held_units_that_a_reservation_denies(world):
    world.buy({"MUG": 2})
    Reservation.objects.update(counted={})

    assert "disagrees with the stock ledger" in " ".join(world.findings())


def test_the_api_sets_the_count_or_the_switch_and_keeps_the_other(api):
    def put(fields, **options):
        shown = api.put(URL, fields, **options).json()
        return shown["on_hand"], shown["tracked"]

    assert put({"on_hand": 6}, format="multipart") == (6, True)
    assert put({"tracked": False}) == put({"tracked": False}) == (6, False)
    assert put({"on_hand": 7}) == (7, False)
    assert put({"on_hand": 1, "tracked": True}) == (1, True)
    assert api.put(URL, {}).json()["errors"][0]["field"] == "on_hand"
    switches = Movement.objects.filter(sku="MUG", available=0).order_by("pk")
    assert [(each.reason, each.actor) for each in switches] == [
        ("No longer tracked", "key:tests"),
        ("Tracked from now on", "key:tests"),
    ]


def test_a_count_that_is_refused_takes_its_switch_with_it(world, api):
    world.buy({"MUG": 2})

    assert api.put(URL, {"on_hand": 1, "tracked": False}).status_code == 409
    assert api.get(URL).json()["tracked"] is True
