"""What an invoice or a credit note lists. Nothing here touches a database."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from orders import amounts
from orders.models import Order, Return
from orders.taxes import TaxTotal, summed


@dataclass(frozen=True, slots=True)
class Line:
    """Stored as JSON. Only goods have a name: the page words the other kinds."""

    kind: Literal["goods", "shipping", "reduction"]
    percent: str
    net: int
    tax: int
    sku: str = ""
    name: str = ""
    options: Sequence[Sequence[str]] = ()
    quantity: int = 0
    unit_price: int = 0
    discount: int = 0


def totals(lines: Iterable[Line]) -> tuple[TaxTotal, ...]:
    return summed(TaxTotal(line.percent, line.net, line.tax) for line in lines)


def sold(order: Order) -> list[Line]:
    return _of_parts(order, amounts.parts(order))


def returned(order: Order, each: Return) -> list[Line]:
    parts, goods, goodwill = amounts.parts(order), {}, []
    for share in each.shares:
        part = replace(parts[share["part"]], **{k: share[k] for k in ("quantity", "amount", "tax")})
        if share["goodwill"]:
            goodwill.append(TaxTotal(part.percent, part.amount - part.tax, part.tax))
        else:
            goods[share["part"]] = part
    return [*_of_parts(order, goods), *reductions(summed(goodwill))]


def unreturned(order: Order, returns: Sequence[Return]) -> list[Line]:
    return _of_parts(order, amounts.left(order, returns))


def reductions(taxes: Iterable[TaxTotal]) -> list[Line]:
    return [Line("reduction", each.percent, each.net, each.tax) for each in taxes]


def _of_parts(order: Order, parts: Mapping[str, amounts.Part]) -> list[Line]:
    items = {f"line:{index}": item for index, item in enumerate(order.items)}
    return [
        _line(part, items.get(name))
        for name, part in parts.items()
        if part.amount or (part.sku and part.quantity)
    ]


def _line(part: amounts.Part, item: dict[str, Any] | None) -> Line:
    sums = (part.percent, part.amount - part.tax, part.tax)
    if item is None:
        return Line("shipping", *sums)
    copied = {key: item[key] for key in ("sku", "name", "unit_price", "discount")}
    return Line("goods", *sums, options=item.get("options", ()), quantity=part.quantity, **copied)
