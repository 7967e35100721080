"""A guest, as far as a browser can tell us who that is."""

import ipaddress
import secrets
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac
from django.utils.functional import cached_property

from orders.models import Order, Status
from shop.db import bulk
from storefront import outages
from storefront.cart import Cart
from storefront.progress import is_paid

# Apart from the session, so that "My orders" outlasts a cart.
COOKIE, COOKIE_AGE = "visitor", timedelta(days=365)


class Visitor:
    def __init__(self, request: HttpRequest) -> None:
        self.request, self.session = request, request.session
        self.id = request.get_signed_cookie(COOKIE, default="") or secrets.token_hex(16)

    @property
    def caller(self) -> str:
        return f"visitor:{self.id}"

    @property
    def network(self) -> str:
        """What stays the same when cookies are dropped, in a form that names no address."""
        address = _subscriber(self.request.META.get("REMOTE_ADDR", ""))
        return salted_hmac("storefront.network", address, algorithm="sha256").hexdigest()[:32]

    def remember(self, response: HttpResponse) -> None:
        """Someone who only looks gets no such cookie."""
        if self.session.modified:
            response.set_signed_cookie(
                COOKIE,
                self.id,
                max_age=COOKIE_AGE,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )

    @property
    def details(self) -> dict[str, str]:
        """What the checkout was last sent, kept until an order is confirmed."""
        return dict(self.session.get("details", {}))

    @details.setter
    def details(self, typed: dict[str, str]) -> None:
        self.session["details"] = typed

    @cached_property
    def cart(self) -> Cart:
        """Brought up to date first: the buyer may have paid and never come back to tell us."""
        cart = Cart(self.session)
        for order in self._followed:
            self._catch_up(cart, order)
        return cart

    @property
    def held(self) -> Counter[str]:
        """Units that this visitor's unpaid checkout holds, and that a new one would get."""
        return sum((Counter(o.units) for o in self._followed if _lends_stock(o)), Counter())

    def orders_from(self, key_prefix: str) -> list[Order]:
        """Those whose idempotency key starts so."""
        return self._orders("substr(idempotency_key, 1, %s) = %s", len(key_prefix), key_prefix)

    def unsettled(self) -> list[Order]:
        return self._orders("settled_at IS NULL")

    def unbought(self) -> list[Order]:
        """Its orders that are unpaid or being cancelled, and so give way to a new one."""
        return [each for each in self.unsettled() if each.cancel_requested or not is_paid(each)]

    def _orders(self, condition: str, *values: object) -> list[Order]:
        """The index covers only orders with a key, which all of a visitor's have."""
        clauses = f"WHERE caller = %s AND NOT (idempotency_key = '') AND {condition}"
        return bulk.select(Order, f"{clauses} ORDER BY number", [self.caller, *values])

    def follow(self, order: Order) -> None:
        """Until it settles. The session notes whether its goods have left the cart."""
        self.session["followed"] = {str(order.id): False} | self.session.get("followed", {})

    @cached_property
    def _followed(self) -> list[Order]:
        if ids := [UUID(id) for id in self.session.get("followed", {})]:
            with suppress(outages.Away):
                return outages.read("orders", lambda: bulk.fetch(Order, ids, by="id"))
        return []

    def _catch_up(self, cart: Cart, order: Order) -> None:
        followed, id, paid = self.session["followed"], str(order.id), is_paid(order)
        if paid != followed[id]:
            (cart.take_out if paid else cart.put_back)(order.units)
            followed[id] = paid
        if order.settled:
            del followed[id]
            self.session.modified = True
        if order.status == Status.CONFIRMED:
            self.details = {}


def _lends_stock(order: Order) -> bool:
    """Stock goes back last, so a slow gateway keeps it with an order that is called off."""
    if order.called_off:
        return "reserve_stock" in order.undos and order.stopped_at != "reserve_stock"
    return order.status == Status.RESERVED and not is_paid(order)


def _subscriber(remote_address: str) -> str:
    """One IPv4 address, or the /64 that an IPv6 subscriber can move about in."""
    try:
        address = ipaddress.IPv6Address(remote_address)
    except ValueError:
        return remote_address
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
