"""Creating databases, and finding those that are behind the code."""

import psycopg
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from psycopg import sql

from shop.db.router import alias_of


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
