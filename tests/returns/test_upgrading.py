"""The first release told neither an order nor its parcel of money that had gone back."""

import pytest

from orders import upgrading
from shipping import holds
from tests.books.trading import refund_outside
from tests.shipping.warehouse import shipment
from tests.support.live import LiveShop
from tests.upgrade.test_stored_data import restore

pytestmark = pytest.mark.embedded

READY = "SELECT order_id FROM shipping_shipment WHERE status = 'ready'"
REFUND = """
    INSERT INTO payments_refund
    VALUES (lower(hex(randomblob(16))), 'outside', %s, 500, %s, '', '', 0, '2027-01-01', NULL, %s)
"""
DISPUTE = "INSERT INTO payments_dispute VALUES ('dp_1', 500, '2027-01-01', %s)"
PAID = "UPDATE payments_payment SET owed = 500, refunded = 500 WHERE order_id = %s"


@pytest.fixture
def shop(tmp_path):
    restore(tmp_path)
    return LiveShop(tmp_path)


def test_migrating_shows_what_was_refunded_and_holds_the_parcels_that_must_wait(shop):
    ((refunded,),) = shop.sql("shipping", READY)
    others = "SELECT order_id FROM shipping_shipment WHERE status = 'created'"
    disputed, pending = (id for (id,) in shop.sql("shipping", others))
    shop.sql(
        "shipping", f"UPDATE shipping_shipment SET status = 'ready' WHERE order_id IN ({others})"
    )
    for status, id in {"succeeded": refunded, "pending": pending, "failed": disputed}.items():
        shop.sql("payments", REFUND, status, f"re_{status}", id)
    shop.sql("payments", PAID, refunded)
    shop.sql("payments", DISPUTE, disputed)

    shop.command("migrate")

    paid = "SELECT order_id, refunded FROM payments_payment WHERE refunded"
    shown = dict(shop.sql("orders", "SELECT id, refunded FROM orders_order WHERE refunded"))
    assert (shown, shown[refunded]) == (dict(shop.sql("payments", paid)), 500)
    assert shop.sql("shipping", READY) == []
    assert set(shop.sql("shipping", "SELECT order_id, reason FROM shipping_hold")) == {
        (refunded, "5.00 USD was refunded at the gateway, not by this shop."),
        (pending, "5.00 USD was refunded at the gateway, not by this shop."),
        (disputed, "The buyer's bank disputed 5.00 USD."),
    }


def test_a_parcel_that_was_released_is_not_held_by_the_next_migration(world):
    order = world.buy()
    refund_outside(world, order, 500)
    seen = [hold.pk for hold in holds.standing(order.id)]
    holds.release(order.id, seen=seen, actor="tests", reason="Goodwill")
    upgrading.catch_up()

    assert (shipment(order).status, world.fresh(order).refunded) == ("ready", 500)
