from shipping.models.events import InboxEvent, OutboxEvent
from shipping.models.labels import MAX_TRACKING_LENGTH, STANDING, Label
from shipping.models.shipments import LEAVING, Hold, Parcel, Shipment, Withdrawal

__all__ = [
    "LEAVING",
    "MAX_TRACKING_LENGTH",
    "STANDING",
    "Hold",
    "InboxEvent",
    "Label",
    "OutboxEvent",
    "Parcel",
    "Shipment",
    "Withdrawal",
]
