"""What promotions holds for an order, and whether its own books agree."""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from uuid import UUID

from promotions import coupons, points, returns, reversals
from promotions.models import Redemption, Spending
from shop.db import bulk
from shop.values.findings import Finding


@dataclass(frozen=True, slots=True)
class Holding:
    order_id: UUID
    coupon: str = ""
    points: int = 0


def holdings(order_ids: Collection[UUID] | None = None) -> Iterator[Holding]:
    """The coupons and points that these orders, or all, have taken and not given back."""
    redeemed = bulk.scan(bulk.among(Redemption, order_ids).filter(state="done"), "pk", "code")
    spent = bulk.scan(bulk.among(Spending, order_ids).filter(state="done"), "pk", "points")
    parts = heapq.merge(
        ((order_id, "coupon", code) for order_id, code in redeemed),
        ((order_id, "points", amount) for order_id, amount in spent),
    )
    for order_id, group in groupby(parts, itemgetter(0)):
        yield Holding(order_id, **{name: value for _, name, value in group})


def audit() -> Iterator[Finding]:
    yield from coupons.audit()
    yield from points.audit()
    yield from returns.audit()
    yield from reversals.audit()
