"""What other code may ask of payments, and what a plugin needs to be a gateway."""

from payments.balance import Balance
from payments.by_hand import hand_back, record, take_over
from payments.charging import charge, deadline
from payments.erasing import erase
from payments.gateway import (
    Charge,
    DisputeState,
    Gateway,
    GatewayError,
    GatewayRefusal,
    LedgerEntry,
    NoSuchPayment,
    RefundState,
    RemoteDispute,
    RemotePayment,
    RemoteRefund,
    State,
    rounding_unit,
)
from payments.gateway_events import report
from payments.movements import Moved, movements, movements_after_charge
from payments.reading import (
    DisputeLine,
    Holding,
    RefundLine,
    Statement,
    has_unsent_events,
    holdings,
    order_with_reference,
    refunded,
    reversals,
    statement,
    statements,
    unbalanced,
)
from payments.reconciliation import audit
from payments.refunding import refund
from payments.returns import Owe, debts, record_debts, refundable
from payments.returns import retry as retry_refunds
from payments.testing import DisputesContract, GatewayContract

__all__ = [
    "Balance",
    "Charge",
    "DisputeLine",
    "DisputeState",
    "DisputesContract",
    "Gateway",
    "GatewayContract",
    "GatewayError",
    "GatewayRefusal",
    "Holding",
    "LedgerEntry",
    "Moved",
    "NoSuchPayment",
    "Owe",
    "RefundLine",
    "RefundState",
    "RemoteDispute",
    "RemotePayment",
    "RemoteRefund",
    "State",
    "Statement",
    "audit",
    "charge",
    "deadline",
    "debts",
    "erase",
    "hand_back",
    "has_unsent_events",
    "holdings",
    "movements",
    "movements_after_charge",
    "order_with_reference",
    "record",
    "record_debts",
    "refund",
    "refundable",
    "refunded",
    "report",
    "retry_refunds",
    "reversals",
    "rounding_unit",
    "statement",
    "statements",
    "take_over",
    "unbalanced",
]
