"""What is known once the dust has settled. None of it comes through the shop's own code."""

from dataclasses import dataclass
from operator import itemgetter
from uuid import UUID

from more_itertools import map_reduce

from tests.support.live import PUBLISHERS


@dataclass
class Evidence:
    buyers: list
    orders: dict  # id: (idempotency key, status, reason code)
    charges: dict  # order id: the amount of each payment that the gateway took
    refunds: dict  # order id: the amount of each refund that it made
    payable: set  # orders whose payment the gateway would still take
    shipments: dict  # order id: status
    returns: dict  # order id: (status, amount, whether an operator was called) of each
    labels: dict  # order id: (status, the state of each that the carrier sold for it) of each
    erased: set  # orders that have no e-mail address
    opening_stock: dict  # SKU: units at the start
    stock: dict  # SKU: (available, reserved)
    coupon_uses: int
    published: set  # event ids
    received: dict  # event id: (order id, type)


def gather(shop, buyers, opening_stock, received):
    def by_id(alias, statement):  # SQLite keeps a UUID without its hyphens
        return [(str(UUID(str(id))), *rest) for id, *rest in shop.sql(alias, statement)]

    def grouped(rows):
        return dict(
            map_reduce(rows, itemgetter(0), lambda row: row[1] if len(row) == 2 else row[1:])
        )

    def amounts(statement):
        return grouped(by_id("sandbox", statement))

    sold = amounts(
        "SELECT label_id, state FROM sandbox_carrier_sandboxlabel WHERE state <> 'quoted'"
    )
    labels = by_id("shipping", "SELECT shipment_id, status, id FROM shipping_label")
    returns = "SELECT order_id, status, amount, needs_attention FROM orders_return"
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
        returns=grouped(by_id("orders", returns)),
        labels=grouped(
            (id, status, sold.get(str(UUID(str(label))), [])) for id, status, label in labels
        ),
        erased={id for (id,) in by_id("orders", "SELECT id FROM orders_order WHERE email = ''")},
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
