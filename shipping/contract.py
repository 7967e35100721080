"""What other code may ask of shipping."""

from shipping.fulfilment import deliver, dispatch
from shipping.holds import hold, release
from shipping.shipments import Holding, Ship, cancel_shipment, create_shipment, holdings

__all__ = [
    "Holding",
    "Ship",
    "cancel_shipment",
    "create_shipment",
    "deliver",
    "dispatch",
    "hold",
    "holdings",
    "release",
]
