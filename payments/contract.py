"""What other code may ask of payments."""

from payments.by_hand import hand_back, record, take_over
from payments.charging import charge
from payments.gateway import Charge
from payments.reading import Holding, Statement, holdings, order_with_reference, statement
from payments.reconciliation import audit
from payments.refunding import refund
from payments.returns import retry as retry_returns
from payments.units import rounding_unit

__all__ = [
    "Charge",
    "Holding",
    "Statement",
    "audit",
    "charge",
    "hand_back",
    "holdings",
    "order_with_reference",
    "record",
    "refund",
    "retry_returns",
    "rounding_unit",
    "statement",
    "take_over",
]
