"""How long a large import or export takes, in how much memory, and what checkout notices.

python -m benchmarks.imports [--size N] [--only sqlite|postgresql] [--file shopify|...]

The moving-in files have five variants to a group. They name no images, so nothing is fetched.
CPU time includes PostgreSQL's.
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
from itertools import product
from pathlib import Path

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
SIZES = ["XS", "S", "M", "L", "XL"]
UNREAD = [f"Column {n}" for n in range(30)]


def rows(size, edition):
    yield ["sku", "name", "price", "description", "stock"]
    for n in range(size):
        description = f"Product number {n}, described in a sentence of the usual length."
        price = Decimal(f"{edition + n % 500}.{n % 100:02}")
        yield [f"{n:06}", f"Product {n}", price, description, 1000 * edition + n]


def variants(size):
    """Each with its group's number, its option, and its group's description."""
    for n in range(size):
        text = f"<p>Shirt number {n // 5}. {'Cut from linen, and <b>light</b> to wear. ' * 8}</p>"
        yield n, n // 5, SIZES[n % 5], text


def shopify_rows(size):
    head = ["Title", "Body (HTML)", "Vendor", "Type", "Published", "Status", "Option1 Name"]
    own = ["SKU", "Grams", "Inventory Tracker", "Inventory Qty", "Inventory Policy", "Price"]
    own += ["Compare At Price", "Requires Shipping", "Taxable", "Image"]
    yield ["Handle", *head, "Option1 Value", *(f"Variant {h}" for h in own), "Image Src", *UNREAD]
    for n, group, option, text in variants(size):
        first = [f"Shirt {group}", text, "Flax", f"Kind {group % 50}", "true", "active", "Size"]
        stock = ["shopify" if group % 2 else "", n % 90, "deny"]
        sold = [f"S{n:06}", 150 + n % 99, *stock, f"{9 + group % 500}.90", "999.00", "true", "true"]
        blanks = [""] * (len(UNREAD) + 2)
        yield [f"shirt-{group}", *([""] * len(head) if n % 5 else first), option, *sold, *blanks]


def woocommerce_rows(size):
    head = ["ID", "Type", "SKU", "Name", "Published", "Description", "Tax status", "Tax class"]
    head += ["In stock?", "Stock", "Weight (kg)", "Sale price", "Regular price", "Categories"]
    yield [*head, "Parent", "Attribute 1 name", "Attribute 1 value(s)", "Images", *UNREAD]
    blanks = [""] * (len(UNREAD) + 1)
    for n, group, option, text in variants(size):
        if n % 5 == 0:
            named = [
                size + group,
                "variable",
                f"W-{group}",
                f"Shirt {group}",
                1,
                text,
                "taxable",
                "",
            ]
            kind = f"Clothing > Kind {group % 50}"
            yield [*named, 1, "", ".25", "", "", kind, "", "Size", ", ".join(SIZES), *blanks]
        named = [
            n,
            "variation",
            f"W{n:06}",
            f"Shirt {group} - {option}",
            1,
            "",
            "taxable",
            "parent",
        ]
        sold = [1, n % 90, "", f"{9 + group % 500}.90", "999", ""]
        yield [*named, *sold, f"W-{group}", "Size", option, *blanks]


FILES = {"plain": None, "shopify": shopify_rows, "woocommerce": woocommerce_rows}


def write_file(path, rows):
    if path.suffix == ".xlsx":
        sheet = (workbook := Workbook(write_only=True)).create_sheet()
        for row in rows:
            sheet.append(row)
        workbook.save(path)
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)


def run(shop, *args):
    """The command's wall seconds, CPU seconds and peak megabytes, start-up included."""
    start = time.monotonic()
    process = subprocess.Popen([*SHOP, *args], env=shop.environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, args
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def server_seconds(shop):
    """PostgreSQL's CPU time for the connections that have closed, such as a command's."""
    if not shop.postgres:
        return 0
    time.sleep(0.5)  # for it to notice
    fields = Path(f"/proc/{shop.postgres.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def buy(shop):
    start = time.monotonic()
    order = shop.request("POST", "/api/orders/", ORDER, Prefer="wait=10").json()
    assert shop.settled(order["id"])["status"] == "confirmed"
    return time.monotonic() - start


def measure(shop, database, label, *args, buying=False):
    waits, before = [], server_seconds(shop)
    with ThreadPoolExecutor(1) as pool:
        command = pool.submit(run, shop, *args)
        while buying and not command.done():
            waits.append(buy(shop))
            time.sleep(0.2)
    wall, cpu, memory = command.result()
    cpu += server_seconds(shop) - before
    slowest = f"{max(waits):.2f} s of {len(waits)}" if waits else ""
    print(f"{database:11}{label:26}{wall:7.1f}{cpu:7.1f}{memory:6.0f}  {slowest}", flush=True)


def benchmark(shop, database, size):
    first, second, book = (shop.directory / name for name in ("1.csv", "2.csv", "1.xlsx"))
    write_file(first, rows(size, 1))
    write_file(second, rows(size, 2))
    write_file(book, rows(size, 3))
    measure(shop, database, "create products, CSV", "import_products", first)
    measure(shop, database, "create stock, CSV", "import_stock", first)
    measure(shop, database, "export, XLSX", "export_products", shop.directory / "out.xlsx")
    buy(shop)
    measure(shop, database, "update products, CSV", "import_products", second, buying=True)
    measure(shop, database, "update stock, CSV", "import_stock", second, buying=True)
    measure(shop, database, "update products, XLSX", "import_products", book)
    shop.command("audit")


def move_in(shop, database, name, rows):
    file, export = shop.directory / f"{name}.csv", shop.directory / "export.csv"
    write_file(file, rows)
    measure(shop, database, f"{name}, products", "import_products", file)
    measure(shop, database, f"{name}, stock", "import_stock", file)
    measure(shop, database, f"{name}, again", "import_products", file)
    measure(shop, database, "export, CSV", "export_products", export)
    measure(shop, database, "import the export", "import_products", export)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    parser.add_argument("--file", choices=FILES)
    options = parser.parse_args()
    print(f"{f'{options.size:,} rows':37}{'wall s':>7}{'CPU s':>7}{'MB':>6}  slowest order")
    databases = [options.only] if options.only else ["sqlite", "postgresql"]
    for database, name in product(databases, [options.file] if options.file else FILES):
        with ExitStack() as stack:
            directory, environment = stack.enter_context(tempfile.TemporaryDirectory()), {}
            postgres = None
            if database == "postgresql":
                postgres = stack.enter_context(Postgres())
                environment["SHOP_DATABASE_URL"] = postgres.url()
                environment["SHOP_REDIS_URL"] = stack.enter_context(Redis()).url
            shop = stack.enter_context(LiveShop(directory, **environment)).start()
            shop.postgres = postgres
            if FILES[name]:
                move_in(shop, database, name, FILES[name](options.size))
            else:
                benchmark(shop, database, options.size)


if __name__ == "__main__":
    main()
