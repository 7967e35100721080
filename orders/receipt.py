"""The lines that explain a total, for the checkout, the order's page and mail alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from django.utils.translation import gettext as _

from orders.models import Order
from orders.pricing import Quote
from shop import language
from shop.values import money


@dataclass(frozen=True, slots=True)
class Row:
    label: str
    amount: str
    kind: Literal["part", "total", "note"] = "part"


def rows(of: Order | Quote, *, complete: bool = True) -> list[Row]:
    """The parts add up to the total. Without an address, shipping and tax are not among them."""

    def show(amount: int) -> str:
        return "\N{MINUS SIGN}" * (amount < 0) + money.display(abs(amount), of.currency)

    parts = [Row(_("Subtotal"), show(of.subtotal))]
    parts += [Row(label, show(-off)) for label, off in _off_goods(of) if off]
    if complete and of.ships:
        price = of.shipping + of.shipping_discount + of.points_on_shipping
        parts.append(Row(_shipping(of), show(price) if price else _("Free")))
        parts += [Row(label, show(-off)) for label, off in _off_shipping(of) if off]
    total = Row(_("Total"), show(of.total), "total")
    if of.tax_included:
        return [*parts, total, *(Row(label, show(tax), "note") for label, tax in _taxes(of))]
    return [*parts, *(Row(label, show(tax)) for label, tax in _taxes(of)), total]


def _off_goods(of: Order | Quote) -> Iterator[tuple[str, int]]:
    points = of.points - of.points_on_shipping
    yield _("Discount (%s)") % of.coupon, of.discount - points
    yield _("Points"), points


def _off_shipping(of: Order | Quote) -> Iterator[tuple[str, int]]:
    yield _("Discount on shipping (%s)") % of.coupon, of.shipping_discount
    yield _("Points for shipping"), of.points_on_shipping


def _shipping(of: Order | Quote) -> str:
    """An order from before 0.2.0 has only its method's code."""
    details = [of.shipping_name or of.shipping_method]
    if of.coupon and not (of.discount or of.shipping_discount):  # so it is for free shipping
        details.append(_("with coupon %s") % of.coupon)
    named = ", ".join(filter(None, details))
    return _("Shipping (%s)") % named if named else _("Shipping")


def _taxes(of: Order | Quote) -> Iterator[tuple[str, int]]:
    taxes = [each for each in of.taxes if each.tax]
    if len(taxes) > 1:
        words = _("Includes %(rate)s tax of") if of.tax_included else _("Tax (%(rate)s)")
    else:
        words = _("Includes tax of") if of.tax_included else _("Tax")
    return ((words % {"rate": language.percent(t.percent)}, t.tax) for t in taxes)
