"""Made-up buyers. As in life, a few names are common and most are rare."""

import json
import random
import re
from functools import cache
from itertools import accumulate, product

from django.db import connections, transaction

COUNT = 100_000

SYLLABLES = re.findall("..", "anbecadeerfigohaisjokelimaneorperasotinüviwa")
MADE_UP = ["".join(parts).title() for parts in product(SYLLABLES, repeat=3)]
random.Random(0).shuffle(MADE_UP)
GIVEN_NAMES = ["José", "Maria", "John", "Zoë", *MADE_UP[:1000]]
SURNAMES = ["García", "Smith", "Müller", "Li", *MADE_UP[1000:]]
DOMAINS = ["gmail.com", "outlook.com", "yahoo.com", "web.de", "example.org"]
STREET = {"line1": "1 Main St", "line2": ""}
ADDRESS = STREET | {"city": "Austin", "region": "TX", "postal_code": "78701", "country": "US"}


@cache
def everyone() -> list[tuple[str, str]]:
    """Each name, with its e-mail."""
    draw = random.Random(1)
    drawn = [
        draw.choices(
            each, cum_weights=list(accumulate(1 / n for n, _ in enumerate(each, 1))), k=COUNT
        )
        for each in (GIVEN_NAMES, SURNAMES, DOMAINS)
    ]
    return [
        (
            f"{given} {surname}",
            f"{given[0]}{surname}{n}@{domain}".encode("ascii", "ignore").decode(),
        )
        for n, (given, surname, domain) in enumerate(zip(*drawn, strict=True))
    ]


def store() -> None:
    """As a table beside the orders, with the words that a search finds each by."""
    from orders.models import Order
    from orders.search import text

    order, rows = Order(), []
    for n, (name, email) in enumerate(everyone()):
        order.email, order.address = email, ADDRESS | {"name": name}
        rows.append((n, order.email, json.dumps(order.address), text.of(order)))
    with transaction.atomic(using="orders"), connections["orders"].cursor() as cursor:
        address = cursor.db.data_types["JSONField"]
        cursor.execute(
            f"CREATE TABLE buyers (buyer integer PRIMARY KEY, email text, address {address}, "
            "words text)"
        )
        cursor.executemany("INSERT INTO buyers VALUES (%s, %s, %s, %s)", rows)
