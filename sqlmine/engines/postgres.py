"""Postgres, through psycopg 3.

A run is one transaction. Its work tables are never committed, so no other role can read them and
a killed run leaves nothing behind.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row
from sqlglot.dialects.postgres import Postgres as PostgresDialect

from sqlmine.engines.base import Access, Column, Engine, Kind, Relation, Row, Table
from sqlmine.errors import DatabaseError, InputError, StatementError
from sqlmine.passwords import scrubbed, without_password
from sqlmine.sqltext import SqlText

if TYPE_CHECKING:
    import pyarrow

_OLDEST_SERVER = 14  # for bit_count and bit_xor
_WORK_MEMORY = 256 * 10**6
# Hash joins in the order written: estimates over unnested arrays are too poor to plan from.
_PLANNER = {
    "join_collapse_limit": "1",
    "enable_nestloop": "off",
    "enable_mergejoin": "off",
    "enable_sort": "off",
    "parallel_tuple_cost": "0.005",
    "default_statistics_target": "5",
}
# A silent peer is given up after a minute, not after the two hours that TCP waits by default.
_KEEPALIVES = {"keepalives_idle": "30", "keepalives_interval": "10", "keepalives_count": "3"}
_KINDS: dict[str, Kind] = {
    "smallint": "integer",
    "integer": "integer",
    "bigint": "integer",
    "numeric": "number",
    "real": "number",
    "double precision": "number",
    "boolean": "boolean",
    "date": "date",
    "uuid": "uuid",
    "timestamp without time zone": "timestamp",
    "timestamp with time zone": "timestamp",
    '"char"': "text",
}
_REMEDIES = {
    "42501": "Ask for SELECT on the source, and USAGE and CREATE on the schema of the result."
    " A result is replaced or dropped by the role that made it.",
    "25006": "Results need a database that can be written: use the primary server.",
    "57014": "Raise statement_timeout for this role, or raise the threshold.",
    "55P03": "Another session holds a lock on a table. Try again when it has finished.",
    "53200": "Lower --memory-limit, or raise the threshold.",
    "53100": "Free some disk on the server, or raise the threshold.",
    "53400": "Ask for a higher limit, or raise the threshold.",
}
_RELATIONS = """
SELECT n.nspname, c.relname, c.relkind IN ('v', 'f'), obj_description(c.oid, 'pg_class')
FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')"""


