"""Searches all that the shop stores. It knows no table, so a new one cannot be forgotten."""

import json
from pathlib import Path
from urllib.parse import unquote_plus

from django.conf import settings
from django.contrib.admin.utils import unquote
from django.contrib.sessions.backends.db import SessionStore
from django.db import connections

ON_INVOICES = {"orders.orders_invoice.parties"}


def traces(*details):
    """Each "alias.table.column", and "mail", that holds one of these in any case."""
    wanted = [detail.casefold() for detail in details]
    return {place for place, text in stored() if any(each in text for each in wanted)}


def stored():
    """Every place with all that it holds, in one folded text."""
    for alias in connections:
        with connections[alias].cursor() as cursor:
            for table in connections[alias].introspection.table_names(cursor):
                if _is_virtual(alias, cursor, table):
                    continue  # what it holds is in tables of its own
                cursor.execute(f'SELECT * FROM "{table}"')
                names = [column[0] for column in cursor.description]
                for name, values in zip(names, zip(*cursor.fetchall(), strict=True), strict=False):
                    text = "\n".join(_readable(name, value) for value in values)
                    yield f"{alias}.{table}.{name}", _unescaped(text)
    for path in Path(settings.EMAIL_FILE_PATH).glob("*"):
        yield "mail", _unescaped(path.read_text())


def _is_virtual(alias, cursor, table):
    query = "SELECT 1 FROM sqlite_master WHERE name = %s AND sql LIKE 'CREATE VIRTUAL%%'"
    return connections[alias].vendor == "sqlite" and cursor.execute(query, [table]).fetchone()


def _readable(column, value):
    if column == "session_data":
        return str(SessionStore().decode(value))
    if isinstance(value, bytes | memoryview):
        return bytes(value).decode(errors="replace")
    if isinstance(value, str) and "\\u" in value and value[0] in "[{":
        return str(json.loads(value))
    return str(value)


def _unescaped(text):
    return f"{text}\n{unquote(unquote_plus(text))}".casefold()
