"""Postcodes, from the way that people type them to the way that their country writes them."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any


def tidy(typed: str, *, country: Any, region: Any) -> str:
    """By the rules of each. Empty if it cannot be a postcode of that region."""
    whole, *beginnings = region.postal_code_matchers
    for spelling in _spellings(typed.upper(), country):
        if whole.fullmatch(spelling) and all(each.match(spelling) for each in beginnings):
            return spelling
    return ""


def letters_and_digits(text: str) -> str:
    """Full-width and Arabic digits too, which is how they come from some keyboards."""
    if text.isascii() and text.isalnum():
        return text
    # A Japanese keyboard's dash is the mark of a long vowel, which Unicode files as a letter.
    characters = (
        c
        for c in unicodedata.normalize("NFKD", text)
        if c.isalnum() and unicodedata.category(c) != "Lm"
    )
    return "".join(str(unicodedata.digit(c, c)) for c in characters)


def _spellings(typed: str, rules: Any) -> Iterator[str]:
    country, compact = rules.country_code, letters_and_digits(typed)
    # "CH-8001" has a prefix that the country's pattern lacks, and "1073" lacks Latvia's.
    for code in (compact, re.sub(rf"\A{country[0]}{country[1]}?(?=\d)", "", compact)):
        for separator, tail in _separators(rules):
            yield f"{code[:-tail]}{separator}{code[-tail:]}"
        yield code
    yield from (typed, f"{country}-{compact}")


def _separators(rules: Any) -> Iterator[tuple[str, int]]:
    """Where the examples have a space or a dash, counted from the end."""
    found = (re.search(r"([ -])(\w+)$", code) for code in rules.postal_code_examples)
    return ((match[1], len(match[2])) for match in found if match)
