"""What other code may ask of promotions."""

from promotions.coupons import Redeem, Terms, add_coupons, redeem, require_a_use, restore, terms
from promotions.erasing import accounts, erase
from promotions.points import Spend, give_back, spend
from promotions.reading import Holding, audit, holdings
from promotions.returns import Settle, settle, settled
from promotions.reversals import Reverse, reverse

__all__ = [
    "Holding",
    "Redeem",
    "Reverse",
    "Settle",
    "Spend",
    "Terms",
    "accounts",
    "add_coupons",
    "audit",
    "erase",
    "give_back",
    "holdings",
    "redeem",
    "require_a_use",
    "restore",
    "reverse",
    "settle",
    "settled",
    "spend",
    "terms",
]
