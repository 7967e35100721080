"""What other code may ask of inventory."""

from inventory.erasing import erase
from inventory.ledger import audit
from inventory.levels import Level, Miscounted, kept_empty, levels, set_on_hand, set_tracked
from inventory.products import check_skus_with
from inventory.reservations import Holding, Reserve, holdings, release, reserve
from inventory.returns import Restock, restock, restocked
from inventory.returns import audit as audit_returns

__all__ = [
    "Holding",
    "Level",
    "Miscounted",
    "Reserve",
    "Restock",
    "audit",
    "audit_returns",
    "check_skus_with",
    "erase",
    "holdings",
    "kept_empty",
    "levels",
    "release",
    "reserve",
    "restock",
    "restocked",
    "set_on_hand",
    "set_tracked",
]
