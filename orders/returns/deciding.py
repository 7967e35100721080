"""What staff decide about a buyer's request. The saga finds the decision when it wakes."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from orders.models import Return
from orders.returning import requests
from orders.returns import making
from orders.returns.limits import Limits
from shop.db import bulk
from shop.errors import Conflict, Invalid

Status = Return.Status
DECIDED = [
    "status",
    "actor",
    "rejection",
    "items",
    "shipping",
    "amount",
    "worth",
    "points",
    "shares",
]


def approve(request: Return, terms: making.Terms, *, actor: str, reason: str = "") -> Return:
    """The items are those that have arrived, which may be fewer than the buyer asked to send."""
    with _deciding(request, "approve", actor=actor, reason=reason) as each:
        asked, arrived = each.units(), Counter[str]()
        for index, item in enumerate(terms.items):
            arrived[item.sku] += item.quantity
            if item.unsent or arrived[item.sku] > asked[item.sku]:
                why = f"The buyer asked to send back {asked[item.sku]} of {item.sku}."
                raise Conflict(why, field=f"items.{index}.quantity")
        if not arrived:
            raise Invalid("If nothing has come back, reject the request.", field="items")
        making.price(each, terms, Limits(each.order, besides=each))
        each.status = Status.PROCESSING
    return each


def reject(request: Return, *, actor: str, reason: str) -> Return:
    """The buyer is told the reason."""
    with _deciding(request, "reject", actor=actor, reason=reason) as each:
        each.status, each.rejection = Status.REJECTED, reason
    return each


@contextmanager
def _deciding(request: Return, action: str, *, actor: str, reason: str) -> Iterator[Return]:
    with transaction.atomic(using="orders"):
        order = bulk.locked(request.order)
        each = bulk.locked(request)
        if each.status != Status.REQUESTED:
            raise Conflict(f"{each} is {each.status}, so there is nothing to {action}.")
        each.order, each.actor = order, actor
        yield each
        bulk.update([each], DECIDED)
        making.note(each, action, actor=actor, reason=reason)
        requests.wake([each.id])
