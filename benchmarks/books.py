"""The books. A part of `benchmarks.history`, whose orders have an invoice and two tax rates."""

import tempfile
import time
from pathlib import Path

from benchmarks.in_process import heading, staff, time_command, time_pages

BOOKS = "/admin/orders/invoice/books/"


def measure(size: int) -> None:
    heading("Books")
    day = time.strftime("%F", time.gmtime(time.time() - 6 * 86400))
    url = f"{BOOKS}?first={day}&last={day}"
    pages = {"totals": url, "CSV": f"{url}&format=csv", "XLSX": f"{url}&format=xlsx"}
    named = {f"a day's {size // 29:,} orders, {what}": url for what, url in pages.items()}
    time_pages(staff(), named, repeats=1)
    with tempfile.TemporaryDirectory() as directory:
        file, always = Path(directory, "books.csv"), ("--from=2000-01-01", "--to=2999-01-01")
        time_command(f"export_books, all {size:,} as CSV", "export_books", file, *always)
