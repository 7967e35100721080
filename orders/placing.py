"""Accepting an order: price it, store it once, and start its checkout."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, Field, dataclass, field, fields
from typing import Any
from uuid import UUID

import orjson
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from catalog import contract as catalog
from orders import events, keys, terms
from orders.checkout import CHECKOUT
from orders.models import Order, OutboxEvent
from orders.pricing import Basket, Item, Quote
from orders.quoting import quote
from saga.chains import engine_of
from shop.db import clock, instances
from shop.db.batcher import Batcher
from shop.errors import Conflict, KeyReused, Rejected
from shop.telemetry import spans
from shop.values import addresses, money
from shop.values.addresses import Address
from shop.values.plain import as_json

# Stored fingerprints have these whatever their values. A later field counts only once it is set.
ALWAYS_IN_A_FINGERPRINT = {
    *("items", "sku", "quantity", "email", "customer", "payment_method", "shipping_method"),
    *("address", "name", "line1", "line2", "city", "region", "postal_code", "country"),
    *("coupon", "points", "expected_total"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Purchase:
    """What a buyer asks for."""

    items: tuple[Item, ...]
    email: str
    address: Address
    customer: str = ""
    payment_method: str = ""
    shipping_method: str = ""
    coupon: str = ""
    points: int = 0
    expected_total: int | None = None
    billing_address: Address | None = None
    tax_id: str = ""
    phone: str = ""
    reference: str = ""
    metadata: Mapping[str, str] = field(default_factory=dict)  # with its keys in order
    return_url: str = ""
    gateway_customer: str = ""
    terms_version: int | None = None

    @property
    def basket(self) -> Basket:
        return Basket(
            items=self.items,
            country=self.address.country,
            region=self.address.region,
            shipping_method=self.shipping_method,
            coupon=self.coupon,
            points=self.points,
            customer=self.customer,
            email=self.email,
        )

    @property
    def fingerprint(self) -> str:
        asked = orjson.dumps(self, default=_asked, option=orjson.OPT_PASSTHROUGH_DATACLASS)
        return hashlib.sha256(asked).hexdigest()


def _asked(part: Any) -> dict[str, Any]:
    return {
        each.name: getattr(part, each.name)
        for each in fields(part)
        if each.name in ALWAYS_IN_A_FINGERPRINT or getattr(part, each.name) != _default(each)
    }


def _default(field: Field[Any]) -> Any:
    return field.default if field.default_factory is MISSING else field.default_factory()


class TotalChanged(Conflict):
    code = "total_changed"


def place(
    purchase: Purchase, *, caller: str, key: str = "", network: str = "", after: Sequence[UUID] = ()
) -> tuple[Order, bool]:
    """The order, and whether it is new. The same caller and key always get the same order.

    It reserves nothing until the orders in `after`, which are being cancelled, have let go.
    """
    try:
        order = _draft(purchase, _agreed_quote(purchase), caller=caller, key=key)
    except Rejected:
        # A replay succeeds even if prices or products have changed since.
        if earlier := _earlier(purchase, caller=caller, key=key):
            return earlier, False
        raise
    order.network = network
    if after:
        order.data = {"after": [str(id) for id in after]}
    if _store(order):
        return order, True
    earlier = _earlier(purchase, caller=caller, key=key)
    assert earlier is not None, "only its key can make an order a duplicate"
    return earlier, False


@transaction.atomic(using="orders")
def _store_all(orders: Sequence[Order]) -> list[bool]:
    """Whether each was new."""
    new = engine_of(CHECKOUT).start(orders, keys.insert_once)
    OutboxEvent.publish(events.about(order, "created") for order in new)
    return [order.pk is not None for order in orders]


_store = Batcher("orders", _store_all)


def require_enough(address: Address, *, ships: bool) -> None:
    """A parcel needs a whole address. Anything else needs only the place whose tax it bears."""
    faults = addresses.missing(address)
    if not ships:
        needs_region = "region" in faults and catalog.taxed_by_region(address.country)
        faults = {"region": faults["region"]} if needs_region else {}
    if faults:
        raise addresses.InvalidAddress(faults)


def _agreed_quote(purchase: Purchase) -> Quote:
    quoted = quote(purchase.basket)
    require_enough(purchase.address, ships=quoted.ships)
    terms.require_in_force(purchase.terms_version)
    if purchase.expected_total not in (None, quoted.total):
        total = money.plain(quoted.total, quoted.currency)
        shown = _("The total is now %s. Check the summary, then continue.")
        raise TotalChanged(
            f"The total is now {total}.",
            field="expected_total",
            for_buyers=shown % money.display(quoted.total, quoted.currency),
        )
    return quoted


def _earlier(purchase: Purchase, *, caller: str, key: str) -> Order | None:
    order = placed_by(caller).filter(idempotency_key=key).first() if key else None
    if order and order.fingerprint != purchase.fingerprint:
        raise KeyReused
    return order


def placed_by(caller: str) -> QuerySet[Order]:
    """The orders that this caller placed with a key. The index covers only those."""
    return Order.objects.filter(caller=caller).exclude(idempotency_key="")


def _draft(purchase: Purchase, quoted: Quote, *, caller: str, key: str) -> Order:
    order = instances.new(
        Order,
        created_at=clock.now(),
        caller=caller,
        idempotency_key=key,
        fingerprint=purchase.fingerprint if key else "",
        origin=settings.SHOP_BASE_URL,
        customer=purchase.customer,
        email=purchase.email,
        phone=purchase.phone,
        reference=purchase.reference,
        metadata=purchase.metadata or None,
        return_url=purchase.return_url,
        gateway_customer=purchase.gateway_customer,
        address=as_json(purchase.address),
        billing_address=as_json(purchase.billing_address),
        tax_id=purchase.tax_id,
        terms_version=purchase.terms_version,
        items=as_json(quoted.lines),
        payment_method=purchase.payment_method,
        shipping_method=quoted.shipping_method,
        shipping_name=quoted.shipping_name,
        coupon=quoted.coupon,
        points=quoted.points,
        points_on_shipping=quoted.points_on_shipping,
        currency=quoted.currency,
        subtotal=quoted.subtotal,
        discount=quoted.discount,
        shipping=quoted.shipping,
        shipping_discount=quoted.shipping_discount,
        tax=quoted.tax,
        tax_included=quoted.tax_included,
        frozen_taxes=as_json(quoted.taxes),
        total=quoted.total,
    )
    order.traceparent = spans.traceparent(order.id)
    CHECKOUT.start(order, order.created_at)
    return order
