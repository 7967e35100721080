"""What is known once the dust has settled. None of it comes through the shop's own code."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from tests.support.live import PUBLISHERS


@dataclass
class Evidence:
    buyers: list
    orders: dict  # id: (idempotency key, status, reason code)
    charges: dict  # order id: the amount of each payment that the gateway took
    refunds: dict  # order id: the amount of each refund that it made
    payable: set  # orders whose payment the gateway would still take
    shipments: dict  # order id: status
    opening_stock: dict  # SKU: units at the start
    stock: dict  # SKU: (available, reserved)
    coupon_uses: int
    published: set  # event ids
    received: dict  # event id: (order id, type)


def gather(shop, buyers, opening_stock, received):
    def by_id(alias, statement):  # SQLite keeps a UUID without its hyphens
        return [(str(UUID(str(id))), *rest) for id, *rest in shop.sql(alias, statement)]

    def amounts(statement):
        found = defaultdict(list)
        for order_id, amount in by_id("sandbox", statement):
            found[order_id].append(amount)
        return dict(found)

    orders = by_id("orders", "SELECT id, idempotency_key, status, reason_code FROM orders_order")
    payments = by_id("sandbox", "SELECT order_id, reference, state FROM sandbox_sandboxpayment")
    # If a crash lost its reference, nobody can confirm an open payment, and nobody can cancel it.
    kept = {row[0] for row in shop.sql("payments", "SELECT reference FROM payments_payment")}
    stock = shop.sql("inventory", "SELECT sku, available, reserved FROM inventory_stock")
    return Evidence(
        buyers=buyers,
        orders={id: tuple(rest) for id, *rest in orders},
        charges=amounts("SELECT order_id, amount FROM sandbox_sandboxpayment WHERE state = 'paid'"),
        refunds=amounts(
            "SELECT order_id, refund.amount FROM sandbox_sandboxrefund refund "
            "JOIN sandbox_sandboxpayment ON reference = payment_id WHERE refund.state = 'succeeded'"
        ),
        payable={
            id
            for id, reference, state in payments
            if state not in ("paid", "cancelled") and (state != "open" or reference in kept)
        },
        shipments=dict(by_id("shipping", "SELECT order_id, status FROM shipping_shipment")),
        opening_stock=opening_stock,
        stock={sku: (available, reserved) for sku, available, reserved in stock},
        coupon_uses=shop.sql("promotions", "SELECT uses FROM promotions_coupon")[0][0],
        published={
            id
            for alias in PUBLISHERS
            for (id,) in by_id(alias, f"SELECT id FROM {alias}_outboxevent")
        },
        received=dict(received),
    )
