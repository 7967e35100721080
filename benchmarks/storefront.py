"""A large catalogue's pages, search, admin and API: python -m benchmarks.storefront [--sqlite]

Names and descriptions share 30 words, so every word is in more than half of them: the worst case
for search. One tile in a hundred is not on sale.
"""

import io
import random
import time
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.db import connections, transaction

from benchmarks.in_process import (
    django_on,
    heading,
    staff,
    time_form,
    time_json,
    time_pages,
    timed,
)

WORDS = (
    "oak linen steel wool amber slate copper cotton walnut glass folding compact classic travel "
    "kettle lamp tray towel chair basket bottle blanket shelf mirror clock bowl stool rug vase 茶碗"
)
PRODUCTS, GROUPS = "/admin/catalog/product/", "/admin/catalog/productgroup/"


def fill(size: int, variants: int) -> None:
    from catalog.models import Image, Product, ProductGroup
    from catalog.tiles import reindexing
    from inventory.models import Stock
    from shop.db import bulk

    luck, words = random.Random(1), WORDS.split()

    def phrase(length: int) -> str:
        return " ".join(luck.choices(words, k=length)).capitalize()

    groups, products, images = [], [], []
    for tile, first in enumerate(range(1, size + 1, variants)):
        texts = {"name": phrase(3), "description": phrase(25)}
        shared = texts | {"price": 1999, "categories": [f"Home > {phrase(1)}"]}
        shared["active"] = tile % 100 != 77
        if variants > 1:
            groups.append(ProductGroup(pk=first, handle=f"group-{first}", **texts))
            shared |= {"group_id": first, "description": ""}
        for n in range(first, min(first + variants, size + 1)):
            options = [["Size", f"{n % 5}"], ["Colour", f"{n // 5}"]] if variants > 1 else []
            products.append(Product(sku=f"SKU-{n}", options=options, **shared))
        owner = {"group_id" if variants > 1 else "product_id": first}
        images.append(Image(name=f"{first}.jpg", state="ready", **owner))
    skus = [product.sku for product in products]
    with reindexing(skus):
        ProductGroup.objects.bulk_create(groups, batch_size=1000)
        bulk.insert(products)
        bulk.insert(images)
    with transaction.atomic(using="inventory"):
        bulk.insert([Stock(sku=sku, available=9) for sku in skus])
    for alias in ("catalog", "inventory"):
        if connections[alias].vendor == "postgresql":  # as autovacuum would, within a minute
            connections[alias].cursor().execute("VACUUM ANALYZE")
    if connections["catalog"].vendor == "postgresql":
        restart = f"ALTER TABLE catalog_productgroup ALTER id RESTART WITH {size + 1}"
        connections["catalog"].cursor().execute(restart)


def buyers_pages(size: int) -> dict[str, str]:
    return {
        "first page": "/",
        "last page": f"/?page={size}",
        "a category, last page": f"/categories/home/?page={size}",
        "a small category": "/categories/home/kettle/",
        "a product": f"/products/SKU-{size // 2}/",
        "a cart of ten": "/cart/",
        "checkout": "/checkout/",
        "search, a common word": "/?q=kettles",
        "search, three words": "/?q=oak+folding+stool",
        "search, six words": "/?q=wool+amber+glass+towels+shelves+rug",
        "search, one letter": "/?q=s",
        "search, Japanese": "/?q=茶碗",
        "search, one SKU": f"/?q=sku-{size - 1}",
        "search, the start of many SKUs": "/?q=sku-1",
        "search, no match": "/?q=théière",
        "API, products": "/api/products/",
        "API, a category": "/api/products/?category=Home > Kettle",
        "API, a category of everything": "/api/products/?category=Home",
        "API, an empty category": "/api/products/?category=Garden",
        "API, five groups": "/api/product-groups/?limit=5",
    }


