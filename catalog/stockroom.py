"""What the catalog's admin pages need to know of stock. A layer above supplies it."""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True, slots=True)
class Count:
    on_hand: int = 0
    reserved: int = 0
    tracked: bool = True


class Stockroom(Protocol):
    def may_see(self, user: Any) -> bool: ...

    def may_change(self, user: Any) -> bool: ...

    def counts(self, skus: Collection[str]) -> Mapping[str, Count]:
        """For each of them, whether or not it has ever had stock."""

    def objection(self, sku: str, count: Count, on_hand: int) -> str:
        """Why it cannot have this many on hand; empty if it can."""

    def change(self, changes: Mapping[str, tuple[Count, Count]], *, actor: str) -> None:
        """From what a person saw to what they want. Raises Rejected if it is no longer so."""

    def keeping(self, skus: Collection[str]) -> Mapping[str, str]:
        """Why each of these that cannot be deleted must stay."""

    def kept_empty(self, skus: Collection[str]) -> AbstractContextManager[None]:
        """Nobody can give them units during this block. Raises Rejected if any has some."""


_supplied: list[Stockroom] = []


def use_stockroom(supplied: Stockroom) -> None:
    _supplied[:] = [supplied]


def stockroom() -> Stockroom:
    return _supplied[0]
