"""Whichever record is damaged, the audit names the order, SKU, coupon or customer."""

from contextlib import contextmanager
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.db import router, transaction
from django.db.models import F

from inventory.models import Movement, Reservation, Restocking, Stock
from orders import attention
from orders.audit.checks import GRACE
from orders.models import Order, Return
from payments.models import Payment, Refund
from payments.sandbox.models import SandboxPayment, SandboxRefund
from promotions import points
from promotions.models import Account, Coupon, PointsEntry, Redemption, Settlement, Spending
from shipping import contract as shipping
from shipping.models import Shipment
from shop.models import Delivery
from tests.support.returns import make_return

DELETE = None
MORE = {name: {name: F(name) + 1} for name in ("amount", "available", "reserved", "uses")}
REPRICED = {"subtotal": F("subtotal") + 1, "total": F("total") + 1}

# The order whose record it is, the record, the damage, and words from the finding.
DAMAGE_TO_ORDERS = [
    ("confirmed", Order, DELETE, "is unknown, but stock is still held"),
    ("confirmed", Order, {"status": "cancelled"}, "is cancelled, but 450.00 USD was charged"),
    ("confirmed", Order, REPRICED, "is confirmed for 450.01 USD"),
    ("confirmed", Order, {"due_at": F("created_at")}, "no worker has taken it up"),
    ("confirmed", Order, {"delivery_status": "dispatched"}, "is recorded as dispatched"),
    ("refunded", Order, {"status": "confirmed"}, "its money is going back"),
    ("returned", Order, {"delivery_status": ""}, "the order does not show it"),
    ("confirmed", Reservation, DELETE, "its stock is not held"),
    ("confirmed", Reservation, {"state": "undone"}, "its stock is not held"),
    ("confirmed", Reservation, {"lines": {"CABLE": 1}}, "its stock is not held"),
    ("refunded", Reservation, {"state": "done"}, "stock is still held"),
    ("returned", Movement, {"reserved": 1}, "disagrees with the stock ledger"),
    ("returned", Reservation, {"dispatched": False}, "its stock is still reserved"),
    ("confirmed", Redemption, DELETE, "coupon or points were not taken"),
    ("refunded", Redemption, {"state": "done"}, "were not given back"),
    ("confirmed", Spending, DELETE, "coupon or points were not taken"),
    ("refunded", Spending, {"state": "done"}, "were not given back"),
    ("confirmed", Payment, DELETE, "not a payment that we know"),
    ("confirmed", Payment, {"charged": False}, "but was charged 0"),
    ("confirmed", Payment, MORE["amount"], "but was charged 450.01 USD"),
    ("confirmed", Payment, {"currency": "EUR"}, "but was charged 450.00 EUR"),
    ("confirmed", Payment, {"reference": "sbx_other"}, "not a payment that we know"),
    ("confirmed", Payment, {"refunded": 1}, "0.01 USD more back than it was owed"),
    ("refunded", Payment, {"refunded": 0}, "was charged and 0.00 USD refunded"),
    ("declined", Payment, {"void": False}, "can still be paid"),
    ("returned", Payment, {"promised": 0, "refunded": 0}, "a return of 10.00 USD that payments"),
    ("confirmed", Shipment, DELETE, "has no shipment"),
    ("confirmed", Shipment, {"status": "cancelled"}, "has no shipment"),
    ("confirmed", Shipment, {"status": "created"}, "never became ready"),
    ("refunded", Shipment, {"status": "ready"}, "its shipment is ready"),
    ("confirmed", SandboxPayment, {"state": "cancelled"}, "the gateway shows 0.00 USD paid"),
    ("confirmed", SandboxPayment, MORE["amount"], "the gateway shows 450.01 USD paid"),
    ("declined", SandboxPayment, {"state": "paid"}, "the gateway shows 450.00 USD paid"),
    ("refunded", SandboxRefund, DELETE, "paid and 0.00 USD refunded"),
    ("returned", SandboxRefund, MORE["amount"], "paid and 10.01 USD refunded"),
    ("returned", Return, MORE["amount"], "differs from what payments has recorded"),
    ("returned", Return, {"phase": "undone"}, "is rejected, but inventory has acted on it"),
    ("returned", Return, {"due_at": F("created_at")}, "has not been taken up by any worker"),
    ("returned", Restocking, DELETE, "differs from what inventory has recorded"),
    ("returned", Restocking, {"units": 2}, "its returns disagree with the stock ledger"),
    ("returned", Settlement, DELETE, "differs from what promotions has recorded"),
    ("returned", Settlement, {"revoked": 0}, "its returns disagree with the points ledger"),
    ("reduced", Shipment, {"withdrawn": {}}, "disagree with what was taken off its shipment"),
    ("returned", Delivery, {"status": "dead"}, "order.returned event never reached inventory"),
]

