"""Turns a batch of events into e-mail to buyers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from urllib.parse import urljoin
from uuid import UUID

from django.conf import settings
from django.template.loader import render_to_string

from orders import receipt
from orders.models import Invoice, Order
from orders.notifications import letters
from orders.notifications.letters import Letter
from payments import contract as payments
from shop import branding, language
from shop.db import bulk
from shop.events.event import Event, Undelivered
from shop.mail import sending
from shop.values import addresses, money, skus

SELLER_EMAIL = "(SELECT email FROM orders_seller)"  # null until there is one, and no invoices
LINKED = {
    "order.confirmed": Invoice.Kind.INVOICE,
    "order.cancelled": Invoice.Kind.CREDIT_NOTE,
    "payment.refunded": Invoice.Kind.CREDIT_NOTE,
}


def write_to(events: Sequence[Event]) -> dict[UUID, Undelivered]:
    """All are written before any is sent, so one that raises makes nobody get theirs twice."""
    among, ids = bulk.any_of(Order, "id", {event.order_id for event in events})
    found: list[Any] = bulk.select(Order, f"WHERE id {among}", [ids], seller_email=SELLER_EMAIL)
    orders = {order.id: order for order in found}
    about_money = {"order.cancelled", *letters.DELAYS}
    cancelled = [event.order_id for event in events if event.type in about_money]
    paid = {p.order_id: p for p in payments.holdings(cancelled)} if cancelled else {}
    invoices = defaultdict(list)
    with_a_seller = [order.id for order in found if order.seller_email is not None]
    for invoice in bulk.fetch(Invoice, with_a_seller, by="order_id"):
        invoice.order = orders[invoice.order_id]
        invoices[invoice.order_id, invoice.kind].append(invoice)
    mails = {}
    with language.of_buyers():
        for event in events:
            order = orders[event.order_id]
            if order.erased_at:
                continue
            if letter := letters.about(event, order, paid.get(order.id)):
                linked = invoices[order.id, LINKED.get(event.type, "")]
                mails[event.id] = mail = _mail(event.id, order, letter, linked)
                mail.reply_to = [order.seller_email] if order.seller_email else []
    return sending.send(mails)


def _mail(id: UUID, order: Order, letter: Letter, invoices: Sequence[Invoice]) -> sending.Mail:
    look = branding.current()
    # Ready-made strings in tuples: a template is slow to format numbers and to look up names.
    context = {
        "shop": settings.SHOP_NAME,
        "language": settings.SHOP_LANGUAGE,
        "colours": look.colours,
        "logo": look.logo,
        "logo_url": look.logo and urljoin(order.page_url, look.logo.url),
        "subject": letter.subject,
        "paragraphs": letter.paragraphs,
        "rows": _rows(order, letter),
        "address": addresses.lines(order.address) if letter.with_prices and order.ships else (),
        "url": order.page_url,
        "invoices": [(str(invoice), invoice.url) for invoice in invoices],
    }
    return sending.Mail(
        id,
        to=order.email,
        subject=letter.subject,
        text=render_to_string("email/order.txt", context),
        html=render_to_string("email/order.html", context),
    )


def _rows(order: Order, letter: Letter) -> list[tuple[str, str]]:
    """Labels and amounts, as on a receipt."""
    if not letter.with_items:
        return []
    items = letter.items or order.items
    labels = [f"{item['quantity']} x {skus.label(item)}" for item in items]
    if not letter.with_prices:
        return [(label, "") for label in labels]
    amounts = (money.display(i["quantity"] * i["unit_price"], order.currency) for i in items)
    return [*zip(labels, amounts, strict=True), *((r.label, r.amount) for r in receipt.rows(order))]
