"""What other code may ask of inventory."""

from inventory.ledger import audit
from inventory.levels import Level, Miscounted, levels, set_on_hand, set_tracked
from inventory.products import check_skus_with
from inventory.reservations import Holding, Reserve, holdings, release, reserve

__all__ = [
    "Holding",
    "Level",
    "Miscounted",
    "Reserve",
    "audit",
    "check_skus_with",
    "holdings",
    "levels",
    "release",
    "reserve",
    "set_on_hand",
    "set_tracked",
]
