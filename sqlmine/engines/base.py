"""What the rest of sqlmine may ask of a database."""

from __future__ import annotations

import re
import sys
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from sqlmine.errors import DatabaseError
from sqlmine.macros import Macros
from sqlmine.passwords import masked, scrubbed_of_sql
from sqlmine.sqltext import SqlText

if TYPE_CHECKING:
    import pyarrow

# "create" makes a missing database file, and "share" leaves the file open to other readers.
Access = Literal["create", "write", "read", "share"]
Kind = Literal[
    "text", "integer", "number", "boolean", "date", "timestamp", "uuid", "array", "other"
]
Row = tuple[Any, ...]


def kind_of(type_name: str, forms: Mapping[Kind, str]) -> Kind:
    """The first kind whose pattern the name of a type fits."""
    return next((kind for kind, form in forms.items() if re.fullmatch(form, type_name)), "other")


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    kind: Kind
    element: Kind | None = None


@dataclass(frozen=True)
class Table:
    """A work table. It renders as its name."""

    name: str
    rows: int

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Relation:
    """A table or view in the catalog."""

    schema: str
    name: str
    is_view: bool = False
    comment: str | None = None


@dataclass(frozen=True)
class Output:
    """A table or view to publish, with the SELECT that gives its rows."""

    relation: Relation
    select: str
    append: bool = False


