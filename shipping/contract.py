"""What other code may ask of shipping."""

from shipping.fulfilment import correct_tracking_number, deliver, dispatch
from shipping.holds import hold, release
from shipping.reading import Holding, SentParcel, holdings
from shipping.shipments import Ship, cancel_shipment, create_shipment
from shipping.withdrawals import Withdraw, restore_units, withdraw_units

__all__ = [
    "Holding",
    "SentParcel",
    "Ship",
    "Withdraw",
    "cancel_shipment",
    "correct_tracking_number",
    "create_shipment",
    "deliver",
    "dispatch",
    "hold",
    "holdings",
    "release",
    "restore_units",
    "withdraw_units",
]
