"""Read or write any number of rows with one fixed statement.

The ORM's bulk methods build SQL for every row, which costs more than running it. Here the text
is built once for each model: PostgreSQL takes the rows as one JSON value, and SQLite, being in
process, steps one prepared statement through them. No signals are sent, and a model's own
`__init__` and `save` are not called. So it is for cohorts, batches and imports: elsewhere, use the
ORM.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import Any, LiteralString
from uuid import UUID

import orjson
from django.db import connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.expressions import RawSQL
from more_itertools import chunked

from shop.db import clock, instances
from shop.db.batcher import Batcher
from shop.db.bulk_fields import require_writable
from shop.db.postgresql import binary
from shop.db.router import alias_of


def fetch[M: models.Model](
    model: type[M], keys: Collection[Any], *, by: str = "pk", lock: bool = False
) -> list[M]:
    """The rows whose field `by` is among `keys`, in primary-key order, and locked in that order."""
    if not keys:
        return []
    name = model._meta.pk.attname if by == "pk" else by
    among, values = any_of(model, name, keys)
    clauses = f'WHERE "{name}" {among} ORDER BY "{model._meta.pk.column}"'
    return select(model, clauses, [values], lock="FOR NO KEY UPDATE" if lock else "")


def grouped[M: models.Model](
    model: type[M], keys: Collection[Any], *, by: str
) -> defaultdict[Any, list[M]]:
    """`fetch`, by key. A key that has no rows gives an empty list."""
    found = defaultdict(list)
    for row in fetch(model, keys, by=by):
        found[getattr(row, by)].append(row)
    return found


def locked[M: models.Model](row: M) -> M:
    """The row as it is now, held until the caller's transaction ends."""
    (fresh,) = fetch(type(row), [row.pk], lock=True)
    return fresh


def select[M: models.Model](
    model: type[M], clauses: str, parameters: Sequence[Any], *, lock: str = "", **annotations: str
) -> list[M]:
    """Whole rows, by fixed SQL. SQLite needs no `lock`: its transactions hold the whole file."""
    connection, head = _connection(model), _select_sql(model, *annotations.values())
    sql = f"{head} {clauses} {'' if connection.vendor == 'sqlite' else lock}"
    with connection.cursor() as cursor:
        if connection.vendor != "sqlite":
            binary.ask_for(cursor.cursor)
        cursor.execute(sql, parameters)
        rows = instances.stored(model, cursor.fetchall(), *annotations)
    for name, convert, column in _converters(model):
        for values in map(vars, rows):
            values[name] = convert(values[name], column, connection)
    return rows


def any_of(model: type[models.Model], name: str, keys: Collection[Any]) -> tuple[str, Any]:
    """SQL that tests a column against any number of keys, and its one parameter."""
    connection = _connection(model)
    if connection.vendor != "sqlite":
        return "= ANY(%s)", list(keys)
    values = [_field(model, name).get_db_prep_value(key, connection) for key in keys]
    return "IN (SELECT value FROM json_each(%s))", orjson.dumps(values).decode()


def one_of(model: type[models.Model], name: str, keys: Collection[Any]) -> RawSQL:
    """`any_of` as a filter for the ORM, whose own `in` prepares and binds each key by itself."""
    among, values = any_of(model, name, keys)
    return RawSQL(f'"{model._meta.db_table}"."{name}" {among}', [values], models.BooleanField())


def having[M: models.Model](model: type[M], name: str, keys: Collection[Any]) -> models.QuerySet[M]:
    """The rows whose column is `one_of` these keys."""
    return model._default_manager.filter(one_of(model, name, keys))


def lookup[M: models.Model](model: type[M], by: str) -> Batcher[Any, M | None]:
    """A function that finds one row by a unique field. Threads that ask at once share a query."""

    def find(keys: Sequence[Any]) -> list[M | None]:
        found = {getattr(row, by): row for row in fetch(model, set(keys), by=by)}
        return [found.get(key) for key in keys]

    return Batcher(alias_of(model._meta.app_label), find)


