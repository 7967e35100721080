from orders.models.audits import AuditRun
from orders.models.labels import LabelPurchase
from orders.models.orders import (
    UNSETTLED,
    Attention,
    Dismissal,
    InboxEvent,
    JournalEntry,
    Order,
    OutboxEvent,
    Status,
    new_secret,
    to_ship,
    units_of,
)
from orders.models.returns import Return

__all__ = [
    "UNSETTLED",
    "Attention",
    "AuditRun",
    "Dismissal",
    "InboxEvent",
    "JournalEntry",
    "LabelPurchase",
    "Order",
    "OutboxEvent",
    "Return",
    "Status",
    "new_secret",
    "to_ship",
    "units_of",
]
