from argparse import ArgumentParser
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.template.defaultfilters import pluralize
from tqdm import tqdm

from orders.audit import audit
from orders.management.failing import in_words
from orders.models import Order
from shop.db import clock
from shop.values.findings import Finding


class Command(BaseCommand):
    help = "Checks the databases against each other and the gateway. Exits 1 if they disagree."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--gateway-days",
            type=int,
            metavar="N",
            help="compare only the last N days with the gateway's ledger (default: all)",
        )

    def handle(self, *args: Any, gateway_days: int | None, **options: Any) -> None:
        since = None if gateway_days is None else clock.now() - timedelta(days=gateway_days)
        count = 0
        with in_words():
            total = Order.objects.count()
            with tqdm(total=total, unit=" orders", disable=None, leave=False) as bar:
                for finding in audit(gateway_since=since, progress=bar.update):
                    count += 1
                    bar.clear()
                    self.stdout.write(str(_numbered(finding)))
        if count:
            raise CommandError(f"{count} finding{pluralize(count)}.")
        self.stdout.write(f"{total} order{pluralize(total)} checked: everything agrees.")


def _numbered(finding: Finding) -> Finding:
    """People know an order by its number, and the API and the other databases by its id."""
    if finding.order_id and (order := Order.objects.filter(id=finding.order_id).first()):
        return replace(finding, subject=finding.subject or f"{order} ({order.id})")
    return finding
