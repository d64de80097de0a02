"""DuckDB: embedded, and the default."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
from sqlglot.dialects.duckdb import DuckDB as DuckDBDialect

from sqlmine.engines.base import Access, Column, Engine, Kind, Relation, Row, Table, kind_of
from sqlmine.engines.duckdb_spill import private_spill_folder, temporary_spill_folder
from sqlmine.errors import DatabaseError, InputError, StatementError
from sqlmine.option_values import byte_size
from sqlmine.sqltext import SqlText

if TYPE_CHECKING:
    import pyarrow

_KINDS: dict[Kind, str] = {
    "array": r".*\[\d*\]",
    "text": r"VARCHAR",
    "integer": r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)",
    "number": r"FLOAT|DOUBLE|DECIMAL.*",
    "boolean": r"BOOLEAN",
    "date": r"DATE",
    "uuid": r"UUID",
    "timestamp": r"TIMESTAMP.*",
}
_kind = partial(kind_of, forms=_KINDS)
_WRONG_STATEMENT = (
    duckdb.BinderException,
    duckdb.CatalogException,
    duckdb.ParserException,
    duckdb.InvalidInputException,
    duckdb.DataError,
)
_OWN_CATALOGS = "database_name IN (current_database(), 'temp')"
_TEMPORARY = "temp"
_MOST_ARRAY_BITS = 22
_ROWS_WORTH_FREEING = 100_000
_ABORT_POLICY = "transaction_invalidation_policy"
_SIDE_CHOOSER = "build_side_probe_side"


class NoDatabaseError(InputError):
    """A path leads to no database. The caller knows which option gave it."""


class DuckDB(Engine):
    name = "duckdb"
    text = SqlText(DuckDBDialect())

    def __init__(self, target: Any, access: Access) -> None:
        super().__init__(target, access)
        self._owns_connection = isinstance(target, str)
        self._settings_before: dict[str, object] = {}
        self._closing, self._attached = ExitStack(), ExitStack()
        self.connection: duckdb.DuckDBPyConnection = (
            _open(target, access) if self._owns_connection else target
        )
        if self._owns_connection and self._is_alone():
            if access in ("create", "write"):
                self._closing.enter_context(private_spill_folder(target))
            else:  # other processes may be reading too, and the file's folder may be read-only
                self._fetch(f"SET temp_directory = {self.text.literal(temporary_spill_folder())}")

    def _is_alone(self) -> bool:
        """Whether this process has no other connection. The file's lock keeps out other ones."""
        return self._fetch("SELECT count FROM duckdb_connection_count()") == [(1,)]

    @classmethod
    def absolute(cls, db: Any) -> Any:
        if isinstance(db, duckdb.DuckDBPyConnection) or str(db).startswith(":memory:"):
            return db
        return str(Path(db).expanduser().absolute())

    @classmethod
    def lasting(cls, db: Any) -> Any:
        if str(db) == ":memory:":
            return duckdb.connect(config={"temp_directory": temporary_spill_folder()})
        if str(db).startswith(":memory:"):  # one with a name is the caller's, settings and all
            return duckdb.connect(str(db))
        return db

    def close(self) -> None:
        if self._owns_connection:
            with self._closing:
                self.connection.close()

    def cancel(self) -> None:
        self.connection.interrupt()

    def _fetch(self, statement: str) -> list[Row]:
        return self.connection.execute(statement).fetchall()

    def _write(self, statement: str) -> int:
        written = self._fetch(statement)
        return int(written[0][0]) if written else 0

    def _translate(self, error: Exception) -> BaseException | None:
        if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
            self.connection.interrupt()
            return KeyboardInterrupt()
        if not isinstance(error, duckdb.Error):
            return None
        message = _first_lines(error)
        if isinstance(error, duckdb.OutOfMemoryException):
            return DatabaseError(
                f"DuckDB ran out of memory or disk ({message.partition('. ')[0]})."
                " Raise --memory-limit or the threshold, or free some disk."
            )
        if re.search("No space left|File too large|quota exceeded", message):
            return DatabaseError(
                f"DuckDB cannot write: {message.rstrip('.')}."
                " Free some disk, or raise the threshold."
            )
        if isinstance(error, duckdb.TransactionException) and "onflict" in message:
            return self.busy()
        # A damaged Parquet file raises the base class.
        is_wrong = isinstance(error, _WRONG_STATEMENT) or type(error) is duckdb.Error
        return StatementError(message) if is_wrong else DatabaseError(message)

    def columns(self, select: str) -> list[Column]:
        with self.running(f"DESCRIBE {select}", reads_rows=False) as statement:
            described = self._fetch(statement)
        return [
            Column(name, type_name, _kind(type_name), _kind(type_name.rpartition("[")[0]))
            for name, type_name, *_ in described
        ]

    def stream(self, select: str) -> pyarrow.RecordBatchReader:
        import pyarrow

        with self.running(select) as statement:
            reader = self.connection.sql(statement).to_arrow_reader(100_000)

        def batches() -> Iterator[pyarrow.RecordBatch]:
            with self.translating(select):
                try:
                    yield from reader
                except OSError as error:  # how Arrow passes on an error after the first rows
                    raise duckdb.Error(str(error)) from None

        return pyarrow.RecordBatchReader.from_batches(reader.schema, batches())

    @contextmanager
    def file_reader(self) -> Iterator[Engine]:
        yield self

    def load(self, label: str, batches: pyarrow.RecordBatchReader) -> Table:
        with self._registered(label, batches) as view:
            return self.scratch(label, f"SELECT * FROM {view}")

    def attach(self, label: str, rows: pyarrow.Table) -> Table:
        return Table(self._attached.enter_context(self._registered(label, rows)), len(rows))

    @contextmanager
    def _registered(self, label: str, rows: object) -> Iterator[str]:
        view = f"sqlmine_{self.run_id}_incoming_{label}"
        self.connection.register(view, rows)
        try:
            yield view
        finally:
            with suppress(duckdb.Error):  # an aborted transaction takes the view with it
                self.connection.unregister(view)

    def discard(self, *tables: Table | str) -> None:
        # A dropped table keeps its memory until the transaction ends. A dropped column does not.
        for table in tables:
            if isinstance(table, Table) and table.rows > _ROWS_WORTH_FREEING:
                names = [self.text.identifier(each.name) for each in self.columns(f"FROM {table}")]
                changes = ["ADD sqlmine_left BOOLEAN", *(f"DROP {name}" for name in names)]
                self.execute("; ".join(f"ALTER TABLE {table} {change}" for change in changes))
        super().discard(*tables)

    @contextmanager
    def transaction(
        self, memory_limit: int | None = None, threads: int | None = None
    ) -> Iterator[None]:
        with ExitStack() as stack:
            stack.callback(lambda: self._restore(*self._settings_before))
            if memory_limit:
                self._set("memory_limit", f"{memory_limit}B")
            if threads:
                self._set("threads", threads)
            if self._owns_connection or not self._in_transaction():
                stack.enter_context(self._own_transaction())
            elif self.rows(f"FROM duckdb_settings() WHERE name = 'default_{_ABORT_POLICY}'"):
                # From DuckDB 2, even a misspelt column would abort the caller's transaction.
                self._set(f"current_{_ABORT_POLICY}", "SYNTACTIC_ERRORS_DO_NOT_INVALIDATE")
            stack.enter_context(self._attached)
            try:
                yield
            except BaseException:
                with suppress(DatabaseError):  # an aborted transaction has lost them already
                    self.discard(*self._work_tables)
                self._work_tables.clear()
                raise
            self.discard(*self._work_tables)

    def _in_transaction(self) -> bool:
        return self.row("SELECT txid_current()") == self.row("SELECT txid_current()")

    @contextmanager
    def _own_transaction(self) -> Iterator[None]:
        try:
            # The snapshot is taken at first use. Taken now, it is as old as the run's start time.
            self.execute("BEGIN; SELECT txid_current()")
            yield
            self.execute("COMMIT")
        except BaseException:
            with suppress(duckdb.Error):  # a failed COMMIT has rolled back
                self.connection.rollback()
            raise

    def tune(self) -> None:
        # Hash tables are built on the right of a join, as written: estimates over unnested arrays
        # are too poor to choose from. The setting is shared, so another run may have made it.
        disabled = str(self._current("disabled_optimizers"))
        if _SIDE_CHOOSER not in disabled:
            self._set("disabled_optimizers", f"{disabled},{_SIDE_CHOOSER}".lstrip(","))

    def _set(self, setting: str, value: object) -> None:
        self._settings_before.setdefault(setting, self._current(setting))
        self.execute(f"SET {setting} = {self.text.literal(value)}")

    def _current(self, setting: str) -> object:
        return self.row(f"SELECT current_setting('{setting.split()[-1]}')")[0]

    def _restore(self, *settings: str) -> None:
        with suppress(DatabaseError):  # an aborted transaction takes no statement
            for setting in settings:
                before = self._settings_before[setting]
                # Sizes are shown rounded, so a default is put back as such.
                self.execute(f"RESET {setting}")
                if self._current(setting) != before:
                    self.execute(f"SET {setting} = {self.text.literal(_above_rounding(before))}")
                del self._settings_before[setting]

    @contextmanager
    def counting_pairs(self, keys: int, rows: int) -> Iterator[bool]:
        # Making and scanning the array costs as much as hashing a row for each slot.
        bits = (keys + 2).bit_length()
        if bits > _MOST_ARRAY_BITS or rows < 2**bits:
            yield False
            return
        self._set("SESSION perfect_ht_threshold", bits)
        yield True
        self._restore("SESSION perfect_ht_threshold")

    def memory(self) -> int | None:
        (limit,) = self.row("SELECT current_setting('memory_limit')")
        with suppress(ValueError):
            return byte_size(limit)
        return None

    def lock(self, runs: Relation, exists: bool) -> None:
        # A second writer of these rows is refused at once. Two first runs collide when they create.
        if exists:
            # DuckDB skips an update that changes nothing, so this one is made and undone.
            flip = f"UPDATE {self.qualified(runs)} SET format_version = -format_version"
            self.execute(f"{flip}; {flip}")

    def search_path(self) -> list[str]:
        current, others = self.row("SELECT current_schema(), current_schemas(false)")
        return [current, *others, "main", _TEMPORARY]

    def schemas(self) -> list[str]:
        select = "SELECT schema_name FROM duckdb_schemas() WHERE database_name = current_database()"
        return [name for (name,) in self.rows(select)]

    def relations(self, schemas: Sequence[str] | None = None) -> list[Relation]:
        schema = f"CASE WHEN temporary THEN '{_TEMPORARY}' ELSE schema_name END"
        found = self.rows(
            f"SELECT {schema}, table_name, false, comment FROM duckdb_tables()"
            f" WHERE {_OWN_CATALOGS} UNION ALL"
            f" SELECT {schema}, view_name, true, comment FROM duckdb_views()"
            f" WHERE {_OWN_CATALOGS} AND NOT internal"
        )
        return [Relation(*row) for row in found if schemas is None or row[0] in schemas]

    def qualified(self, relation: Relation) -> str:
        # DuckDB finds "shop"."x" ambiguous in a file shop.duckdb that has a schema shop.
        if relation.schema != _TEMPORARY and self.same_name(relation.schema, self._catalog):
            return self.text.identifier(self._catalog, relation.schema, relation.name)
        return super().qualified(relation)

    def name_in_views(self, relation: Relation) -> str:
        # A view looks in its own schema first, and cannot name one that is called as its file.
        if self.same_name(relation.schema, self._catalog):
            return self.text.identifier(relation.name)
        return self.qualified(relation)

    @cached_property
    def _catalog(self) -> str:
        return str(self.row("SELECT current_database()")[0])

    def views_on(self, relation: Relation) -> list[Relation]:
        # Parsing is slow, so it is kept for the views that mention the name.
        written = self.text.literal(relation.name.replace('"', '""'))
        views = self.rows(
            "SELECT schema_name, view_name, comment, sql FROM duckdb_views()"
            f" WHERE {_OWN_CATALOGS} AND NOT internal AND contains(lower(sql), lower({written}))"
        )
        return [
            Relation(schema, name, True, comment)
            for schema, name, comment, definition in views
            if not (name == relation.name and schema == relation.schema)
            and any(
                self.same_name(table, relation.name)
                and (
                    self.same_name(qualifier or schema, relation.schema)
                    or self._sees(qualifier, relation)
                )
                for qualifier, table in self.text.tables_read(definition)
            )
        ]

    def _sees(self, qualifier: str, relation: Relation) -> bool:
        """Whether a name with no schema, or with only the catalog, can mean the relation."""
        return relation.schema == "main" and qualifier.lower() in ("", self._catalog.lower())

    def check_can_create(self, schema: str) -> None:
        select = "SELECT readonly FROM duckdb_databases() WHERE database_name = current_database()"
        if self.row(select)[0]:
            raise DatabaseError(
                "The database is open read-only. Open it for writing, or put the results in"
                " another one with --db."
            )