def insert(rows: Sequence[models.Model], *, skip_existing: bool = False) -> int:
    """Insert the rows in order, and return how many went in."""
    if not rows:
        return 0
    model = type(rows[0])
    suffix = " ON CONFLICT DO NOTHING" if skip_existing else ""
    return _write(rows, _insert_sql(model, _connection(model).vendor) + suffix, _columns(model))


def insert_values(
    model: type[models.Model], columns: Sequence[str], rows: Collection[Sequence[str | int | None]]
) -> None:
    """Insert plain values. One statement on SQLite too, which flushes a text index after each."""
    if not rows:
        return
    connection, table, names = _connection(model), model._meta.db_table, _listed(columns, '"{0}"')
    if connection.vendor == "sqlite":
        cells = ", ".join(f"json_extract(value, '$.{column}')" for column in columns)
        source = f"SELECT {cells} FROM json_each(%s)"
    else:
        source = f'SELECT {names} FROM json_populate_recordset(NULL::"{table}", %s)'
    records = orjson.dumps([dict(zip(columns, row, strict=True)) for row in rows]).decode()
    with connection.cursor() as cursor:
        cursor.execute(f'INSERT INTO "{table}" ({names}) {source}', [records])


def insert_new[M: models.Model](
    rows: Sequence[M], *, known_by: str, unless: str = "false"
) -> list[M]:
    """Insert the rows that break no unique constraint, and return them with their generated keys.

    `known_by` names a UUID field that tells the rows apart. A conflict uses up a generated key,
    but a row `r` for which the SQL `unless` holds is left out before it gets one.
    """
    model, connection = type(rows[0]), _connection(type(rows[0]))
    returning = f'ON CONFLICT DO NOTHING RETURNING "{known_by}", "{model._meta.pk.column}"'
    sql = f"{_insert_sql(model, connection.vendor, as_r=True)} WHERE NOT ({unless}) {returning}"
    keys: dict[UUID, int] = {}
    with connection.cursor() as cursor:
        for parameters in _parameters(rows, _columns(model), connection):
            cursor.execute(sql, parameters)
            keys |= {id if isinstance(id, UUID) else UUID(id): key for id, key in cursor.fetchall()}
    for row in rows:
        row.pk = keys.get(getattr(row, known_by))
    return [row for row in rows if row.pk is not None]


def update(rows: Sequence[models.Model], fields: Sequence[str]) -> None:
    """Save these fields of rows that the caller has locked.

    A model may name a field as `stamped`. It gets the time, unless it is among `fields`.
    """
    if rows:
        model = type(rows[0])
        if (stamped := getattr(model, "stamped", "")) and stamped not in fields:
            fields, now = (*fields, stamped), clock.now()
            for row in rows:
                setattr(row, stamped, now)
        sql = _update_sql(model, tuple(fields), _connection(model).vendor)
        _write(rows, sql, (*fields, model._meta.pk.attname))


def among[M: models.Model](model: type[M], keys: Collection[Any] | None) -> models.QuerySet[M]:
    """The rows with these primary keys; every row for None."""
    rows = model._base_manager.all()
    return rows if keys is None else rows.filter(pk__in=keys)


def scan(rows: models.QuerySet[Any, Any], *fields: str, page: int = 2000) -> Iterator[Any]:
    """Tuples of `fields`, ordered by the first, which is unique. Holds no cursor between pages."""
    ordered = rows.order_by(fields[0]).values_list(*fields)
    found = list(ordered[:page])
    while found:
        yield from found
        if len(found) < page:
            return
        found = list(ordered.filter(**{f"{fields[0]}__gt": found[-1][0]})[:page])


def pages[M: models.Model](
    model: type[M], keys: Collection[Any] | None, *, size: int = 2000
) -> Iterator[list[M]]:
    """The rows with these primary keys, or all, a page at a time and in the order of the keys."""
    rows = scan(among(model, keys), "pk", *instances.names(model), page=size)
    return (instances.stored(model, page) for page in chunked((row[1:] for row in rows), size))


