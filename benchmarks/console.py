"""The order search, the dashboard and the order list. A part of `benchmarks.history`."""

import time
from functools import partial
from typing import Any
from urllib.parse import urlencode

from benchmarks import buyers
from benchmarks.in_process import heading, staff, time_pages, timed

LIST = "/admin/orders/order/"


def searches() -> dict[str, str]:
    name, email = buyers.everyone()[7]
    terms = {
        "number": "7",
        "e-mail": email.upper(),
        "part of an e-mail": email[2:12],
        "a whole name": name,
        "the commonest whole name": "jose garcia",
        "a common whole name": "john müller",
        "the commonest surname": "garcia",
        "a surname of 1 in 100": buyers.SURNAMES[8],
        "a surname of 1 in 1,000": buyers.SURNAMES[100],
        "a rare surname": buyers.SURNAMES[5000],
        "a common name with a rare one": f"maria {buyers.SURNAMES[300]}",
        "common names that never meet": "smith garcia",
        "two letters": "li",
        "what most orders have": "gmail.com",
        "customer": "C7",
        "payment reference": "ref_7",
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
        "by a step that none is at": f"{LIST}?step=confirm",
        "by reason": f"{LIST}?reason=out_of_stock",
        "by status and reason, no match": f"{LIST}?status__exact=confirmed&reason=out_of_stock",
        "by a day long ago": f"{LIST}?placed={old}-{old + 86400}",
        "failing": f"{LIST}?attention=failing",
        "with a return": f"{LIST}?returns=accepted",
        "an order's page": f"{LIST}100/change/",
    }


def time_bulk_work(client: Any, size: int) -> None:
    from orders.models import JournalEntry, Order

    url = f"{LIST}?attention=needed"
    everything = {"action": "retry", "select_across": 1, "_selected_action": 100, "reason": "Test"}
    carried = dict(client.post(url, everything | {"index": 0}).context_data["carried"])
    timed(f"retry {size // 100:,} in one action", partial(client.post, url, everything | carried))
    assert JournalEntry.objects.filter(action="retry").count() >= size // 100
    # Or the parts that follow would do those retries.
    Order.objects.filter(needs_attention=True).update(due_at="2999-01-01T00:00Z")

    day = time.strftime("%F", time.gmtime(time.time() - 6 * 86400))
    days = {"first": day, "last": day}
    timed(f"export a day's {size // 29:,}", lambda: client.get(f"{LIST}export/", days).getvalue())


def measure(size: int) -> None:
    from orders.search import index

    heading("Console")
    timed(f"index {index.BATCH_SIZE:,} orders for search", index.catch_up, repeats=3)
    while index.catch_up():
        pass
    time_pages(client := staff(), searches() | pages(size), repeats=5)
    time_bulk_work(client, size)
