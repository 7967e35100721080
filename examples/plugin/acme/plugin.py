from collections.abc import Sequence

from acme.gateway import OnAccount
from orders.contract import Order
from saga import Answers, Done, Refused, Step

THROWAWAY_DOMAINS = ("@throwaway.example",)


def screen(orders: Sequence[Order]) -> Answers:
    return {
        order.id: Refused("fraud_suspected", "Its e-mail address is a throwaway.")
        if order.email.lower().endswith(THROWAWAY_DOMAINS)
        else Done()
        for order in orders
    }


CHECKOUT_STEPS = [Step("screen", do=screen, command=lambda order: order, before="reserve_stock")]
REASONS = {"fraud_suspected": "We could not verify this order. Please get in touch."}
GATEWAYS = {"acme": OnAccount}