DAMAGE_TO_TOTALS = [
    (Stock, {"sku": "CABLE"}, MORE["available"], "SKU CABLE"),
    (Stock, {"sku": "CABLE"}, MORE["reserved"], "SKU CABLE"),
    (Stock, {"sku": "CABLE"}, DELETE, "SKU CABLE"),
    (Movement, {"kind": "adjusted", "sku": "CABLE"}, DELETE, "SKU CABLE"),
    (Coupon, {}, MORE["uses"], "Coupon TEN"),
    (Account, {}, {"balance": 1}, "Customer C001"),
    (Account, {}, DELETE, "Customer C001"),
    (PointsEntry, {"kind": "earned"}, DELETE, "Customer C001"),
]


@pytest.fixture
def orders(world):
    """One of each ending, each for 450.00 after a coupon and points, and all at rest."""
    Coupon.objects.create(code="TEN", amount_off=4000)
    points.adjust("C001", 10_000, actor="tests", reason="Welcome")

    def buy(**fields):
        return world.buy({"CABLE": 2}, coupon="TEN", points=1000, **fields)

    orders = SimpleNamespace(
        confirmed=buy(),
        refunded=buy(address={"line1": "REFUSE"}),
        declined=buy(payment_method="pm_declined"),
        returned=buy(),
        reduced=buy(),
    )
    shipping.dispatch(orders.returned.id, tracking_number="T1", actor="tests")
    world.run()
    make_return(orders.returned, 1000, restock={"CABLE": 1})
    make_return(orders.reduced, unsent={"CABLE": 1})
    world.advance(10, tick=10)
    world.clock.shift(2 * GRACE)
    return orders


def damage(rows, change):
    assert rows.delete()[0] if change is DELETE else rows.update(**change)


@contextmanager
def undone(model):
    """Rolls the damage back, so that one shop serves every case."""
    alias = router.db_for_write(model)
    with transaction.atomic(using=alias):
        yield
        transaction.set_rollback(True, using=alias)


def test_an_undamaged_shop_has_no_findings(world, orders):
    assert world.kept(orders.returned) == (45_000, 1000)
    assert world.findings() == []


def rows_of(model, order):
    key = {Order: "id", SandboxRefund: "payment__order_id"}.get(model, "order_id")
    return model.objects.filter(**{key: order.id})


def test_a_damaged_record_names_its_order_and_no_other(world, orders, subtests):
    for whose, model, change, words in DAMAGE_TO_ORDERS:
        with subtests.test(f"{whose} {model.__name__} {change}"), undone(model):
            order = getattr(orders, whose)
            damage(rows_of(model, order), change)
            found = [text for text in world.findings() if text.startswith("Order")]

            assert any(words in text for text in found), found
            assert all(text.startswith(f"Order {order.id}: ") for text in found)


def test_a_damaged_total_names_what_it_counts(world, orders, subtests):
    for model, which, change, subject in DAMAGE_TO_TOTALS:
        with subtests.test(f"{model.__name__} {change}"), undone(model):
            damage(model.objects.filter(**which), change)

            assert [text.partition(":")[0] for text in world.findings()] == [subject]


def test_money_that_the_gateway_took_for_no_order_is_named(world):
    stray = SandboxPayment.objects.create(
        reference="sbx_stray", order_id=uuid4(), amount=500, currency="USD", state="paid"
    )

    (finding,) = world.findings()
    assert finding.startswith(f"Order {stray.order_id}: the gateway holds 5.00 USD")


def test_a_failed_refund_is_named_only_if_nobody_has_been_told(world, orders):
    SandboxRefund.objects.filter(payment__order_id=orders.returned.id).update(state="failed")
    Refund.objects.filter(payment=orders.returned.id).update(status="failed")
    rows_of(Payment, orders.returned).update(refunded=0)
    (finding,) = world.findings()
    assert finding.startswith(f"Order {orders.returned.id}: is owed 10.00 USD")

    attention.review([orders.returned.id])
    assert world.findings() == []