def staffs_pages(size: int) -> dict[str, str]:
    return {
        "admin, products": PRODUCTS,
        "admin, products, page 90": f"{PRODUCTS}?p={min(90, size // 100)}",
        "admin, products not on sale": f"{PRODUCTS}?active__exact=0",
        "admin, products by name": f"{PRODUCTS}?o=2",
        "admin, products, a common word": f"{PRODUCTS}?q=kettle",
        "admin, products, three words": f"{PRODUCTS}?q=oak+folding+stool",
        "admin, products, one SKU": f"{PRODUCTS}?q=sku-{size - 1}",
        "admin, products, no match": f"{PRODUCTS}?q=zeppelin",
        "admin, a product": f"{PRODUCTS}7/change/",
        "admin, groups": GROUPS,
        "admin, groups, a common word": f"{GROUPS}?q=kettle",
        "admin, groups, no match": f"{GROUPS}?q=zeppelin",
        "admin, stock": "/admin/inventory/stock/",
        "admin, stock, one SKU": f"/admin/inventory/stock/?q=sku-{size - 1}",
        "API with a login, a category": "/api/products/?category=Home > Kettle",
        "API with a login, an empty category": "/api/products/?category=Garden",
    }


def time_a_large_group(client: Any, buyer: Any) -> None:
    from catalog.models import ProductGroup

    sizes, colours = ", ".join(map(str, range(36, 46))), ", ".join(WORDS.split()[:10])
    typed = {"name": "Boot", "handle": "boot", "new_price": "89.00"}
    typed["new_options"] = f"Size: {sizes}\nColour: {colours}"
    time_form("admin, make 100 variants", client, f"{GROUPS}add/", **typed)
    page = f"{GROUPS}{ProductGroup.objects.get(handle='boot').pk}/change/"
    prices = {f"variants-{n}-{field}": 79 for n in range(40) for field in ("price", "on_hand")}
    time_form("admin, change 40 of them", client, page, **prices)
    time_pages(buyer, {"their page": "/groups/boot/", "API, them": "/api/product-groups/boot/"})


def time_an_upload(client: Any) -> None:
    from PIL import Image

    from tests.admin.staff import filled

    bands = [Image.effect_noise((400, 300), 60).resize((4000, 3000)) for _ in "RGB"]
    Image.merge("RGB", bands).save(photo := io.BytesIO(), "JPEG", quality=92)
    photo.name, url = "photo.jpg", f"{PRODUCTS}7/change/"
    photo.seek(0)
    form = filled(client.get(url))
    (place,) = form["images-INITIAL_FORMS"]
    form |= {f"images-{place}-upload": photo, "images-TOTAL_FORMS": int(place) + 1}
    timed("admin, upload a photo of 12 megapixels", partial(client.post, url, form), status=302)


def time_syncing(client: Any) -> None:
    skus = [f"ERP-{number:04}" for number in range(1000)]
    mug = {"name": "Stoneware mug", "description": "Safe in the dishwasher. " * 9}
    mugs = [mug | {"sku": sku, "categories": [f"Kitchen > Shelf {sku[-1]}"]} for sku in skus]
    for what, price in [("new", "12.50"), ("changed", "13.00"), ("unchanged", "13.00")]:
        rows = [each | {"price": price} for each in mugs]
        time_json(f"API, 1,000 {what} products", client.put, "/api/products/", rows)
    for what, on_hand in [("new", 40), ("changed", 35)]:
        rows = [{"sku": sku, "on_hand": on_hand} for sku in skus]
        time_json(f"API, 1,000 {what} stock levels", client.put, "/api/stock/", rows)


def measure(size: int, *, changes: bool = True) -> None:
    from tests.support.shoppers import Shopper
    from tests.support.world import World

    buyer, client = Shopper(), staff()
    for n in range(1, 11):
        buyer.add(f"SKU-{n}")
    time_pages(buyer.client, buyers_pages(size))
    time_pages(client, staffs_pages(size))
    if changes:
        with World():
            time_a_large_group(client, buyer.client)
            time_an_upload(client)
            time_syncing(client)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="how many SKUs")
    parser.add_argument("--variants", type=int, default=15, help="in each group; 1 for no groups")
    parser.add_argument("--sqlite", action="store_true")
    options = parser.parse_args()
    with django_on(database := "sqlite" if options.sqlite else "postgresql"):
        started = time.monotonic()
        fill(options.size, options.variants)
        print(f"Loaded {database} in {time.monotonic() - started:.0f} s")
        heading(f"{options.size:,} SKUs, {options.variants} to a tile")
        measure(options.size)


if __name__ == "__main__":
    main()
