"""An invoice takes its number in the transaction that stores it, so a crash leaves no gap."""

from collections.abc import Sequence
from typing import Any

from django.db import connections
from django.utils import timezone

from orders.invoices import lines
from orders.models import Invoice, Order, Seller
from shop.db import bulk, clock
from shop.values.plain import as_json

# The row stays locked until the commit, so numbers also commit in their order.
TAKE_NUMBERS = """
    INSERT INTO orders_series (kind, last) VALUES (%s, %s)
    ON CONFLICT (kind) DO UPDATE SET last = orders_series.last + excluded.last
    RETURNING last
"""


def invoice(orders: Sequence[Order]) -> None:
    """Call it in the transaction that confirms them. With no seller there are no invoices."""
    if orders and (seller := Seller.current()):
        issue([_draft_invoice(order, seller) for order in orders])


def draft(order: Order, listed: Sequence[lines.Line], **fields: Any) -> Invoice:
    taxes = lines.totals(listed)
    return Invoice(
        order_id=order.id,
        lines=as_json(listed),
        frozen_taxes=as_json(taxes),
        currency=order.currency,
        tax_included=order.tax_included,
        total=sum(each.gross for each in taxes),
        **fields,
    )


def issue(drafts: Sequence[Invoice]) -> None:
    """Number and store drafts of one kind. Invoices go before credit notes, as locks must."""
    if not drafts:
        return
    kind = drafts[0].kind
    with connections["orders"].cursor() as cursor:
        cursor.execute(TAKE_NUMBERS, [kind, len(drafts)])
        ((last,),) = cursor.fetchall()
    now = clock.now()
    today = timezone.localdate(now, timezone.get_default_timezone())
    for counter, each in enumerate(drafts, last - len(drafts) + 1):
        each.counter, each.number = counter, f"{Invoice.PREFIXES[kind]}-{counter:06}"
        each.issued_at, each.issued_on = now, today
    bulk.insert(drafts)


def described(seller: Seller) -> dict[str, Any]:
    return {name: getattr(seller, name) for name in ("name", "address", "tax_id", "email")}


def _draft_invoice(order: Order, seller: Seller) -> Invoice:
    bill_to = order.billing_address or order.address
    parties = {
        "seller": described(seller),
        "bill_to": bill_to,
        "tax_id": order.tax_id,
        "ship_to": order.address if order.ships and order.address != bill_to else None,
    }
    kind, cause = Invoice.Kind.INVOICE.value, Invoice.Cause.SALE.value
    return draft(order, lines.sold(order), kind=kind, cause=cause, parties=parties)
