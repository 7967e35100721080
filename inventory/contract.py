"""What other code may ask of inventory."""

from inventory.ledger import audit
from inventory.levels import Level, Miscounted, levels, set_on_hand, set_tracked
from inventory.reservations import Holding, Reserve, holdings, release, reserve

__all__ = [
    "Holding",
    "Level",
    "Miscounted",
    "Reserve",
    "audit",
    "holdings",
    "levels",
    "release",
    "reserve",
    "set_on_hand",
    "set_tracked",
]
