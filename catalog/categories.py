"""A category is a path such as "Clothing > Tops". It exists while a product names it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from django.db import connections
from django.db.models import BooleanField
from django.db.models.expressions import RawSQL

from shop.errors import Invalid

SEPARATOR = " > "
MAX_CATEGORIES, MAX_DEPTH, MAX_PATH_LENGTH = 50, 8, 255

# Symbols such as "+" and "#" stay, since C++ is not C#.
_BETWEEN_WORDS = re.compile(r"[\s/\\&,.:;!?%()\"'\u2019-]+")

_PATHS = {"sqlite": "json_each", "postgresql": "jsonb_array_elements_text"}


class Level(NamedTuple):
    slug: str
    parent: str
    path: str


def tidy_categories(paths: Iterable[str]) -> list[str]:
    """As they are stored: evenly spaced, each once, and without the blank ones."""
    tidied = [path for path in dict.fromkeys(map(_tidy, paths)) if path]
    if len(tidied) > MAX_CATEGORIES:
        raise Invalid(f"A product has at most {MAX_CATEGORIES} categories.", field="categories")
    return tidied


@lru_cache(maxsize=4096)
def lineage(path: str) -> tuple[Level, ...]:
    """The categories from the top down to this one."""
    names = path.split(SEPARATOR)
    slugs = [_slug(name) for name in names]
    return tuple(
        Level("/".join(slugs[:depth]), "/".join(slugs[: depth - 1]), SEPARATOR.join(names[:depth]))
        for depth in range(1, len(names) + 1)
    )


def within(path: str) -> RawSQL:
    """A filter for the products that name this category or one below it."""
    start = path + SEPARATOR
    paths = f"{_PATHS[connections['catalog'].vendor]}(catalog_product.categories)"
    sql = f"EXISTS (SELECT 1 FROM {paths} WHERE substr(value || %s, 1, {len(start)}) = %s)"
    return RawSQL(sql, [SEPARATOR, start], BooleanField())


def _tidy(path: str) -> str:
    names = [name for part in path.split(">") if (name := " ".join(part.split()))]
    if len(names) > MAX_DEPTH or len(path := SEPARATOR.join(names)) > MAX_PATH_LENGTH:
        limits = f"{MAX_DEPTH} levels and {MAX_PATH_LENGTH} characters"
        raise Invalid(f"A category has at most {limits}.", field="categories")
    return path


def _slug(name: str) -> str:
    plain = unicodedata.normalize("NFC", name.lower())
    return _BETWEEN_WORDS.sub("-", plain).strip("-") or "-"
