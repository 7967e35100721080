"""People's names for what a context knows only by an id or a code. A layer above supplies them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Protocol
from uuid import UUID

from shop.db.connections import OUTAGES


class Found(NamedTuple):
    keys: list[str]  # SKUs or handles
    cut_short: bool = False  # the words are too common for every match to be among them


class Directory(Protocol):
    def order_numbers(self, ids: Collection[UUID]) -> Mapping[UUID, int]: ...

    def order_id(self, typed: str) -> UUID | None:
        """Of the order with this number or id."""

    def product_names(self, skus: Collection[str]) -> Mapping[str, str]: ...

    def find_products(self, search: str) -> Found: ...

    def skus_on_sale(self) -> Iterator[list[str]]:
        """In batches."""

    def method_names(self) -> Mapping[str, str]: ...


_supplied: list[Directory] = []


def use_directory(supplied: Directory) -> None:
    _supplied[:] = [supplied]


def directory() -> Directory:
    return _supplied[0]


def number_orders(rows: Iterable[Any]) -> None:
    """One query for all these rows, after which `order_number` and `order_name` need none."""
    about_orders = [row for row in rows if getattr(row, "order_id", None)]
    numbers: Mapping[UUID, int] = {}
    with suppress(*OUTAGES):
        numbers = directory().order_numbers({row.order_id for row in about_orders})
    for row in about_orders:
        row._order_number = numbers.get(row.order_id)


def order_number(row: Any) -> int | None:
    """None while orders cannot be read."""
    if not hasattr(row, "_order_number"):
        number_orders([row])
    return getattr(row, "_order_number", None)


def order_name(row: Any) -> str:
    return f"order {order_number(row) or row.order_id}"


def method_names() -> Mapping[str, str]:
    with suppress(*OUTAGES):
        return directory().method_names()
    return {}
