"""Statements, transactions and work tables in Postgres.

A run is one transaction. Its work tables are never committed, so no other role can read them and
a killed run leaves nothing behind.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, ClassVar

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row
from sqlglot.dialects.postgres import Postgres as PostgresDialect

from sqlmine.engines.connection import Connection
from sqlmine.engines.objects import Access, Column, Kind, Row, kind_of
from sqlmine.engines.postgres.small_tables import SmallTables
from sqlmine.errors import BusyError, DatabaseError, InputError, ReloadedError, StatementError
from sqlmine.passwords import scrubbed, without_password
from sqlmine.queries import Query, WorkTable
from sqlmine.queries.sqltext import SqlText

_OLDEST_SERVER = 14  # for bit_count and bit_xor
_WORK_MEMORY = 256 * 10**6
# Each table that a transaction makes holds a few locks to its end, and the server has some
# thousands. After this many, work tables are emptied and used again.
_TABLES_BEFORE_REUSE = 200
# Any other value would reach the results. ISO leaves the order of day and month in input as it is.
_PINNED = {
    "standard_conforming_strings": "on",
    "extra_float_digits": "1",
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    "bytea_output": "hex",
    "array_nulls": "on",
    "quote_all_identifiers": "off",
}
# Hash joins in the order written: estimates over unnested arrays are too poor to plan from.
_PLANNER = {
    "join_collapse_limit": "1",
    "enable_nestloop": "off",
    "enable_mergejoin": "off",
    "enable_sort": "off",
    "parallel_tuple_cost": "0.005",
}
# A silent peer is given up after a minute, not after the two hours that TCP waits by default.
_KEEPALIVES = {"keepalives_idle": "30", "keepalives_interval": "10", "keepalives_count": "3"}
_KINDS: dict[Kind, str] = {
    "integer": r"smallint|integer|bigint",
    "number": r"numeric|real|double precision",
    "boolean": r"boolean",
    "date": r"date",
    "uuid": r"uuid",
    "timestamp": r"timestamp with(out)? time zone",
    "text": r'"char"',
}
REMEDIES = {
    "42501": "Ask for SELECT on the source, and USAGE and CREATE on the schema of the result."
    " A result is replaced or dropped by the role that made it.",
    "25006": "Results need a database that can be written: use the primary server.",
    "57014": "Raise statement_timeout for this role, or raise the threshold.",
    "55P03": "Another session holds a lock on a table. Try again when it has finished.",
    "53200": "Lower --memory-limit or --partitions, or raise the threshold.",
    "53100": "Free some disk on the server, or raise the threshold.",
    "53400": "Ask for a higher limit, or raise the threshold.",
}
# TRUNCATE, a rewrite, a rename and a change of partitions all act at once, under any snapshot.
# Each replaces or deletes a row of the catalog, which the snapshot then shows with the id of a
# committed transaction in xmax. That id has 32 bits, and pg_xact_status needs all 64.
_RELOADED = """
WITH tables AS (
    SELECT relation FROM pg_locks
    WHERE pid = pg_backend_pid() AND relation >= 16384
    GROUP BY relation HAVING bool_and(mode = 'AccessShareLock')
),
versions AS (
    SELECT relation, c.xmax FROM tables LEFT JOIN pg_class AS c ON c.oid = relation
    UNION ALL
    SELECT relation, i.xmax FROM tables JOIN pg_inherits AS i ON i.inhparent = relation
)
SELECT CAST(CAST(relation AS regclass) AS text)
FROM versions,
    CAST(CAST(pg_snapshot_xmax(pg_current_snapshot()) AS text) AS bigint) AS recent,
    CAST(CAST(xmax AS text) AS bigint) AS replacer
WHERE pg_get_indexdef(relation) IS NULL AND CASE
    WHEN replacer <> 0 THEN 'committed' = pg_xact_status(CAST(CAST(
        recent + ((replacer - recent + 2147483648) & 4294967295) - 2147483648
    AS text) AS xid8))
    ELSE replacer IS NULL
