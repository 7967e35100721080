"""For an audit that compares two tables in one statement, and so in one snapshot."""

from uuid import UUID

from django.db import connections

from shop.values.findings import Finding


def strays(alias: str, query: str, message: str) -> list[Finding]:
    """A finding for each order whose id the query selects."""
    with connections[alias].cursor() as cursor:
        cursor.execute(query)
        return [Finding(message, UUID(str(order_id))) for (order_id,) in cursor.fetchall()]
