"""Creating databases, and finding those that are behind the code."""

import logging
from collections.abc import Iterable

import psycopg
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from psycopg import sql

from shop.db.connections import OUTAGES, release_connections
from shop.db.router import alias_of

logger = logging.getLogger(__name__)


def create_if_missing(alias: str) -> bool:
    connection = connections[alias]
    if connection.vendor != "postgresql":
        return False
    parameters = connection.get_connection_params()
    name = parameters["dbname"]
    try:
        psycopg.connect(**parameters).close()
    except psycopg.OperationalError:
        parameters["dbname"] = "postgres"
        with psycopg.connect(**parameters, autocommit=True) as server:
            if server.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
                raise
            create = sql.SQL("CREATE DATABASE {} ENCODING 'UTF8' TEMPLATE template0")
            server.execute(create.format(sql.Identifier(name)))
        return True
    return False


def is_migrated(alias: str) -> bool:
    executor = MigrationExecutor(connections[alias])
    own = [leaf for leaf in executor.loader.graph.leaf_nodes() if alias_of(leaf[0]) == alias]
    return not executor.migration_plan(own)


def require_migrated(aliases: Iterable[str]) -> list[str]:
    """Returns those that are up. One that is down stops nothing: the shop trades without some."""
    reachable = []
    for alias in aliases:
        try:
            if not is_migrated(alias):
                raise SystemExit(f"The {alias} database is not up to date. Run `shop migrate`.")
            reachable.append(alias)
        except OUTAGES:
            logger.warning("The %s database is down, or awaits `shop migrate`.", alias)
    release_connections()
    return reachable
