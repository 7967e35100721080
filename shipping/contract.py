"""What other code may ask of shipping, and what a plugin's carrier is written with."""

from shipping.carriers import (
    Carrier,
    CarrierError,
    CarrierRefusal,
    Consignment,
    LabelCarrier,
    Postage,
    Quote,
)
from shipping.erasing import erase
from shipping.fulfilment import correct_tracking_number, deliver, dispatch
from shipping.holds import hold, release
from shipping.labels import request_label, revoke_label
from shipping.postage import Open, buy_label, open_label, store_label, void_label
from shipping.reading import (
    Holding,
    LabelHolding,
    SentParcel,
    addresses,
    audit_labels,
    holdings,
    label_holdings,
    unsettled_labels,
)
from shipping.shipments import Ship, cancel_shipment, create_shipment, readdress
from shipping.subscribers import hold_for
from shipping.tracking import Scan, report_scan
from shipping.withdrawals import Withdraw, restore_units, withdraw_units

__all__ = [
    "Carrier",
    "CarrierError",
    "CarrierRefusal",
    "Consignment",
    "Holding",
    "LabelCarrier",
    "LabelHolding",
    "Open",
    "Postage",
    "Quote",
    "Scan",
    "SentParcel",
    "Ship",
    "Withdraw",
    "addresses",
    "audit_labels",
    "buy_label",
    "cancel_shipment",
    "correct_tracking_number",
    "create_shipment",
    "deliver",
    "dispatch",
    "erase",
    "hold",
    "hold_for",
    "holdings",
    "label_holdings",
    "open_label",
    "readdress",
    "release",
    "report_scan",
    "request_label",
    "restore_units",
    "revoke_label",
    "store_label",
    "unsettled_labels",
    "void_label",
    "withdraw_units",
]
