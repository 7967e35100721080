"""Finding tiles through the database's own text index: FTS5 on SQLite, GIN on PostgreSQL."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import connections

from catalog import words

MAX_WORDS = 6


@dataclass(frozen=True, slots=True)
class Dialect:
    matching: str  # the ids of the tiles whose {column} matches a query
    whole: str
    prefix: str
    both: str
    either: str

    def query(self, typed: Sequence[words.Readings]) -> str:
        """Words hold only letters and digits, so none can be read as syntax."""
        return self.both.join(f"({self.either.join(map(self._all, each))})" for each in typed)

    def _all(self, reading: Sequence[words.Word]) -> str:
        terms = ((self.prefix if word.prefix else self.whole) % word.text for word in reading)
        return f"({self.both.join(terms)})"


DIALECTS = {
    "sqlite": Dialect(
        "SELECT rowid AS id FROM catalog_search WHERE {column} MATCH %s",
        whole='"%s"',
        prefix='"%s"*',
        both=" AND ",
        either=" OR ",
    ),
    # Shown the words, the planner may count on an early match, and read every row to find none.
    "postgresql": Dialect(
        "WITH hits AS MATERIALIZED (SELECT id FROM catalog_tile "
        "WHERE array_to_tsvector(string_to_array({column}, ' ')) @@ (SELECT CAST(%s AS tsquery))) "
        "SELECT id FROM hits",
        whole="'%s'",
        prefix="'%s':*",
        both=" & ",
        either=" | ",
    ),
}

RANKED = """
    SELECT id FROM (SELECT id, min(tier) AS tier FROM ({tiers}) AS tiers GROUP BY id) AS found
    JOIN catalog_tile USING (id) ORDER BY tier, sort_key, id LIMIT %s
"""


def find(search: str, *, limit: int) -> list[int]:
    """Tiles with every word, in tiers: by name, by a whole SKU or other code, and by the rest.

    Each tier stops at the limit, so a word that half the catalogue has costs little more than one.
    """
    if not (typed := words.typed(search)[:MAX_WORDS]):
        return []
    connection = connections["catalog"]
    dialect = DIALECTS[connection.vendor]
    tiers = [("name_words", typed), ("words", typed)]
    if not search.isalpha() and (code := words.joined(search)):
        tiers.insert(1, ("words", [[[words.Word(code)]]]))
    selects = (
        f"SELECT id, {tier} AS tier FROM ({dialect.matching.format(column=column)} LIMIT {limit}) t"
        for tier, (column, _) in enumerate(tiers)
    )
    queries = [dialect.query(wanted) for _, wanted in tiers]
    with connection.cursor() as cursor:
        cursor.execute(RANKED.format(tiers=" UNION ALL ".join(selects)), [*queries, limit])
        return [tile_id for (tile_id,) in cursor.fetchall()]