class Postgres(Engine):
    name = "postgres"
    text = SqlText(PostgresDialect())
    max_name_bytes = 63

    def __init__(self, target: Any, access: Access) -> None:
        super().__init__(target, access)
        self._owns_connection = isinstance(target, str)
        self.connection: psycopg.Connection[Any] = (
            _open(target) if self._owns_connection else target
        )
        self._settings_before: dict[str, str] = {}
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

    def _translate(self, error: Exception) -> BaseException | None:
        if not isinstance(error, psycopg.Error):
            return None
        state = error.sqlstate or ""
        message = (error.diag.message_primary or " ".join(str(error).split())).rstrip(".")
        if state == "40001":
            return self.busy()
        if self.connection.broken:
            return DatabaseError(f"Lost the connection to Postgres: {message}. Run it again.")
        if state in _REMEDIES:
            return DatabaseError(f"Postgres says: {message}. {_REMEDIES[state]}")
        kind = StatementError if state[:2] in ("21", "22", "42", "3F", "0A") else DatabaseError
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

    def stream(self, select: str) -> pyarrow.RecordBatchReader:
        # Reading to the end frees the connection, whatever the caller does with the rows.
        return self.fetch(select).to_reader()

    def fetch(self, select: str, table: str | None = None) -> pyarrow.Table:
        from sqlmine.engines import postgres_arrow

        return postgres_arrow.fetch(self, select, table)

    def load(self, label: str, batches: pyarrow.RecordBatchReader) -> Table:
        from sqlmine.engines import postgres_arrow

        name = self._new_work_table(label)
        columns = postgres_arrow.column_definitions(self, batches.schema)
        self.execute(f"{self._create_work_table(name)} ({columns})")
        return self._filled(name, postgres_arrow.copy_in(self, name, batches))

    @contextmanager
    def transaction(
        self, memory_limit: int | None = None, threads: int | None = None
    ) -> Iterator[None]:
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
                self._set(_run_settings(memory_limit, threads))
                yield
                self.discard(*self._work_tables)
                if not is_own:
                    self._set(dict(self._settings_before))
        finally:
            self._work_tables.clear()
            self._settings_before.clear()

    def _watch_client(self) -> None:
        """Otherwise the statement of a killed client runs on, and keeps other runs off the name."""
        keepalives = {f"tcp_{name}": value for name, value in _KEEPALIVES.items()}
        with suppress(StatementError), self.connection.transaction():  # refused on Windows
            self._set(keepalives | {"client_connection_check_interval": "200ms"})

    def tune(self) -> None:
        self._set(_PLANNER)

    @contextmanager
    def side_by_side(self) -> Iterator[None]:
        # Without parallel scans, each process takes whole batches and no groups need merging.
        setting = "min_parallel_table_scan_size"
        self._set({setting: "715827882"})
        yield
        self._set({setting: self._settings_before[setting]})

    def _set(self, settings: dict[str, str]) -> None:
        calls = ", ".join(
            f"current_setting('{name}'), set_config('{name}', {self.text.literal(value)}, true)"
            for name, value in settings.items()
        )
        before = dict(zip(settings, self.row(f"SELECT {calls}")[::2], strict=True))
        self._settings_before = before | self._settings_before

    def lock(self, runs: Relation, exists: bool) -> None:
        key = f"hashtextextended({self.text.literal(self.qualified(runs))}, 0)"
        if not self.row(f"SELECT pg_try_advisory_xact_lock({key})")[0]:
            raise self.busy()
        if exists:
            # Fails if a run committed between this transaction's snapshot and the lock.
            name = self.qualified(runs)
            self.execute(
                f"UPDATE {name} SET format_version = format_version"
                f" WHERE started_at = (SELECT max(started_at) FROM {name})"
            )
        elif self._is_newer_than_snapshot(runs):
            raise self.busy()

    def _is_newer_than_snapshot(self, relation: Relation) -> bool:
        # Names are looked up in the catalog as it is now, and pg_class is read in the snapshot.
        oid = f"to_regclass({self.text.literal(self.qualified(relation))})"
        seen = f"SELECT FROM pg_class WHERE oid = {oid}"
        return bool(self.row(f"SELECT {oid} IS NOT NULL AND NOT EXISTS ({seen})")[0])

    def _work_table_name(self, name: str) -> str:
        return self.text.identifier(self.work_schema or "pg_temp", name)

    def _create_work_table(self, name: str) -> str:
        # Unlike temporary tables, unlogged ones get parallel plans.
        return f"CREATE {'UNLOGGED' if self.work_schema else 'TEMPORARY'} TABLE {name}"

    def _filled(self, name: str, rows: int) -> Table:
        self.execute(f"ANALYZE {name}")
        return Table(name, rows)

    def discard(self, *tables: Table | str) -> None:
        if names := [str(table) for table in tables]:
            self._work_tables = [name for name in self._work_tables if name not in names]
            # DROP alone would hold on to the disk space until the transaction ends.
            self.execute(f"TRUNCATE {', '.join(names)}; DROP TABLE {', '.join(names)}")

    def search_path(self) -> list[str]:
        current, everything = self.row("SELECT current_schema(), current_schemas(true)")
        return [current or "public", *(name for name in everything if name != "pg_catalog")]

    def schemas(self) -> list[str]:
        select = "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$'"
        return [name for (name,) in self.rows(select)]

    def relations(self, schemas: Sequence[str] | None = None) -> list[Relation]:
        if schemas is None:
            wanted = "has_schema_privilege(n.oid, 'USAGE') AND n.nspname <> 'pg_catalog'"
        else:
            wanted = f"n.nspname IN ({', '.join(map(self.text.literal, schemas))})"
        return [Relation(*row) for row in self.rows(f"{_RELATIONS} AND {wanted}")]

    def views_on(self, relation: Relation) -> list[Relation]:
        found = self.rows(
            f"{_RELATIONS} AND c.oid <> {self._oid(relation)} AND c.oid IN ("
            " SELECT r.ev_class FROM pg_depend AS d JOIN pg_rewrite AS r ON r.oid = d.objid"
            f" WHERE d.classid = 'pg_rewrite'::regclass AND d.refobjid = {self._oid(relation)})"
        )
        return [Relation(*row) for row in found]

    def grants(self, relation: Relation) -> list[str]:
        return [
            f"GRANT {privilege} ON {self.qualified(relation)} TO {role}"
            + (" WITH GRANT OPTION" if grantable else "")
            for privilege, grantable, role in self._privileges(relation)
        ]

    def make_private(self, relation: Relation) -> None:
        for role in {role for *_, role in self._privileges(relation)}:
            self.execute(f"REVOKE ALL ON {self.qualified(relation)} FROM {role} CASCADE")

    def _privileges(self, relation: Relation) -> list[Row]:
        """What roles other than its owner may do with a relation."""
        return self.rows(
            "SELECT a.privilege_type, a.is_grantable,"
            " CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(a.grantee AS regrole) AS TEXT) END"
            " FROM pg_class AS c, aclexplode(c.relacl) AS a"
            f" WHERE c.oid = {self._oid(relation)} AND a.grantee <> c.relowner"
        )

    def _oid(self, relation: Relation) -> str:
        return f"CAST({self.text.literal(self.qualified(relation))} AS regclass)"

    def check_can_create(self, schema: str) -> None:
        allowed, role, read_only = self.row(
            f"SELECT has_schema_privilege({self.text.literal(schema)}, 'CREATE'), current_user,"
            " current_setting('transaction_read_only') = 'on'"
        )
        if read_only:
            raise DatabaseError(f"The database is read-only. {_REMEDIES['25006']}")
        if not allowed:
            raise DatabaseError(
                f'The role "{role}" may not create tables in the schema "{schema}".'
                " Choose one where it may with --name SCHEMA.NAME, or ask for CREATE on this one."
            )

    def same_name(self, a: str, b: str) -> bool:
        return a == b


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
    settings = {
        "jit": "off",
        "standard_conforming_strings": "on",
        "work_mem": f"{min(work_memory // 1024, 2**31 - 1)}kB",
        "extra_float_digits": "1",
    }
    if threads:
        settings["max_parallel_workers_per_gather"] = str(min(threads - 1, 1024))
    return settings


def _kind(type_name: str | None, category: str | None) -> Kind:
    by_category: dict[str | None, Kind] = {"S": "text", "A": "array"}
    return _KINDS.get(type_name or "") or by_category.get(category, "other")