def _open(path: str, access: Access) -> duckdb.DuckDBPyConnection:
    file = Path(path)
    if not (file.parent.is_dir() if access == "create" else file.exists()):
        raise NoDatabaseError(f"There is no database {path}.")
    if file.suffix.lower() in (".csv", ".tsv", ".parquet", ".json", ".jsonl", ".gz", ".xlsx"):
        raise NoDatabaseError(f"{file.name} is a data file, which can only be the source.")
    try:
        connection = duckdb.connect(path, read_only=access == "share")
    except (duckdb.IOException, duckdb.ConnectionException) as error:
        if access == "read":
            return _open(path, "share")
        raise _cannot_open(path, _first_lines(error)) from None
    connection.execute("SET enable_progress_bar = false")
    return connection


def _cannot_open(path: str, reason: str) -> Exception:
    if "lock" in reason and "block" not in reason:
        holder = re.search(r"held in (.*?\(PID \d+\))", reason)
        return DatabaseError(
            f"{path} is in use by {holder[1] if holder else 'another program'}."
            " Close it there, or wait for its run to end, and try again."
        )
    if "different configuration" in reason:
        return DatabaseError(
            f"{path} is open in this program with other settings. Pass that connection as db."
        )
    if "not a valid DuckDB" in reason:
        return NoDatabaseError(f"{path} is not a DuckDB database.")
    return DatabaseError(
        f"Cannot open {path}: {reason} Check its permissions, or use another file."
    )


def _above_rounding(setting: object) -> object:
    """A value that is shown as `setting` again: DuckDB rounds sizes down to one decimal."""
    return re.sub(r"(\.\d) ", r"\g<1>1 ", setting) if isinstance(setting, str) else setting


def _first_lines(error: Exception) -> str:
    """An error's text without the excerpt of our statement."""
    lines = re.split(r"\n\s*\n|\nLINE \d", str(error))[0]
    return " ".join(re.sub(r"^[A-Za-z ]+ Error: ", "", lines).split())
