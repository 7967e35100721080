"""The console on a long history, on PostgreSQL: python -m benchmarks.console [--size N]

With --sqlite it times only the searches, on SQLite.

The orders are spread over 30 days, so the month's chart counts every one. Pages are rendered in
this process, through all the middleware.
"""

import argparse
import statistics
import time
from typing import Any
from urllib.parse import urlencode

from django.db import connections

from benchmarks import buyers
from benchmarks.in_process import django_on, django_on_postgres

LIST = "/admin/orders/order/"
REPEATS = 5

# Of each hundred orders, one is stuck on its refund, ten are cancelled, and the rest confirmed.
SERIES = """
    SELECT n, at, email, address, n % 100 = 0 AS stuck, n % 10 = 5 AS cancelled,
           (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0')
            || '70008000' || lpad(to_hex(n), 12, '0'))::uuid AS uid
    FROM generate_series(1, {size}) n JOIN buyers ON buyer = n % {buyers},
         LATERAL (SELECT to_timestamp({now} - 29 * 86400.0 * ({size} - n) / {size}) AS at) t
"""
ORDERS = {
    "number": "n",
    "id": "uid",
    "created_at": "at",
    "email": "series.email",
    "address": "series.address::jsonb",
    "customer": "'C' || n % 100000",
    "status": "CASE WHEN stuck THEN 'compensating' WHEN cancelled THEN 'cancelled' "
    "ELSE 'confirmed' END",
    "phase": "CASE WHEN stuck THEN 'compensating' WHEN cancelled THEN 'undone' ELSE 'done' END",
    "reason_code": "CASE WHEN stuck THEN 'shipping_refused' WHEN cancelled THEN "
    "(ARRAY['payment_declined', 'out_of_stock', 'payment_expired'])[n % 3 + 1] ELSE '' END",
    "settled_at": "CASE WHEN NOT stuck THEN at END",
    "due_at": "CASE WHEN stuck THEN now() + interval '1 hour' END",
    "step": "CASE WHEN stuck THEN 'charge' ELSE '' END",
    "undos": """(CASE WHEN stuck THEN '{"charge": 5}' ELSE '{}' END)::jsonb""",
    "needs_attention": "stuck",
}
SQLITE_SERIES = """
    WITH RECURSIVE counting(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counting WHERE n < {size})
    SELECT n, email, address FROM counting CROSS JOIN buyers ON buyer = n % {buyers}
"""
SQLITE_ORDERS = {
    "number": "n",
    "id": "printf('%032x', n)",
    "created_at": "datetime('now', '-1 day')",
    "email": "series.email",
    "address": "series.address",
}
PAYMENTS = {"order_id": "uid", "reference": "'ref_' || n", "charged": "NOT cancelled"}


def multiply(alias: str, table: str, series: str, values: dict[str, str]) -> None:
    """Replace a table's one row with a copy for each of the series."""
    connection = connections[alias]
    with connection.cursor() as cursor:
        described = connection.introspection.get_table_description(cursor, table)
        names = [column.name for column in described]
        chosen = ", ".join(values.get(name, f'one."{name}"') for name in names)
        cursor.execute(f"CREATE TEMP TABLE one AS SELECT * FROM {table} LIMIT 1")
        cursor.execute(f"DELETE FROM {table}")
        if on_postgres := connection.vendor == "postgresql":
            cursor.execute("SET statement_timeout = 0")
        cursor.execute(f"INSERT INTO {table} SELECT {chosen} FROM one, ({series}) series")
        if on_postgres:
            cursor.execute(f"VACUUM ANALYZE {table}")  # as autovacuum would have


def fill(size: int) -> Any:
    """Returns a client that is logged in."""
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client

    from tests.support.world import World

    call_command("migrate", verbosity=0)
    with World() as world:
        world.load_products()
        world.buy({"MOUSE": 1, "CABLE": 2})
    sizes = {"size": size, "buyers": buyers.COUNT}
    buyers.store("orders")
    if connections["orders"].vendor == "sqlite":
        multiply("orders", "orders_order", SQLITE_SERIES.format(**sizes), SQLITE_ORDERS)
    else:
        buyers.store("payments")
        series = SERIES.format(**sizes, now=int(time.time()))
        multiply("orders", "orders_order", series, ORDERS)
        multiply("payments", "payments_payment", series, PAYMENTS)
    client = Client(SERVER_NAME="127.0.0.1")
    user = User.objects.create_superuser("bench")
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return client


