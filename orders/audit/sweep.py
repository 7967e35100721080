"""One pass over everything, in constant memory, that is safe while orders are flowing."""

from collections.abc import Callable, Iterator
from datetime import datetime

from more_itertools import chunked

from inventory import contract as inventory
from orders.audit import aftermath, invoices, parcels, returns
from orders.audit.checks import GRACE, faults
from orders.audit.snapshot import snapshots
from payments import contract as payments
from promotions import contract as promotions
from shop.db import clock
from shop.values.findings import Finding

PAGE = 2000


def audit(
    *, gateway_since: datetime | None = None, progress: Callable[[int], object] = lambda count: None
) -> Iterator[Finding]:
    """`progress` is told of each batch of orders as it is checked."""
    for page in chunked(snapshots(), PAGE):
        now = clock.now()
        suspects = [snapshot.order_id for snapshot in page if any(faults(snapshot, now))]
        # The contexts were read at different moments. An order's states never recur, so a fault
        # is real only if two more readings show the same snapshot.
        first = set(map(repr, snapshots(suspects)))
        for snapshot in snapshots(suspects):
            if repr(snapshot) in first:
                yield from (Finding(fault, snapshot.order_id) for fault in faults(snapshot, now))
        progress(len(page))
    yield from returns.faults()
    yield from parcels.label_faults(overdue=clock.now() - GRACE)
    yield from aftermath.unheard_returns()
    yield from aftermath.unattended_money()
    yield from aftermath.dead_letters()
    yield from invoices.audit()
    yield from inventory.audit()
    yield from inventory.audit_returns()
    yield from promotions.audit()
    yield from payments.audit(since=gateway_since)
