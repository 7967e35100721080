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


def store(alias: str) -> None:
    rows = [
        (n, email, json.dumps(ADDRESS | {"name": name}))
        for n, (name, email) in enumerate(everyone())
    ]
    with transaction.atomic(using=alias), connections[alias].cursor() as cursor:
        cursor.execute("CREATE TABLE buyers (buyer integer PRIMARY KEY, email text, address text)")
        cursor.executemany("INSERT INTO buyers VALUES (%s, %s, %s)", rows)