class Engine(ABC):
    name: ClassVar[str]
    text: ClassVar[SqlText]
    max_name_bytes: ClassVar[int] = 255

    def __init__(self, target: Any, access: Access) -> None:
        self.sql = Macros(self.name)
        self.run_id = uuid.uuid4().hex[:12]
        self.show_sql = False
        self.statements: list[str] = []
        # Whether two statements of a transaction see the same rows of a table.
        self.has_snapshot = True
        # Where work tables go, on an engine that keeps them in a schema. None: temporary tables.
        self.work_schema: str | None = None
        self._work_tables: list[str] = []
        self._tables_made = 0

    @classmethod
    def absolute(cls, db: Any) -> Any:
        """`db`, as it is found from any folder."""
        return db

    @classmethod
    def lasting(cls, db: Any) -> Any:
        """What to keep of `db` so that a later connection finds the same database."""
        return db

    @abstractmethod
    def close(self) -> None: ...

    # Statements

    def rows(self, statement: str) -> list[Row]:
        with self.running(statement) as tagged:
            return self._fetch(tagged)

    def row(self, statement: str) -> Row:
        return self.rows(statement)[0]

    def execute(self, statement: str) -> int:
        """Runs a statement, and returns the number of rows that it wrote."""
        with self.running(statement) as tagged:
            return self._write(tagged)

    @contextmanager
    def running(self, statement: str, *, reads_rows: bool = True) -> Iterator[str]:
        """Every statement passes through here: it is shown, tagged, and its errors made ours."""
        if self.show_sql:
            print(f"{masked(statement)};\n", file=sys.stderr, flush=True)
        if reads_rows:
            self.statements.append(statement)
        with self.translating(statement):
            yield f"/* sqlmine {self.run_id} */ {statement}"

    @contextmanager
    def translating(self, statement: str = "") -> Iterator[None]:
        """Makes the driver's errors ours, without the passwords that the statement holds."""
        try:
            yield
        except Exception as error:
            ours = self._translate(error)
            if ours is None:
                raise
            ours.args = tuple(scrubbed_of_sql(str(each), statement) for each in ours.args)
            raise ours from None

    def cancel(self) -> None:  # noqa: B027
        """Stops the statement that another thread is running."""

    @abstractmethod
    def _fetch(self, statement: str) -> list[Row]: ...

    @abstractmethod
    def _write(self, statement: str) -> int: ...

    @abstractmethod
    def _translate(self, error: Exception) -> BaseException | None:
        """Our error for one of the driver's, or None for any other."""

    @abstractmethod
    def columns(self, select: str) -> list[Column]:
        """The columns of a SELECT, found without running it."""

    @abstractmethod
    def stream(self, select: str) -> pyarrow.RecordBatchReader:
        """The rows of a SELECT, a batch at a time. Read them before the next statement.

        UUIDs come as text.
        """

    def fetch(self, select: str, table: str | None = None) -> pyarrow.Table:
        """The rows of a SELECT, held on disk, for any number of databases to load.

        If the SELECT only converts the rows of a `table`, the engine may read that in parts.
        """
        from sqlmine.engines.spool import spooled

        with self.translating(select):
            batches = self.stream(select)
            return spooled(batches.schema, batches)

    @contextmanager
    def file_reader(self) -> Iterator[Engine]:
        """An engine that reads local files: this one if it can, or else a DuckDB in memory."""
        from sqlmine.engines import Database

        with Database(":memory:").connect() as reader:
            reader.show_sql = self.show_sql
            yield reader

    # Transactions

    @abstractmethod
    def transaction(
        self, memory_limit: int | None = None, threads: int | None = None
    ) -> AbstractContextManager[None]:
        """A transaction, or a share in the caller's. Settings and work tables end with it."""

    def tune(self) -> None:  # noqa: B027
        """Sets the planner for sqlmine's own statements, until the transaction ends."""

    @contextmanager
    def side_by_side(self) -> Iterator[None]:
        """Sets the engine up for statements that are a UNION ALL of batches."""
        yield

    @contextmanager
    def counting_pairs(self, keys: int, rows: int) -> Iterator[bool]:
        """Sets the engine up to group `rows` rows by an integer below `keys`.

        Says whether it will count in one array, which needs no batches.
        """
        yield False

    def memory(self) -> int | None:
        """The bytes that a statement may use, if the engine has such a limit."""
        return None

    @abstractmethod
    def lock(self, runs: Relation, exists: bool) -> None:
        """Keeps other runs off the result that `runs` records, or raises `busy`."""

    @staticmethod
    def busy() -> DatabaseError:
        return DatabaseError("Another run is writing this result. Try again when it has finished.")

    # Work tables

    def work_in(self, *schemas: str) -> None:
        """Puts work tables in the first schema that allows it. If none does, nothing changes."""
        for schema in filter(self.schemas().__contains__, schemas):
            with suppress(DatabaseError):
                self.check_can_create(schema)
                self.work_schema = schema
                return

    def scratch(self, label: str, selects: str | Iterable[str], most: int | None = None) -> Table:
        """A work table with the rows of one SELECT, or of several in turn.

        It takes no further SELECT once it has more than `most` rows.
        """
        remaining = iter([selects] if isinstance(selects, str) else selects)
        first = next(remaining)
        name = self._new_work_table(label)
        rows = self.execute(f"{self._create_work_table(name)} AS\n{first}")
        while (most is None or rows <= most) and (select := next(remaining, None)):
            rows += self.execute(f"INSERT INTO {name}\n{select}")
        return self._filled(name, rows)

    @abstractmethod
    def load(self, label: str, batches: pyarrow.RecordBatchReader) -> Table:
        """A work table with rows from outside the database."""

    def attach(self, label: str, rows: pyarrow.Table) -> Table:
        """Rows from outside the database, to read until the transaction ends."""
        return self.load(label, rows.to_reader())

    def own_frame(self, frame: Any) -> str | None:
        """A name for a data frame that is in this database already, or None for any other."""
        return None

    def discard(self, *tables: Table | str) -> None:
        for name in map(str, tables):
            self._work_tables.remove(name)
            self.execute(f"DROP TABLE IF EXISTS {name}")

    def _new_work_table(self, label: str) -> str:
        self._tables_made += 1
        name = self._work_table_name(f"sqlmine_{self.run_id}_{self._tables_made}_{label}")
        self._work_tables.append(name)
        return name

    def _work_table_name(self, name: str) -> str:
        return name

    def _create_work_table(self, name: str) -> str:
        return f"CREATE TEMPORARY TABLE {name}"

    def _filled(self, name: str, rows: int) -> Table:
        return Table(name, rows)

    # The catalog

    @abstractmethod
    def search_path(self) -> list[str]:
        """The schemas where a bare name is looked up. The first is where results go by default."""

    @abstractmethod
    def schemas(self) -> list[str]: ...

    @abstractmethod
    def relations(self, schemas: Sequence[str] | None = None) -> list[Relation]:
        """The tables and views of those schemas, or of all."""

    @abstractmethod
    def views_on(self, relation: Relation) -> list[Relation]:
        """The views that read a relation, as far as the engine can tell."""

    def check_can_create(self, schema: str) -> None:  # noqa: B027
        """Raises an error with the remedy if tables cannot be made in the schema."""

    def same_name(self, a: str, b: str) -> bool:
        return a.lower() == b.lower()

    def qualified(self, relation: Relation) -> str:
        return self.text.identifier(relation.schema, relation.name)

    def name_in_views(self, relation: Relation) -> str:
        """The name that still finds a relation after a later run has replaced its rows."""
        return self.qualified(relation)

    # Publishing

    def create(self, output: Output, verb: str = "CREATE") -> int:
        """Makes a table or view with its comment, and returns the number of rows written."""
        kind, name = self._kind(output.relation), self.qualified(output.relation)
        rows = self.execute(f"{verb} {kind} {name} AS\n{output.select}")
        self.execute(f"COMMENT ON {kind} {name} IS {self.text.literal(output.relation.comment)}")
        return rows

    def refill(self, output: Output) -> int:
        """Replaces or adds to the rows of a relation whose columns stay as they are."""
        if output.relation.is_view:
            return self.create(output, "CREATE OR REPLACE")
        name = self.qualified(output.relation)
        if not output.append:
            # After TRUNCATE, a reader with an older snapshot would see no rows.
            self.execute(f"DELETE FROM {name}")
        return self.execute(f"INSERT INTO {name}\n{output.select}")

    def drop(self, relation: Relation) -> None:
        self.execute(f"DROP {self._kind(relation)} {self.qualified(relation)}")

    def grants(self, relation: Relation) -> list[str]:
        """The statements that give a relation made anew the privileges that this one has."""
        return []

    def make_private(self, relation: Relation) -> None:  # noqa: B027
        """Takes back the privileges that a new table got by default."""

    @staticmethod
    def _kind(relation: Relation) -> str:
        return "VIEW" if relation.is_view else "TABLE"
