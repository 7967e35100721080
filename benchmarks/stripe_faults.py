"""Orders through a Stripe double that drops 20% of requests, loses 20% of replies, and delays or
breaks some of the rest. Exits 1 unless the double's ledger and the shop's agree on every order.

The engine and the SDK are real, and the clock is the tests', so backoff takes no time.
"""

import os
import sys
from argparse import ArgumentParser
from collections import Counter

import django
from django.core.management import call_command


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="how many orders")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    os.environ.pop("TEST_POSTGRES_URL", None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # throwaway databases
    django.setup()
    call_command("migrate", verbosity=0)
    rows, disagreements = weather(arguments.size, arguments.seed)
    for name, value in rows.items():
        print(f"{name:<44}{value:>12,}")
    print(*disagreements, sep="\n", end="\n" if disagreements else "")
    return bool(disagreements)


def weather(size: int, seed: int) -> tuple[dict[str, int], list[str]]:
    from orders.models import Order
    from payments import contract as payments
    from tests.gateways.storm import Storm
    from tests.gateways.support import on_stripe
    from tests.support.world import World

    with World() as world, on_stripe() as double:
        storm = Storm(world, double, seed)
        storm.run(size)
        disagreements = list(storm.disagreements())
        orders, ours = list(Order.objects.all()), list(payments.holdings())
    theirs = {order.id: double.kept(order.id) for order in orders}
    endings = Counter(f"{order.status} {order.reason_code}" for order in orders)
    cancelled = [theirs[order.id] for order in orders if order.status == "cancelled"]
    return {
        "Orders": len(orders),
        **{f"  {ending}": count for ending, count in endings.most_common()},
        "Requests, until every order had settled": storm.faults.total(),
        "  dropped": storm.faults["drop"],
        "  reply lost": storm.faults["lose"],
        "  answered 500": storm.faults["500"] + storm.faults["500 late"],
        "  delayed": storm.faults["delay"],
        "Confirms that arrived after the undo": storm.late["confirm"],
        "Cents charged, by Stripe's ledger": sum(paid for paid, _ in theirs.values()),
        "Cents charged, by ours": sum(payment.amount for payment in ours if payment.charged),
        "Cents refunded, by Stripe's ledger": sum(back for _, back in theirs.values()),
        "Cents refunded, by ours": sum(payment.balance.refunded for payment in ours),
        "Orders charged twice": sum(theirs[order.id][0] > order.total for order in orders),
        "Cents kept for cancelled orders": sum(paid - back for paid, back in cancelled),
        "Disagreements": len(disagreements),
    }, disagreements


if __name__ == "__main__":
    sys.exit(main())
