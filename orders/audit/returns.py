"""Whether each context has done what each return asked of it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from uuid import UUID

from inventory import contract as inventory
from orders.audit.checks import GRACE
from orders.models import Return
from payments import contract as payments
from promotions import contract as promotions
from shipping import contract as shipping
from shop.db import bulk, clock
from shop.values.findings import Finding


def faults() -> Iterator[Finding]:
    for page in bulk.pages(Return, None):
        for each, fault in [*_neglected(page), *_unsettled(page)]:
            yield Finding(f"its return {each.number} {fault}", each.order_id)
        yield from _misplaced({each.order_id for each in page if each.units(unsent=True)})


def _neglected(returns: Sequence[Return]) -> Iterator[tuple[Return, str]]:
    long_ago = clock.now() - GRACE
    for each in returns:
        if each.due_at and each.due_at < long_ago:
            yield each, f"has not been taken up by any worker since {each.due_at:%F %R}"


def _unsettled(returns: Sequence[Return]) -> Iterator[tuple[Return, str]]:
    """A step that a return has passed, or never will, cannot change while this looks."""
    ids = [each.id for each in returns]
    records: dict[str, tuple[str, Mapping[UUID, object], Callable[[Return], object]]] = {
        "record_debt": ("payments", payments.debts(ids), lambda r: r.amount),
        "restock": ("inventory", inventory.restocked(ids), lambda r: r.items),
        "settle_points": ("promotions", promotions.settled(ids), lambda r: (r.amount, r.points)),
    }
    for each in returns:
        passed = each.steps_so_far if each.settled else each.steps_so_far[:-1]
        for step, (context, found, due) in records.items():
            if each.called_off:
                if each.id in found:
                    yield each, f"is rejected, but {context} has acted on it"
            elif step in passed and found.get(each.id) != due(each):
                yield each, f"differs from what {context} has recorded"


def _misplaced(order_ids: set[UUID]) -> Iterator[Finding]:
    """A shipment must lack just the units that returns took off it."""
    returns = Return.objects.filter(order__id__in=order_ids).order_by("number")
    before, taken = list(returns.all()), defaultdict[UUID, Counter[str]](Counter)
    withdrawn = {each.order_id: each.withdrawn for each in shipping.holdings(order_ids)}
    moving = {each.order_id for each in before if not (each.accepted_at or each.settled)}
    moving |= {each.order_id for each in set(returns.all()).difference(before)}
    for each in before:
        if each.accepted_at:
            taken[each.order_id] += each.units(unsent=True)
    for id in sorted(order_ids - moving):
        if taken[id] != Counter(withdrawn.get(id, {})):
            yield Finding("its returns disagree with what was taken off its shipment", id)
