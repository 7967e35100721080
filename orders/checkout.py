"""The checkout saga. Each step runs in turn; if one cannot, those so far are undone in reverse."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings

from inventory import contract as inventory
from orders import events, return_steps
from orders.models import Order
from payments import contract as payments
from promotions import contract as promotions
from saga import Awaited, Flow, Step
from saga.requests import Requests
from shipping import contract as shipping
from shop.values import skus
from shop.values.addresses import Address

OUTAGE_WHILE_CLEARING_SECONDS = 2 * 24 * 3600


def reservation_of(order: Order) -> inventory.Reserve:
    after = [UUID(id) for id in order.data.get("after", ())]
    deadline = order.created_at + timedelta(seconds=settings.SHOP_STEP_DEADLINE_SECONDS)
    return inventory.Reserve(order.id, order.units, after, deadline)


def shipment_of(order: Order) -> shipping.Ship:
    unshipped = skus.count(order.items) - skus.count(order.contents)
    address = Address(**order.address)
    return shipping.Ship(
        order.id, order.number, address, order.contents, order.shipping_method, unshipped
    )


STEPS: list[Step[Order]] = [
    Step(
        "reserve_stock",
        do=inventory.reserve,
        undo=inventory.release,
        command=reservation_of,
    ),
    Step(
        "redeem_coupon",
        do=promotions.redeem,
        undo=promotions.restore,
        command=lambda order: promotions.Redeem(
            order.id, order.coupon, order.customer, order.email
        ),
        applies=lambda order: bool(order.coupon),
    ),
    Step(
        "spend_points",
        do=promotions.spend,
        undo=promotions.give_back,
        command=lambda order: promotions.Spend(order.id, order.customer, order.points),
        applies=lambda order: order.points > 0,
    ),
    Step(
        "charge",
        do=payments.charge,
        undo=payments.refund,
        command=lambda order: payments.Charge(
            order_id=order.id,
            order_number=order.number,
            amount=order.total,
            currency=order.currency,
            payment_method=order.payment_method,
            email=order.email,
            return_url=order.gateway_return_url,
            customer=order.gateway_customer,
        ),
        applies=lambda order: order.total > 0,
    ),
    Step(
        "create_shipment",
        do=shipping.create_shipment,
        undo=return_steps.cancel_shipment,
        command=shipment_of,
        undo_command=lambda order: order,
        applies=lambda order: order.ships,
        guards_cancellation=True,
    ),
    Step("confirm"),
]


class Checkout(Flow[Order]):
    def patience_seconds(self, saga: Order) -> float:
        """A buyer whose money is on its way is not waiting at a page, and has lost nothing yet."""
        if saga.step == "charge" and saga.awaiting == Awaited.PROVIDER:
            return OUTAGE_WHILE_CLEARING_SECONDS
        return super().patience_seconds(saga)

    def can_compensate(self, saga: Order) -> bool:
        """With nothing to ship there is no shipment to guard it, and confirming hands it over."""
        return super().can_compensate(saga) and (saga.ships or not saga.delivery_status)


CHECKOUT = Checkout(
    "checkout", Order, STEPS, announce=events.announce, extended_by="CHECKOUT_STEPS"
)
requests = Requests(CHECKOUT)