END"""


class LockedError(DatabaseError):
    """Another session held a lock for longer than lock_timeout."""


class PostgresConnection(Connection):
    name = "postgres"
    text = SqlText(PostgresDialect())
    shared_settings: ClassVar = {"TimeZone": "UTC"}
    gains_by_moving = True
    plain_types = ("text", "smallint", "integer", "bigint", "double precision", "boolean")

    def __init__(self, target: Any, access: Access) -> None:
        super().__init__(target, access)
        self._owns_connection = isinstance(target, str)
        self.connection: psycopg.Connection[Any] = (
            _open(target) if self._owns_connection else target
        )
        self._settings_before: dict[str, str] = {}
        self._small = SmallTables(self)
        # The columns of the work tables that may be used again, and those that are free to be.
        self._shapes: dict[str, tuple[Column, ...]] = {}
        self._spare: dict[tuple[Column, ...], list[str]] = defaultdict(list)
        if not isinstance(self.connection, psycopg.Connection) or self.connection.closed:
            raise InputError("Pass an open psycopg connection that is not asynchronous.")
        if self.connection.info.server_version < _OLDEST_SERVER * 10_000:
            raise DatabaseError(f"sqlmine needs Postgres {_OLDEST_SERVER} or later.")

    def close(self) -> None:
        if self._owns_connection:
            self.connection.close()

    def cancel(self) -> None:
        with suppress(psycopg.Error):
            self.connection.cancel_safe(timeout=5)

    def _cursor(self, statement: str) -> psycopg.Cursor[Row]:
        cursor = psycopg.Cursor(self.connection, row_factory=tuple_row)
        return cursor.execute(statement.encode(self.connection.info.encoding), prepare=False)

    def _fetch(self, statement: str) -> list[Row]:
        return self._cursor(statement).fetchall()

    def _write(self, statement: str) -> int:
        return max(self._cursor(statement).rowcount, 0)

    @contextmanager
    def copying(self, statement: str) -> Iterator[psycopg.Copy]:
        with (
            self.running(statement) as tagged,
            psycopg.Cursor(self.connection).copy(
                tagged.encode(self.connection.info.encoding)
            ) as copy,
        ):
            yield copy

    def _translate(self, error: Exception) -> BaseException | None:
        if not isinstance(error, psycopg.Error):
            return None
        state = error.sqlstate or ""
        message = (error.diag.message_primary or " ".join(str(error).split())).rstrip(".")
        if state == "40001":
            return BusyError()
        if self.connection.broken:
            return DatabaseError(f"Lost the connection to Postgres: {message}. Run it again.")
        if state in REMEDIES:
            failure = LockedError if state == "55P03" else DatabaseError
            return failure(f"Postgres says: {message}. {REMEDIES[state]}")
        is_wrong = state[:2] in ("21", "22", "42", "3F", "0A", "2B")
        kind = StatementError if is_wrong else DatabaseError
        return kind(f"{message}. {error.diag.message_hint or ''}".strip())

    def columns(self, select: str) -> list[Column]:
        empty = f"SELECT * FROM ({select}) AS described LIMIT 0"
        with self.running(empty, reads_rows=False) as statement:
            result = self._cursor(statement).pgresult
        assert result is not None
        fields = range(result.nfields)
        types = self.rows(
            "SELECT format_type(t.oid, f.modifier), format_type(t.oid, NULL), t.typcategory,"
            " format_type(e.oid, NULL), e.typcategory"
            f" FROM unnest(CAST(ARRAY{[result.ftype(i) for i in fields]} AS OID[]),"
            f" CAST(ARRAY{[result.fmod(i) for i in fields]} AS INTEGER[]))"
            " WITH ORDINALITY AS f (type, modifier, place)"
            " JOIN pg_type AS t ON t.oid = f.type LEFT JOIN pg_type AS e ON e.oid = t.typelem"
            " ORDER BY f.place"
        )
        names = [(result.fname(i) or b"").decode(self.connection.info.encoding) for i in fields]
        return [
            Column(name, full_name, _kind(*about[:2]), _kind(*about[2:]))
            for name, (full_name, *about) in zip(names, types, strict=True)
        ]

    @contextmanager
    def _transaction(self, memory_limit: int | None, threads: int | None) -> Iterator[None]:
        is_own = self.connection.info.transaction_status == TransactionStatus.IDLE
        try:
            # In the caller's transaction this is a savepoint, so a failed run leaves it usable.
            with self.running("BEGIN", reads_rows=False), self.connection.transaction():
                if is_own:
                    self.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                self._watch_client()
                self.has_snapshot = self.row("SHOW transaction_isolation")[0] in (
                    "repeatable read",
                    "serializable",
                )
                self.set(_PINNED | self.shared_settings | _run_settings(memory_limit, threads))
                self.users_settings = {"TimeZone": self._settings_before["TimeZone"]}
                yield
                self._shapes.clear()
                self.discard(*self._work_tables)
                if not is_own:
                    self.set(dict(self._settings_before))
        finally:
            self._work_tables.clear()
            self._settings_before.clear()
            self._shapes.clear()
            self._spare.clear()
            self._small = SmallTables(self)

    def check_snapshot(self) -> None:
        for (table,) in self.rows(_RELOADED) if self.has_snapshot else ():
            raise ReloadedError(
                f"Another session reloaded or altered {table} after this transaction began."
                " Run it again in a new transaction."
            )

    def _watch_client(self) -> None:
        """Otherwise the statement of a killed client runs on, and keeps other runs off the name."""
        keepalives = {f"tcp_{name}": value for name, value in _KEEPALIVES.items()}
        with suppress(StatementError), self.connection.transaction():  # refused on Windows
            self.set(keepalives | {"client_connection_check_interval": "200ms"})

    def tune(self) -> None:
        self.set(_PLANNER)

    @contextmanager
    def side_by_side(self) -> Iterator[None]:
        # Without parallel scans, each process takes whole batches and no groups need merging.
        setting = "min_parallel_table_scan_size"
        self.set({setting: "715827882"})
        yield
        self.set({setting: self._settings_before[setting]})

    def set(self, settings: Mapping[str, str]) -> None:
        if not settings:
            return
        calls = ", ".join(
            f"current_setting('{name}'), set_config('{name}', {self.text.literal(value)}, true)"
            for name, value in settings.items()
        )
        before = dict(zip(settings, self.row(f"SELECT {calls}")[::2], strict=True))
        self._settings_before = before | self._settings_before

    def _start_table(self, label: str, select: Query) -> tuple[str, int]:
        if self.runs_often and (small := self._small.start(select)):
            return small
        if self._tables_made < _TABLES_BEFORE_REUSE:
            return super()._start_table(label, select)
        shape = tuple(self.columns(select))
        if self._spare[shape]:
            name = self._spare[shape].pop()
            return name, self._add_rows(name, select)
        name, rows = super()._start_table(label, select)
        # Text has a collation, which the shape does not tell.
        if not any("text" in (column.kind, column.element) for column in shape):
            self._shapes[name] = shape
        return name, rows

    def _add_rows(self, name: str, select: Query) -> int:
        return (self._small.add if name in self._small else super()._add_rows)(name, select)

    def _work_table_name(self, name: str) -> str:
        return self.text.identifier(self.work_schema or "pg_temp", name)

    def _create_work_table(self, name: str) -> str:
        # Unlike temporary tables, unlogged ones get parallel plans.
        return f"CREATE {'UNLOGGED' if self.work_schema else 'TEMPORARY'} TABLE {name}"

    def finish_table(self, table: WorkTable) -> WorkTable:
        if table not in self._small:
            self.execute(f"ANALYZE {table}")
        return table

    def discard(self, *names: str) -> None:
        names = tuple(name for name in names if name not in self._small)
        for name in self._shapes.keys() & names:
            self._spare[self._shapes[name]].append(name)
        dropped = [name for name in names if name not in self._shapes]
        self._work_tables = [name for name in self._work_tables if name not in dropped]
        if names:
            # DROP alone would hold on to the disk space until the transaction ends.
            drop = f"; DROP TABLE {', '.join(dropped)}" if dropped else ""
            self.execute(f"TRUNCATE {', '.join(names)}{drop}")

    def table_like(self, select: Query) -> str:
        """An empty work table, in the catalog, with the columns of a SELECT."""
        return super()._start_table("columns", self.sql.no_rows(select.subquery.named("model")))[0]

    def empty_table(self, label: str, columns: str) -> str:
        """A work table with those column definitions, for `finish_table` to finish."""
        name = self.new_work_table(label)
        self.execute(f"{self._create_work_table(name)} ({columns})")
        return name


def _open(url: str) -> psycopg.Connection[Any]:
    try:
        given = psycopg.conninfo.conninfo_to_dict(url)
        defaults: dict[str, Any] = {"connect_timeout": 10, "fallback_application_name": "sqlmine"}
        defaults |= _KEEPALIVES
        return psycopg.connect(autocommit=True, **defaults | given | {"client_encoding": "utf8"})
    except (psycopg.Error, UnicodeError) as error:
        # Masking a password such as "postgres" in an ordinary message would give it away.
        reason = str(error) if _is_well_formed(url) else scrubbed(str(error), url)
        reason = reason.strip().partition("\n")[0].rpartition("failed: ")[2]
        kind = DatabaseError if isinstance(error, psycopg.OperationalError) else InputError
        raise kind(
            f"Cannot connect to {without_password(url)}: {' '.join(reason.split())}."
            " Check the address, and that the server is running."
        ) from None


def _is_well_formed(url: str) -> bool:
    """Whether libpq takes for the password all that we do, so that its errors quote none of it."""
    with suppress(psycopg.Error, UnicodeError):
        given, shown = map(psycopg.conninfo.conninfo_to_dict, (url, without_password(url)))
        return shown == {key: value for key, value in given.items() if key != "password"}
    return False


def _run_settings(memory_limit: int | None, threads: int | None) -> dict[str, str]:
    # A statement has a few hash tables, each of up to twice work_mem, in each of its processes.
    work_memory = memory_limit // 8 if memory_limit else _WORK_MEMORY
    settings = {"jit": "off", "work_mem": f"{min(work_memory // 1024, 2**31 - 1)}kB"}
    settings["default_statistics_target"] = "5"  # or analysing a wide work table takes seconds
    if threads:
        settings["max_parallel_workers_per_gather"] = str(min(threads - 1, 1024))
    return settings


def _kind(type_name: str | None, category: str | None) -> Kind:
    by_category: dict[str | None, Kind] = {"S": "text", "A": "array"}
    return by_category.get(category) or kind_of(type_name or "", _KINDS)
