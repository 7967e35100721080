"""What other code may ask of promotions."""

from promotions.coupons import Offer, Redeem, add_coupons, offer, redeem, restore
from promotions.points import Spend, give_back, spend
from promotions.reading import Holding, audit, holdings

__all__ = [
    "Holding",
    "Offer",
    "Redeem",
    "Spend",
    "add_coupons",
    "audit",
    "give_back",
    "holdings",
    "offer",
    "redeem",
    "restore",
    "spend",
]
