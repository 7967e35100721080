"""The demo's coupons."""

from decimal import Decimal

from promotions import contract as promotions
from shop.values import money

CODES = TEN_PERCENT, FLAT = "WELCOME10", "TAKE100"


def load() -> None:
    amount, minimum = money.to_minor(Decimal(100)), money.to_minor(Decimal(500))
    promotions.add_coupons(
        [
            promotions.Terms(TEN_PERCENT, percent_off=Decimal(10)),
            promotions.Terms(FLAT, amount_off=amount, minimum_order=minimum),
        ]
    )