def _connection(model: type[models.Model]) -> BaseDatabaseWrapper:
    return connections[alias_of(model._meta.app_label)]


def _field(model: type[models.Model], name: str) -> models.Field[Any, Any]:
    field = model._meta.get_field(name)
    assert isinstance(field, models.Field)
    return field


def _write(rows: Sequence[models.Model], sql: str, columns: Sequence[str]) -> int:
    connection = _connection(type(rows[0]))
    first, *more = parameters = _parameters(rows, columns, connection)
    with connection.cursor() as cursor:
        if more:
            assert connection.in_atomic_block, "SQLite would commit each row by itself"
            cursor.executemany(sql, parameters)
        else:
            cursor.execute(sql, first)
        return int(cursor.rowcount)


def _parameters(
    rows: Sequence[models.Model], columns: Sequence[str], connection: BaseDatabaseWrapper
) -> list[list[Any]]:
    values = [row.__dict__ for row in rows]
    if connection.vendor == "sqlite":
        fields = [(name, _field(type(rows[0]), name).get_db_prep_save) for name in columns]
        return [[prepare(row[name], connection) for name, prepare in fields] for row in values]
    records = [{name: row[name] for name in columns} for row in values]
    return [[orjson.dumps(records, default=str).decode()]]


@cache
def _converters(model: type[models.Model]) -> list[tuple[str, Callable[..., Any], Any]]:
    """What the ORM would apply to each column, and would work out again for every query."""
    connection, found = _connection(model), []
    for field in model._meta.concrete_fields:
        column = field.get_col(model._meta.db_table)
        each = connection.ops.get_db_converters(column) + column.get_db_converters(connection)
        if isinstance(field, models.JSONField):
            each = [_parse_json] if connection.vendor == "sqlite" else []
        found += [(field.attname, convert, column) for convert in each]
    return found


def _parse_json(value: object, *context: object) -> Any:
    """SQLite hands over a bare number as one."""
    return orjson.loads(value) if isinstance(value, str) else value


@cache
def _columns(model: type[models.Model]) -> tuple[str, ...]:
    require_writable(model)
    generated = model._meta.auto_field and model._meta.auto_field.attname
    return tuple(name for name in instances.names(model) if name != generated)


def _listed(columns: Sequence[str], each: LiteralString) -> str:
    return ", ".join(each.format(column) for column in columns)


@cache
def _select_sql(model: type[models.Model], *expressions: str) -> str:
    columns = ", ".join([_listed(instances.names(model), '"{0}"'), *expressions])
    return f'SELECT {columns} FROM "{model._meta.db_table}"'


@cache
def _insert_sql(model: type[models.Model], vendor: str, *, as_r: bool = False) -> str:
    table, columns = model._meta.db_table, _listed(_columns(model), '"{0}"')
    if vendor != "sqlite":
        source = f'SELECT {columns} FROM json_populate_recordset(NULL::"{table}", %s) r'
    elif as_r:
        cells = _listed(_columns(model), '%s AS "{0}"')
        source = f"SELECT * FROM (SELECT {cells}) r"
    else:
        source = f"VALUES ({', '.join(['%s'] * len(_columns(model)))})"
    return f'INSERT INTO "{table}" ({columns}) {source}'


@cache
def _update_sql(model: type[models.Model], fields: tuple[str, ...], vendor: str) -> str:
    require_writable(model)
    table, key = model._meta.db_table, model._meta.pk.column
    if vendor == "sqlite":
        changes = _listed(fields, '"{0}" = %s')
        return f'UPDATE "{table}" SET {changes} WHERE "{key}" = %s'
    changes = _listed(fields, '"{0}" = r."{0}"')
    return (
        f'UPDATE "{table}" t SET {changes} FROM json_populate_recordset(NULL::"{table}", %s) r '
        f'WHERE t."{key}" = r."{key}"'
    )
