"""What a plugin may use of orders, and of the events that it can subscribe to."""

from orders.cancelling import cancel
from orders.checkout import requests as checkout
from orders.models import Order, Return, Status
from shop.events.event import Event, Subscriber, Undelivered

__all__ = ["Event", "Order", "Return", "Status", "Subscriber", "Undelivered", "cancel", "checkout"]
