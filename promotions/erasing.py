"""A coupon stays used and the points' ledger still adds up, but neither says for whom."""

from collections.abc import Collection
from typing import Any

from django.db import transaction

from promotions.coupons import disguised
from promotions.models import Account, PointsEntry, Redemption, Spending
from shop.db import bulk
from shop.privacy import Buyer, blank, scrub


def erase(buyer: Buyer) -> None:
    redemptions = Redemption.objects.filter(pk__in=buyer.order_ids)
    scrub(redemptions, customer=disguised, email=disguised)
    scrub(Spending.objects.filter(pk__in=buyer.order_ids), customer=buyer.alias)
    for customer, alias in buyer.aliases.items():
        _rename(customer, alias)
    entries = PointsEntry.objects.filter(customer__in=buyer.aliases.values())
    scrub(entries, reason=blank, key=buyer.drop_if_named)
    scrub(PointsEntry.objects.exclude(key=""), reason=buyer.redact_if_named)


def accounts(customers: Collection[str]) -> list[dict[str, Any]]:
    """Each one's balance and ledger, for the buyer to read."""
    entries = PointsEntry.objects.order_by("pk").values(
        "at", "kind", "points", "order_id", "reason"
    )
    return [
        {
            "customer": account.customer,
            "balance": account.balance,
            "entries": list(entries.filter(customer=account.customer)),
        }
        for account in bulk.fetch(Account, customers)
    ]


@transaction.atomic(using="promotions")
def _rename(customer: str, alias: str) -> None:
    """A late event or return may have opened the alias's account already."""
    held = {
        each.customer: each.balance for each in bulk.fetch(Account, [customer, alias], lock=True)
    }
    if customer in held:
        if alias in held:
            Account.objects.filter(pk=alias).update(balance=sum(held.values()))
        else:
            Account.objects.create(customer=alias, balance=held[customer])
        Account.objects.filter(pk=customer).delete()
        PointsEntry.objects.filter(customer=customer).update(customer=alias)
