"""A cart: units by SKU, kept in the session. It holds no stock and remembers no price."""

from collections.abc import Mapping

from django.conf import settings
from django.contrib.sessions.backends.base import SessionBase
from django.utils.translation import gettext as _

from orders.pricing import MAX_LINES, Item
from shop.errors import Invalid


class Cart:
    def __init__(self, session: SessionBase) -> None:
        self.session = session

    @property
    def units(self) -> dict[str, int]:
        return dict(self.session.get("cart", {}))

    @property
    def size(self) -> int:
        return sum(self.units.values())

    @property
    def items(self) -> tuple[Item, ...]:
        return tuple(Item(sku, quantity) for sku, quantity in self.units.items())

    def set(self, changed: Mapping[str, int]) -> None:
        """Zero removes it. Going down is always allowed, so that a cart can get within limits."""
        before = self.units
        units = {sku: quantity for sku, quantity in (before | dict(changed)).items() if quantity}
        if any(quantity > before.get(sku, 0) for sku, quantity in changed.items()):
            require_within_limits(units)
        self._keep(units)

    def add(self, more: Mapping[str, int]) -> None:
        self.set({sku: self.units.get(sku, 0) + quantity for sku, quantity in more.items()})

    def take_out(self, bought: Mapping[str, int]) -> None:
        self._keep({sku: units - bought.get(sku, 0) for sku, units in self.units.items()})

    def put_back(self, unbought: Mapping[str, int]) -> None:
        units = self.units
        self._keep(units | {sku: units.get(sku, 0) + more for sku, more in unbought.items()})

    def _keep(self, units: Mapping[str, int]) -> None:
        if (kept := {sku: n for sku, n in units.items() if n > 0}) != self.units:
            self.session["cart"] = kept


def require_within_limits(units: Mapping[str, int]) -> None:
    if sum(units.values()) > settings.SHOP_CHECKOUT_UNITS:
        message = _("An order can hold at most %d items.") % settings.SHOP_CHECKOUT_UNITS
        raise Invalid(message, field="items")
    if len(units) > MAX_LINES:
        message = _("An order can hold at most %d different products.") % MAX_LINES
        raise Invalid(message, field="items")
