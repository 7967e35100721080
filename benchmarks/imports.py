"""How long a large import or export takes, in how much memory, and what checkout notices.

python -m benchmarks.imports [--size N] [--only sqlite|postgresql]
"""

import argparse
import csv
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from decimal import Decimal

from openpyxl import Workbook

from tests.support.live import SHOP, LiveShop
from tests.support.servers import Postgres, Redis

ADDRESS = {"name": "A Buyer", "line1": "1 Main St", "city": "Austin", "region": "TX"}
ORDER = {
    "email": "buyer@example.com",
    "items": [{"sku": "000000", "quantity": 1}],  # the first SKU that an import locks
    "address": ADDRESS | {"postal_code": "78701", "country": "US"},
    "payment_method": "pm_ok",
}


def rows(size, edition):
    yield ["sku", "name", "price", "description", "stock"]
    for n in range(size):
        description = f"Product number {n}, described in a sentence of the usual length."
        price = Decimal(f"{edition + n % 500}.{n % 100:02}")
        yield [f"{n:06}", f"Product {n}", price, description, 1000 * edition + n]


def write_file(path, size, *, edition):
    if path.suffix == ".xlsx":
        sheet = (workbook := Workbook(write_only=True)).create_sheet()
        for row in rows(size, edition):
            sheet.append(row)
        workbook.save(path)
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows(size, edition))


def run(shop, *args):
    """The command's wall seconds, CPU seconds and peak megabytes, start-up included."""
    start = time.monotonic()
    process = subprocess.Popen([*SHOP, *args], env=shop.environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, args
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def buy(shop):
    start = time.monotonic()
    order = shop.request("POST", "/api/orders/", ORDER, Prefer="wait=10").json()
    assert shop.settled(order["id"])["status"] == "confirmed"
    return time.monotonic() - start


def measure(shop, database, label, *args, buying=False):
    waits = []
    with ThreadPoolExecutor(1) as pool:
        command = pool.submit(run, shop, *args)
        while buying and not command.done():
            waits.append(buy(shop))
            time.sleep(0.2)
    wall, cpu, memory = command.result()
    slowest = f"{max(waits):.2f} s of {len(waits)}" if waits else ""
    print(f"{database:11}{label:26}{wall:7.1f}{cpu:7.1f}{memory:6.0f}  {slowest}", flush=True)


def benchmark(shop, database, size):
    first, second, book = (shop.directory / name for name in ("1.csv", "2.csv", "1.xlsx"))
    write_file(first, size, edition=1)
    write_file(second, size, edition=2)
    write_file(book, size, edition=3)
    measure(shop, database, "create products, CSV", "import_products", first)
    measure(shop, database, "create stock, CSV", "import_stock", first)
    measure(shop, database, "export, XLSX", "export_products", shop.directory / "out.xlsx")
    buy(shop)
    measure(shop, database, "update products, CSV", "import_products", second, buying=True)
    measure(shop, database, "update stock, CSV", "import_stock", second, buying=True)
    measure(shop, database, "update products, XLSX", "import_products", book)
    shop.command("audit")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    options = parser.parse_args()
    print(f"{f'{options.size:,} rows':37}{'wall s':>7}{'CPU s':>7}{'MB':>6}  slowest order")
    for database in [options.only] if options.only else ["sqlite", "postgresql"]:
        with ExitStack() as stack:
            directory, environment = stack.enter_context(tempfile.TemporaryDirectory()), {}
            if database == "postgresql":
                environment["SHOP_DATABASE_URL"] = stack.enter_context(Postgres()).url()
                environment["SHOP_REDIS_URL"] = stack.enter_context(Redis()).url
            shop = stack.enter_context(LiveShop(directory, **environment)).start()
            benchmark(shop, database, options.size)


if __name__ == "__main__":
    main()
