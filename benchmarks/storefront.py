"""How long the storefront's pages take, and how many queries they run, in a large catalogue.

Requests go through the whole middleware stack in this process, on throwaway databases.
"""

import os
import random
import statistics
import time
from argparse import ArgumentParser
from contextlib import ExitStack

import django
from django.core.management import call_command

from tests.support.servers import Postgres

REPEATS = 11
WORDS = (
    "oak linen steel wool amber slate copper cotton walnut glass folding compact classic travel "
    "kettle lamp tray towel chair basket bottle blanket shelf mirror clock bowl stool rug vase"
)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="how many products")
    parser.add_argument("--postgres", action="store_true", help="instead of SQLite")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).url() if arguments.postgres else ""
        os.environ.update(TEST_POSTGRES_URL=url, DJANGO_SETTINGS_MODULE="tests.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        fill_catalog(arguments.size)
        print(f"{arguments.size:,} products on {'PostgreSQL' if url else 'SQLite'}")
        measure(arguments.size)


def fill_catalog(size: int) -> None:
    from django.db import connections, transaction

    from catalog.models import Product
    from inventory.models import Stock
    from shop.db import bulk

    luck, words = random.Random(1), WORDS.split()

    def phrase(length: int) -> str:
        return " ".join(luck.choices(words, k=length)).capitalize()

    skus = [f"SKU-{n}" for n in range(size)]
    products = [Product(sku=s, name=phrase(3), description=phrase(25), price=1999) for s in skus]
    for alias, rows in [
        ("catalog", products),
        ("inventory", [Stock(sku=sku, available=9) for sku in skus]),
    ]:
        with transaction.atomic(using=alias):
            bulk.insert(rows)
        if connections[alias].vendor == "postgresql":  # as autovacuum would, within a minute
            connections[alias].cursor().execute("VACUUM ANALYZE")


def measure(size: int) -> None:
    from tests.support.faults import statements
    from tests.support.shoppers import Shopper

    buyer = Shopper()
    for n in range(10):
        buyer.add(f"SKU-{n}")
    pages = {
        "Catalogue, first page": "/",
        "Catalogue, last page": f"/?page={size}",
        "Product": f"/products/SKU-{size // 2}/",
        "Cart of ten": "/cart/",
        "Checkout": "/checkout/",
        "Search, common word": "/?q=kettle",
        "Search, three words": "/?q=oak+folding+stool",
        "Search, one SKU": f"/?q=sku-{size - 1}",
        "Search, no match": "/?q=zeppelin",
        "Search, no match, accents": "/?q=théière",
    }
    print(f"{'':<28}{'queries':>8}{'median ms':>11}{'worst ms':>10}")
    for name, url in pages.items():
        with statements() as seen:
            assert buyer.client.get(url).status_code == 200
        times = []
        for _ in range(REPEATS):
            started = time.perf_counter()
            buyer.client.get(url)
            times.append(1000 * (time.perf_counter() - started))
        print(f"{name:<28}{len(seen):>8}{statistics.median(times):>11.1f}{max(times):>10.1f}")


if __name__ == "__main__":
    main()
