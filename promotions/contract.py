"""What other code may ask of promotions."""

from promotions.coupons import Redeem, Terms, add_coupons, redeem, restore, terms
from promotions.points import Spend, give_back, spend
from promotions.reading import Holding, audit, holdings
from promotions.returns import Settle, settle, settled

__all__ = [
    "Holding",
    "Redeem",
    "Settle",
    "Spend",
    "Terms",
    "add_coupons",
    "audit",
    "give_back",
    "holdings",
    "redeem",
    "restore",
    "settle",
    "settled",
    "spend",
    "terms",
]
