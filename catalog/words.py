"""Text as search sees it. Both databases index and look up these words, so they find the same."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from shop.values.folding import UNSPACED, fold

MAX_WORD_LENGTH = 64
SHORTEST_ENDING = 4

PARTS = re.compile(rf"([{UNSPACED}]+)|(\d+|[^\W\d_{UNSPACED}]+)")

# An ending, and what it may stand for in the other number. An added "s" is found as a prefix.
NUMBERS = [
    (re.compile(ending), other)
    for ending, other in [
        (r"(?<=\w[^s])s$", ""),
        (r"(?:(?<=\w[sxzo])|(?<=[cs]h))es$", ""),
        (r"(?<=\w)ies$", "y"),
        (r"(?<=\w[^aeou])y$", "ies"),
        (r"(?<=\w)ves$", "f"),
        (r"(?<=\w)ves$", "fe"),
        (r"(?<=\w\w)fe?$", "ves"),
    ]
]


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    prefix: bool = False


# A typed word is found where all the words of any one of its readings are.
Readings = list[list[Word]]


def indexed(texts: Iterable[str]) -> set[str]:
    return set().union(*map(_indexed, set(fold(" ".join(texts)).split())))


def endings(words: Iterable[str]) -> set[str]:
    """So that "phones" finds headphones, and "Lampe" a Tischlampe."""
    return set().union(*map(_endings, words))


def joined(text: str) -> str:
    """A SKU as one word: "TS-001 M" gives ts001m."""
    return "".join(part for _, part in PARTS.findall(fold(text)))[:MAX_WORD_LENGTH]


def typed(search: str) -> list[Readings]:
    return [readings for chunk in fold(search).split() if (readings := _readings(chunk))]


@lru_cache(maxsize=20_000)
def _indexed(chunk: str) -> Sequence[str]:
    """USB-C gives usb, c and usbc. Unspaced text gives each character with the one after it."""
    parts = PARTS.findall(chunk)
    spaced = [part for _, part in parts if part]
    pairs = [run[at : at + 2] for run, _ in parts if run for at in range(len(run))]
    words = (*spaced, "".join(spaced), *pairs)
    return [word[:MAX_WORD_LENGTH] for word in words if word]


@lru_cache(maxsize=20_000)
def _endings(word: str) -> tuple[str, ...]:
    starts = range(1, len(word) - SHORTEST_ENDING + 1) if word.isalpha() else ()
    return tuple(word[start:] for start in starts)


def _readings(chunk: str) -> Readings:
    parts = PARTS.findall(chunk)
    if not parts:
        return []
    *first, last = (word for run, part in parts for word in _words(run, part))
    readings = [[*first, spelling] for spelling in _spellings(last.text)]
    if first and not any(run for run, _ in parts):
        readings += [[spelling] for spelling in _spellings(joined(chunk))]
    return readings


def _words(run: str, part: str) -> list[Word]:
    if len(run) > 1:
        return [Word(run[at : at + 2]) for at in range(len(run) - 1)]
    return [Word(run, prefix=True) if run else Word(part[:MAX_WORD_LENGTH])]


def _spellings(word: str) -> Iterator[Word]:
    yield Word(word, prefix=True)
    yield from (Word(ending.sub(other, word)) for ending, other in NUMBERS if ending.search(word))
