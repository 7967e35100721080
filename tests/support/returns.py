"""Returns, as briefly as a test can ask for them."""

from orders.returns import making
from orders.returns.limits import Item, Limits


def terms(amount=None, *, restock=(), damaged=(), unsent=(), shipping=False):
    """Each kind of unit maps SKUs to quantities."""
    items = [
        *(Item(sku, n, restock=True) for sku, n in dict(restock).items()),
        *(Item(sku, n) for sku, n in dict(damaged).items()),
        *(Item(sku, n, restock=True, unsent=True) for sku, n in dict(unsent).items()),
    ]
    return making.Terms(items=tuple(items), shipping=shipping, amount=amount)


def make_return(order, amount=None, *, actor="tests", key="", **what):
    return making.make(order, terms(amount, **what), actor=actor, reason="Asked", key=key)[0]


def ask_to_return(order, units, *, reason="Too small", key="0"):
    items = [Item(sku, n) for sku, n in units.items()]
    return making.request(order, items, reason=reason, key=key)


def refundable(order):
    return Limits(order).refundable