def time_indexing(size: int) -> None:
    from orders.search import index

    started = time.perf_counter()
    while index.catch_up():
        pass
    print(f"indexing {size:,} stored orders: {time.perf_counter() - started:.1f} s")


def searches() -> dict[str, str]:
    name, email = buyers.everyone()[7]
    terms = {
        "number": "7",
        "e-mail": email.upper(),
        "part of an e-mail": email[2:12],
        "a whole name": name,
        "the commonest whole name": "jose garcia",
        "the commonest surname": "garcia",
        "a surname of 1 in 100": buyers.SURNAMES[8],
        "two letters": "li",
        "what most orders have": "gmail.com",
        "no match": "nobody",
    }
    return {f"search: {what}": f"{LIST}?{urlencode({'q': term})}" for what, term in terms.items()}


def pages(size: int) -> dict[str, str]:
    old = int(time.time()) - 25 * 86400
    return {
        "dashboard, 24 hours": "/admin/",
        "dashboard, 30 days": "/admin/?period=month",
        "list": LIST,
        "list, page 100": f"{LIST}?p={min(100, size // 100)}",
        "needing attention": f"{LIST}?attention=needed",
        "by status": f"{LIST}?status__exact=cancelled",
        "by a status that none has": f"{LIST}?status__exact=paid",
        "by step": f"{LIST}?step=charge",
        "by a step that none is at": f"{LIST}?step=confirm",
        "by reason": f"{LIST}?reason=out_of_stock",
        "by status and reason, no match": f"{LIST}?status__exact=confirmed&reason=out_of_stock",
        "by a day long ago": f"{LIST}?placed={old}-{old + 86400}",
        "failing": f"{LIST}?attention=failing",
        "search by customer": f"{LIST}?q=C7",
        "search by payment reference": f"{LIST}?q=ref_7",
        "an order's page": f"{LIST}100/change/",
    }


def time_pages(client: Any, size: int, urls: dict[str, str]) -> None:
    print(f"{f'{size:,} orders':34}{'median ms':>10}{'worst ms':>10}")
    for name, url in urls.items():
        times = []
        for _ in range(REPEATS):
            started = time.perf_counter()
            assert client.get(url).status_code == 200, url
            times.append(1000 * (time.perf_counter() - started))
        print(f"{name:34}{statistics.median(times):10.0f}{max(times):10.0f}")


def time_bulk_work(client: Any, size: int) -> None:
    from orders.models import JournalEntry

    everything = {"action": "retry", "select_across": 1, "_selected_action": 100, "reason": "Test"}
    page = client.post(f"{LIST}?attention=needed", everything | {"index": 0})
    started = time.perf_counter()
    client.post(f"{LIST}?attention=needed", everything | dict(page.context_data["carried"]))
    seconds = time.perf_counter() - started
    retried = JournalEntry.objects.filter(action="retry").count()
    assert retried == size // 100
    print(f"retrying {retried:,} orders in one action: {seconds:.2f} s")

    week = {
        "first": time.strftime("%F", time.gmtime(time.time() - 6 * 86400)),
        "last": "2999-01-01",
    }
    started = time.perf_counter()
    rows = sum(chunk.count(b"\n") for chunk in client.get(f"{LIST}export/", week)) - 1
    print(f"exporting a week, {rows:,} orders: {time.perf_counter() - started:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=500_000)
    parser.add_argument("--sqlite", action="store_true")
    options = parser.parse_args()
    with django_on() if options.sqlite else django_on_postgres():
        client = fill(size := options.size)
        time_indexing(size)
        time_pages(client, size, searches() | ({} if options.sqlite else pages(size)))
        if not options.sqlite:
            time_bulk_work(client, size)


if __name__ == "__main__":
    main()
