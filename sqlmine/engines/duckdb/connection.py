"""Statements, transactions and settings in DuckDB."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import duckdb
from sqlglot.dialects.duckdb import DuckDB as DuckDBDialect

from sqlmine.engines.connection import Connection
from sqlmine.engines.duckdb.spill import private_spill_folder, temporary_spill_folder
from sqlmine.engines.objects import Access, Column, Kind, Row, kind_of
from sqlmine.errors import BusyError, DatabaseError, InputError, StatementError
from sqlmine.queries import WorkTable
from sqlmine.queries.sqltext import SqlText
from sqlmine.spec.values import byte_size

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
# Their defaults, as DuckDB shows them. Any other value would reach the results.
_PINNED = {
    "default_order": "ASCENDING",
    "default_null_order": "NULLS_LAST",
    "preserve_insertion_order": "true",
    "ieee_floating_point_ops": "true",
    "disable_timestamptz_casts": "false",
    "errors_as_json": "false",
    "arrow_large_buffer_size": "false",
    "arrow_lossless_conversion": "false",
    "arrow_output_list_view": "false",
    "arrow_output_version": "1.0",
    "Calendar": "gregorian",
}
# These belong to the whole database. The others are set for this connection alone.
_GLOBAL = ("memory_limit", "threads", "disabled_optimizers")
_MAJOR_VERSION = int(duckdb.__version__.partition(".")[0])
_ROWS_WORTH_FREEING = 100_000
_ROWS_WORTH_THREADS = 8000
_ABORT_POLICY = "current_transaction_invalidation_policy"
_IN_ORDER = "preserve_insertion_order"
_SIDE_CHOOSER = "build_side_probe_side"
# Where items are few, it makes a list for each and joins the lists, which doubles the cost.
_EARLY_AGGREGATES = ",partial_aggregate_pushdown" if _MAJOR_VERSION >= 2 else ""


class NoDatabaseError(InputError):
    """A path leads to no database. The caller knows which option gave it."""


class DuckDBConnection(Connection):
    name = "duckdb"
    text = SqlText(DuckDBDialect())
    plain_types = ("VARCHAR", "SMALLINT", "INTEGER", "BIGINT", "DOUBLE", "BOOLEAN")
    shared_settings: ClassVar = {
        "TimeZone": "UTC",
        "default_collation": "",
        "integer_division": "false",
    }

    def __init__(self, target: Any, access: Access) -> None:
        super().__init__(target, access)
        self._owns_connection = isinstance(target, str)
        self._settings_before: dict[str, str] = {}
        self._closing = ExitStack()
        self.at_end = ExitStack()  # of the transaction
        # Whether the transaction holds part of a result, which nobody may commit.
        self.is_half_published = False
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
            return BusyError()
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

    def discard(self, *tables: str) -> None:
        # A dropped table keeps its memory until the transaction ends. A dropped column does not.
        for table in tables:
            if isinstance(table, WorkTable) and table.rows > _ROWS_WORTH_FREEING:
                names = [self.text.identifier(each.name) for each in self.columns(f"FROM {table}")]
                changes = ["ADD sqlmine_left BOOLEAN", *(f"DROP {name}" for name in names)]
                self.execute("; ".join(f"ALTER TABLE {table} {change}" for change in changes))
        super().discard(*tables)

    @contextmanager
    def _transaction(self, memory_limit: int | None, threads: int | None) -> Iterator[None]:
        with ExitStack() as stack:
            is_callers = not self._owns_connection and self._in_transaction()
            if is_callers:
                stack.callback(self._abort_if_half_published)
            stack.callback(lambda: self._restore(*self._settings_before))
            self._pin_settings()
            if memory_limit:
                self.set({"memory_limit": f"{memory_limit}B"})
            if threads:
                self.set({"threads": str(threads)})
            if not is_callers:
                stack.enter_context(self._own_transaction())
            if _MAJOR_VERSION >= 2:
                # Otherwise even a misspelt column would abort the transaction.
                self.set({_ABORT_POLICY: "SYNTACTIC_ERRORS_DO_NOT_INVALIDATE"})
            stack.enter_context(self.at_end)
            try:
                yield
            except BaseException:
                with suppress(DatabaseError):  # an aborted transaction has lost them already
                    self.discard(*self._work_tables)
                self._work_tables.clear()
                raise
            self.discard(*self._work_tables)

    def _abort_if_half_published(self) -> None:
        """DuckDB has no savepoints. After an error in a statement, COMMIT only rolls back."""
        if self.is_half_published:
            with suppress(duckdb.Error):
                self._fetch("SELECT error('sqlmine failed while publishing') FROM range(1)")

    def _pin_settings(self) -> None:
        wanted = _PINNED | self.shared_settings
        current = dict(zip(wanted, self._current(*wanted), strict=True))
        current["TimeZone"] = current["TimeZone"].replace("Etc/UTC", "UTC")
        self.users_settings = {name: current[name] for name in self.shared_settings}
        self.set({name: value for name, value in wanted.items() if current[name] != value})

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
        disabled, threads = self._current("disabled_optimizers", "threads")
        self.sql.dialect.threads = int(threads)
        if _SIDE_CHOOSER not in disabled:
            more = _SIDE_CHOOSER + _EARLY_AGGREGATES
            self.set({"disabled_optimizers": f"{disabled},{more}".lstrip(",")})

    def set(self, settings: Mapping[str, str]) -> None:
        for name, value in settings.items():
            if self._settings_before.get(name) == value:  # not all that is shown can be set
                self._restore(name)
            else:
                if name not in self._settings_before:
                    (self._settings_before[name],) = self._current(name)
                self.execute(f"SET {_scoped(name)} = {self.text.literal(value)}")

    def _current(self, *names: str) -> Row:
        shown = (f"CAST(current_setting('{name}') AS TEXT)" for name in names)
        return self.row(f"SELECT {', '.join(shown)}")

    def _restore(self, *names: str) -> None:
        with suppress(DatabaseError):  # an aborted transaction takes no statement
            for name in names:
                before = self._settings_before[name]
                set_back = f"SET {_scoped(name)} = {self.text.literal(_above_rounding(before))}"
                if name == "memory_limit":  # before DuckDB 2, RESET changes only what is shown
                    self.execute(set_back)
                # Sizes are shown rounded, so a default is put back as such.
                self.execute(f"RESET {_scoped(name)}")
                if self._current(name) != (before,):
                    self.execute(set_back)
                del self._settings_before[name]

    @contextmanager
    def in_any_order(self, rows: int) -> Iterator[None]:
        # To keep the order of rows, DuckDB runs the parts of a UNION ALL one after the other.
        if rows < _ROWS_WORTH_THREADS:
            yield
            return
        self.set({_IN_ORDER: "false"})
        yield
        self.set({_IN_ORDER: "true"})

    @contextmanager
    def counting_pairs(self, keys: int, rows: int) -> Iterator[bool]:
        # Making and scanning the array costs as much as hashing a row for each slot.
        if keys > min(rows, int(self.sql.dialect.array_slots())):
            yield False
            return
        self.set({"perfect_ht_threshold": str((keys + 2).bit_length())})
        yield True
        self._restore("perfect_ht_threshold")

    def memory(self) -> int | None:
        (limit,) = self.row("SELECT current_setting('memory_limit')")
        with suppress(ValueError):
            return byte_size(limit)
        return None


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


def _scoped(setting: str) -> str:
    return setting if setting in (*_GLOBAL, _ABORT_POLICY) else f"SESSION {setting}"


def _above_rounding(setting: str) -> str:
    """A value that is shown as `setting` again: DuckDB rounds sizes down to one decimal."""
    return re.sub(r"(\.\d) ", r"\g<1>1 ", setting)


def _first_lines(error: Exception) -> str:
    """An error's text without the excerpt of our statement."""
    lines = re.split(r"\n\s*\n|\nLINE \d", str(error))[0]
    return " ".join(re.sub(r"^[A-Za-z ]+ Error: ", "", lines).split())
