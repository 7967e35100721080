"""Rows in PostgreSQL's binary format, which psycopg decodes in C.

For text, Django reads each time in Python, and leaves each JSON value for its field to parse.
"""

from typing import Any

import orjson
import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format


class JsonbLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> Any:
        return orjson.loads(data[1:])  # after its version number


psycopg.adapters.register_loader("jsonb", JsonbLoader)


def ask_for(cursor: psycopg.Cursor[Any]) -> None:
    """Its JSON then comes parsed."""
    cursor.format = Format.BINARY
