"""The search. It goes through an index of trigrams: FTS5's on SQLite, and GIN on PostgreSQL."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import connections
from django.db.models import Q, Value
from django.db.models.functions import Lower
from django.db.models.lookups import Exact

from orders.models import Order, SearchEntry
from orders.search import index, text

MOST_FOUND = 200
# What many orders have, such as "gmail", is found sooner among the newest than through the index.
NEWEST = 25_000
MOST_UNINDEXED = 1000

INDEXED = {
    "sqlite": """
        SELECT number FROM orders_search JOIN orders_searchentry ON number = orders_search.rowid
        WHERE orders_search MATCH %s AND {holds} ORDER BY orders_search.rowid DESC LIMIT %s
    """,
    # Left to itself, the planner may count on an early match, and read every row to find none.
    "postgresql": """
        WITH hits AS MATERIALIZED (
            SELECT number, text FROM orders_searchentry
            WHERE orders_trigrams(text) COLLATE "C" @> %s::text[]
        )
        SELECT number FROM hits orders_searchentry WHERE {holds} ORDER BY number DESC LIMIT %s
    """,
}


@dataclass(frozen=True, slots=True)
class Found:
    orders: Q
    more: bool = False  # than `MOST_FOUND`, of which these are the newest
    behind: bool = False  # some orders have yet to be indexed, and were not searched


def identified_by(term: str) -> Q:
    """The order with this number or id."""
    number = term.lower().removeprefix("order").removeprefix("no.").lstrip(" #")
    if number.isdecimal() and len(number) < 19:
        return Q(number=int(number))
    with suppress(ValueError):
        return Q(id=UUID(term))
    return Q(pk__in=[])


def find(term: str) -> Found:
    """A whole number, id or e-mail finds only its own. Anything else is looked for as a part."""
    whole = identified_by(term) | Q(Exact(Lower("email"), Lower(Value(term))))
    keyed = Q(customer=term) & ~Q(customer="")
    if Order.objects.filter(whole).exists() or not (needles := text.needles(term)):
        return Found(whole | keyed)
    unindexed = list(index.waiting().order_by("-number")[: MOST_UNINDEXED + 1])
    texts = {order.number: text.of(order) for order in unindexed}
    numbers = _holding(needles, texts)
    if not numbers and len(needles) > 1 and any(map(str.isdigit, term)):
        numbers = _holding(text.needles(text.joined(term)), texts)
    return Found(
        keyed | Q(number__in=numbers[:MOST_FOUND]),
        more=len(numbers) > MOST_FOUND,
        behind=len(unindexed) > MOST_UNINDEXED,
    )


def _holding(needles: list[str], unindexed: dict[int, str]) -> list[int]:
    fresh = {number for number, words in unindexed.items() if all(n in words for n in needles)}
    newest = _among_the_newest(needles)
    stored = newest if len(newest) > MOST_FOUND else _through_the_index(needles)
    return sorted(fresh.union(stored), reverse=True)


def _among_the_newest(needles: Sequence[str]) -> list[int]:
    numbers = SearchEntry.objects.order_by("-number").values_list("number", flat=True)
    holds = [Q(text__contains=needle) for needle in needles]
    newest = numbers.filter(number__gt=(numbers.first() or 0) - NEWEST)
    return list(newest.filter(*holds)[: MOST_FOUND + 1])


def _through_the_index(needles: list[str]) -> list[int]:
    connection, trigrams = connections["orders"], text.trigrams(needles)
    phrases = " ".join(f'"{each}"' for each in trigrams)
    query: Any = phrases if connection.vendor == "sqlite" else trigrams
    holds = " AND ".join(["orders_searchentry.text LIKE %s"] * len(needles))
    with connection.cursor() as cursor:
        cursor.execute(
            INDEXED[connection.vendor].format(holds=holds),
            [query, *(f"%{needle}%" for needle in needles), MOST_FOUND + 1],
        )
        return [number for (number,) in cursor.fetchall()]
