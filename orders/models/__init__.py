from orders.models.audits import AuditRun
from orders.models.erasures import Erasure
from orders.models.feed import Feed, OutboxEvent
from orders.models.invoices import Invoice, Seller, Series
from orders.models.labels import LabelPurchase
from orders.models.orders import (
    MAX_TAX_ID_LENGTH,
    UNSETTLED,
    Attention,
    Dismissal,
    InboxEvent,
    JournalEntry,
    Order,
    Status,
    new_secret,
    to_ship,
)
from orders.models.pages import Page, TermsVersion
from orders.models.returns import Return
from orders.models.search import SearchEntry, SearchProgress
from orders.models.waivers import Waiver

__all__ = [
    "MAX_TAX_ID_LENGTH",
    "UNSETTLED",
    "Attention",
    "AuditRun",
    "Dismissal",
    "Erasure",
    "Feed",
    "InboxEvent",
    "Invoice",
    "JournalEntry",
    "LabelPurchase",
    "Order",
    "OutboxEvent",
    "Page",
    "Return",
    "SearchEntry",
    "SearchProgress",
    "Seller",
    "Series",
    "Status",
    "TermsVersion",
    "Waiver",
    "new_secret",
    "to_ship",
]
