"""Who is to be forgotten, and how to know them in a text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.utils.functional import cached_property

ERASED = "[erased]"


def blank(text: str) -> str:
    """For what a person or a provider wrote about this buyer, which could say anything."""
    return text and ERASED


@dataclass(frozen=True, kw_only=True)
class Buyer:
    """All of it is JSON."""

    emails: Sequence[str]  # the spellings of one address
    orders: Sequence[str] = ()  # their ids
    details: Sequence[str] = ()  # names, lines of addresses, phone numbers and so on
    aliases: Mapping[str, str] = field(default_factory=dict)  # for customer ids that were theirs

    @cached_property
    def order_ids(self) -> list[UUID]:
        return [UUID(id) for id in self.orders]

    def alias(self, customer: str) -> str:
        return self.aliases.get(customer, customer)

    def addressed_in(self, text: str) -> bool:
        return bool(self._address.search(text))

    def named_in(self, text: str) -> bool:
        """For a text that could be about anyone."""
        return self.addressed_in(text) or bool(self._telling.search(text))

    def redact(self, value: Any) -> Any:
        """Text or JSON that is known to be about them, without any of their details."""
        if isinstance(value, dict):
            return {key: self.redact(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.redact(each) for each in value]
        return self._any.sub(ERASED, value) if isinstance(value, str) else value

    def redact_if_named(self, text: str) -> str:
        return str(self.redact(text)) if self.named_in(text) else text

    def drop_if_named(self, key: str) -> str:
        """An idempotency key. Redacted, it could meet another in a unique index."""
        return key if self.redact(key) == key else ""

    @cached_property
    def _address(self) -> re.Pattern[str]:
        """Not as the end or the start of someone else's."""
        return re.compile(rf"(?<![\w.+-])(?:{_one_of(self.emails)})(?![\w-]|\.\w)", re.IGNORECASE)

    @cached_property
    def _telling(self) -> re.Pattern[str]:
        return _words(filter(_is_telling, self.details))

    @cached_property
    def _any(self) -> re.Pattern[str]:
        details = [each for each in self.details if len(each) > 2 or _is_telling(each)]
        return _words([*self.emails, *details])


def _is_telling(detail: str) -> bool:
    """A plain word or a short number turns up in texts about other people too."""
    if detail.isdecimal():
        return len(detail) > 6
    if "@" in detail:
        return False  # known by stricter bounds
    return len(detail) > 5 and not detail.isalpha() if detail.isascii() else len(detail) > 1


def _words(texts: Iterable[str]) -> re.Pattern[str]:
    """Bounded by ASCII, since some scripts put no space between words."""
    return re.compile(rf"(?<![a-z0-9])(?:{_one_of(texts)})(?![a-z0-9])", re.IGNORECASE)


def _one_of(texts: Iterable[str]) -> str:
    longest_first = sorted(set(texts), key=lambda text: (-len(text), text))
    return "|".join(map(re.escape, longest_first)) or "(?!)"
