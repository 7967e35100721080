"""The checkout's steps for one order, which travels with the workflow and is never read back."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from orders import events
from orders.checkout import CHECKOUT
from orders.models import Order
from saga.models import Phase
from saga.outcomes import Done, Refused, Straggler
from shop.background import hints
from shop.db import bulk
from shop.db.connections import release_connections

Message = dict[str, Any]

CARRIED = [
    "number",
    "email",
    "address",
    "items",
    "payment_method",
    "currency",
    "total",
    "origin",
    "secret",
]
FORWARD = ("reserve_stock", "charge", "create_shipment")


def message(order: Order) -> Message:
    return {"id": str(order.id)} | {name: getattr(order, name) for name in CARRIED}


def undos(refused_at: str) -> tuple[str, ...]:
    return FORWARD[FORWARD.index(refused_at) :: -1]


def checkout(
    order: Message, perform: Callable[[Message, str, bool], str], settle: Callable[..., None]
) -> None:
    """For an engine whose steps are plain functions."""
    for name in FORWARD:
        if refusal := perform(order, name, False):
            for earlier in undos(name):
                perform(order, earlier, True)
            break
    settle(order, refusal)


def perform(message: Message, name: str, undo: bool) -> str:
    """The refusal's code, or "" if it is done. Raises if the engine should try again."""
    order, step = _order(message), CHECKOUT.by_name[name]
    try:
        for _ in range(3):  # a slow gateway call ends one pass early
            answer = (step.undo([order.id]) if undo else step.do([step.command(order)]))[order.id]
            if isinstance(answer, Straggler):
                answer = answer.conclude()
            if isinstance(answer, Done | Refused):
                return answer.code if isinstance(answer, Refused) else ""
        raise RuntimeError(answer)
    finally:
        release_connections()


def settle(message: Message, refusal: str) -> None:
    order = _order(message)
    order.phase, order.reason_code = Phase.UNDONE if refusal else Phase.DONE, refusal
    order.derive()
    order.settled_at = timezone.now()
    with transaction.atomic(using="orders"):
        bulk.update([order], ["phase", "status", "reason_code", "settled_at", "step", "due_at"])
        events.announce([(order, order.phase)])
    hints.give([order.id])
    release_connections()


def _order(message: Message) -> Order:
    return Order(**message | {"id": UUID(message["id"])})
