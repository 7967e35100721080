"""Gives every order its `SearchEntry`: new ones within seconds, and stored ones batch by batch."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet

from orders.models import Order, SearchEntry, SearchProgress
from orders.search import text
from shop.background.trigger import draining
from shop.celery import every
from shop.db import clock

BATCH_SIZE = 1000
# Orders commit out of the order of their numbers, but no transaction lasts nearly this long.
COMMITTED_WITHIN = timedelta(minutes=2)


def reindex(orders: Sequence[Order]) -> None:
    """For the transaction that changes what these orders are found by, under their locks."""
    SearchEntry.objects.bulk_create(
        _entries(orders), update_conflicts=True, unique_fields=["number"], update_fields=["text"]
    )


def waiting() -> QuerySet[Order]:
    """The orders that have no entry yet."""
    entry = SearchEntry.objects.filter(number=OuterRef("number"))
    return Order.objects.filter(~Exists(entry), number__gt=_complete_to()).only(*text.FIELDS)


def catch_up() -> bool:
    """Index one batch. True if more may be waiting."""
    settled, later = clock.now() - COMMITTED_WITHIN, Order.objects.filter(number__gt=_complete_to())
    numbers = later.order_by("-number").values_list("number", flat=True)
    if not (newest := numbers.first()):
        return False
    orders = list(waiting().order_by("number")[:BATCH_SIZE])
    more = len(orders) == BATCH_SIZE
    reached = numbers.filter(number__lte=orders[-1].number if more else newest)
    complete_to = reached.filter(created_at__lt=settled).first()
    # An entry that `reindex` has written since they were read is the newer, and stays.
    SearchEntry.objects.bulk_create(_entries(orders), ignore_conflicts=True)
    if complete_to:
        SearchProgress.objects.update_or_create(pk=1, defaults={"complete_to": complete_to})
    return more


def _entries(orders: Sequence[Order]) -> list[SearchEntry]:
    return [SearchEntry(order.number, text.of(order)) for order in orders]


def _complete_to() -> int:
    return SearchProgress.objects.values_list("complete_to", flat=True).first() or 0


trigger = draining("order search", catch_up)


@every(10)
def index_orders() -> None:
    trigger.notify()
