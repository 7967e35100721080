"""How long the catalogue's pages take, and how many queries they run, in a large catalogue.

Requests go through the whole middleware stack in this process, on throwaway databases. Names and
descriptions share 30 words, so every word is in more than half of them: the worst case for search.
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
    "kettle lamp tray towel chair basket bottle blanket shelf mirror clock bowl stool rug vase 茶碗"
)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="how many SKUs")
    parser.add_argument("--variants", type=int, default=15, help="in each group; 1 for no groups")
    parser.add_argument("--postgres", action="store_true", help="instead of SQLite")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).url() if arguments.postgres else ""
        os.environ.update(TEST_POSTGRES_URL=url, DJANGO_SETTINGS_MODULE="tests.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        database = "PostgreSQL" if url else "SQLite"
        print(f"{arguments.size:,} SKUs, {arguments.variants} to a tile, on {database}")
        fill_catalog(arguments.size, arguments.variants)
        measure(arguments.size)


def fill_catalog(size: int, variants: int) -> None:
    from django.db import connections, transaction

    from catalog.models import Image, Product, ProductGroup
    from catalog.tiles import reindexing
    from inventory import contract as inventory
    from shop.db import bulk

    luck, words = random.Random(1), WORDS.split()

    def phrase(length: int) -> str:
        return " ".join(luck.choices(words, k=length)).capitalize()

    groups, products, images = [], [], []
    for first in range(1, size + 1, variants):
        texts = {"name": phrase(3), "description": phrase(25)}
        shared = texts | {"price": 1999, "categories": [f"Home > {phrase(1)}"]}
        if variants > 1:
            groups.append(ProductGroup(pk=first, handle=f"group-{first}", **texts))
            shared |= {"group_id": first, "description": ""}
        for n in range(first, min(first + variants, size + 1)):
            options = [["Size", f"{n % 5}"], ["Colour", f"{n // 5}"]] if variants > 1 else []
            products.append(Product(sku=f"SKU-{n}", options=options, **shared))
        owner = {"group_id" if variants > 1 else "product_id": first}
        images.append(Image(name=f"{first}.jpg", state="ready", **owner))
    skus = [product.sku for product in products]
    ProductGroup.objects.bulk_create(groups, batch_size=1000)
    for what in ("Indexing them", "Finding them unchanged"):
        with reindexing(skus):
            bulk.insert(products, skip_existing=True)
            started = time.perf_counter()
        print(f"{what}: {time.perf_counter() - started:.1f} s")
    with transaction.atomic(using="catalog"):
        bulk.insert(images)
    inventory.set_on_hand(dict.fromkeys(skus, 9), actor="benchmark")
    for alias in ("catalog", "inventory"):
        if connections[alias].vendor == "postgresql":  # as autovacuum would, within a minute
            connections[alias].cursor().execute("VACUUM ANALYZE")


def measure(size: int) -> None:
    from tests.support.faults import statements
    from tests.support.shoppers import Shopper

    buyer = Shopper()
    for n in range(1, 11):
        buyer.add(f"SKU-{n}")
    pages = {
        "Catalogue, first page": "/",
        "Catalogue, last page": f"/?page={size}",
        "Category, last page": f"/categories/home/?page={size}",
        "Small category": "/categories/home/kettle/",
        "Product": f"/products/SKU-{size // 2}/",
        "Cart of ten": "/cart/",
        "Checkout": "/checkout/",
        "Search, common word": "/?q=kettles",
        "Search, three words": "/?q=oak+folding+stool",
        "Search, one letter": "/?q=s",
        "Search, Japanese": "/?q=茶碗",
        "Search, one SKU": f"/?q=sku-{size - 1}",
        "Search, no match": "/?q=zeppelin",
        "Search, no match, accents": "/?q=théière",
        "API, products": "/api/products/",
        "API, a category": "/api/products/?category=Home > Kettle",
        "API, an empty category": "/api/products/?category=Garden",
        "API, groups": "/api/product-groups/?limit=5",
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
