"""How long an ERP waits for 1,000 products or stock levels: `python -m benchmarks.sync`."""

import time
from tempfile import TemporaryDirectory

from tests.support.live import LiveShop

SKUS = [f"ERP-{number:04}" for number in range(1000)]


def products(price):
    return [
        {
            "sku": sku,
            "name": f"Stoneware mug {sku}",
            "description": "Thrown by hand, and safe in the dishwasher. " * 5,
            "price": price,
            "weight_grams": 350,
            "categories": [f"Kitchen > Shelf {sku[-1]}"],
        }
        for sku in SKUS
    ]


def levels(on_hand):
    return [{"sku": sku, "on_hand": on_hand} for sku in SKUS]


def main():
    with TemporaryDirectory() as directory, LiveShop(directory) as shop:
        shop.start()
        for what, path, rows in [
            ("new products", "products", products("12.50")),
            ("changed products", "products", products("13.00")),
            ("unchanged products", "products", products("13.00")),
            ("new levels", "stock", levels(40)),
            ("changed levels", "stock", levels(35)),
        ]:
            started = time.perf_counter()
            shop.request("PUT", f"/api/{path}/", rows).raise_for_status()
            print(f"{len(rows):,} {what}: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    main()
