"""Statements, transactions and work tables: all that mining asks of a database."""

import sys
import uuid
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, ClassVar

from sqlmine.engines.objects import Access, Column, Row
from sqlmine.passwords import masked, scrubbed_of_sql
from sqlmine.queries import Query, WorkTable
from sqlmine.queries.macros import Macros
from sqlmine.queries.sqltext import SqlText


class Connection(ABC):
    name: ClassVar[str]
    text: ClassVar[SqlText]
    # Settings that give users' SQL its meaning, with the values that our own statements need.
    shared_settings: ClassVar[dict[str, str]]
    # Whether a long run is much quicker if its lines move to a local DuckDB.
    gains_by_moving: ClassVar[bool] = False
    # The types whose values `rows` gives just as Arrow would.
    plain_types: ClassVar[tuple[str, ...]] = ()

    def __init__(self, target: Any, access: Access) -> None:
        self.sql = Macros(self.name)
        self.run_id = uuid.uuid4().hex[:12]
        self.show_sql = False
        self.scans: Counter[str] = Counter()  # by table: the statements that have read it
        # Whether two statements of a transaction see the same rows of a table.
        self.has_snapshot = True
        # Where work tables go, on an engine that keeps them in a schema. None: temporary tables.
        self.work_schema: str | None = None
        # Whether such a run may come every minute, so that what each leaves behind adds up.
        self.runs_often = False
        # The values that the connection had for `shared_settings`.
        self.users_settings: dict[str, str] = {}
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

    def count(self, select: str) -> int:
        return int(self.row(self.sql.row_count(select))[0])

    def execute(self, statement: str) -> int:
        """Runs a statement, and returns the number of rows that it wrote."""
        with self.running(statement) as tagged:
            return self._write(tagged)

    @contextmanager
    def running(self, statement: str, *, reads_rows: bool = True) -> Iterator[str]:
        """Every statement passes through here: it is shown, tagged, and its errors made ours."""
        if self.show_sql:
            print(f"{masked(statement)};\n", file=sys.stderr, flush=True)
        if reads_rows and isinstance(statement, Query):
            self.scans.update(set(statement.reads))
        with self.translating(statement):
            tagged = Query.of("/* sqlmine {} */ {}", self.run_id, statement)
            # A plain text does not say what it reads.
            yield tagged if isinstance(statement, Query) else str(tagged)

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
    def _write(self, statement: str) -> int:
        """Gives the rows written, on which the size of a work table and every limit rest."""

    @abstractmethod
    def _translate(self, error: Exception) -> BaseException | None:
        """Our error for one of the driver's, or None for any other."""

    @abstractmethod
    def columns(self, select: str) -> list[Column]:
        """The columns of a SELECT, found without running it."""

    def columns_of(self, relation: str) -> list[Column]:
        """The same for something that can follow FROM."""
        return self.columns(self.sql.all_rows(Query.of("{} AS described", relation)))

    # Transactions

    @abstractmethod
    def _transaction(
        self, memory_limit: int | None, threads: int | None
    ) -> AbstractContextManager[None]:
        """See Engine.transaction. It pins every setting that could reach a result."""

    @abstractmethod
    def set(self, settings: Mapping[str, str]) -> None:
        """Changes settings until the transaction ends."""

    @contextmanager
    def running_users_sql(self) -> Iterator[None]:
        """In this block, a date or a comparison means what it does in the user's own console."""
        ours = self.shared_settings
        differing = {name: each for name, each in self.users_settings.items() if each != ours[name]}
        self.set(differing)
        yield
        self.set({name: ours[name] for name in differing})

    def check_snapshot(self) -> None:  # noqa: B027
        """Raises ReloadedError if the snapshot does not show a table that was read as it is."""

    def tune(self) -> None:  # noqa: B027
        """Sets the planner for sqlmine's own statements, until the transaction ends."""

    @contextmanager
    def side_by_side(self) -> Iterator[None]:
        """Sets the engine up for statements that are a UNION ALL of batches."""
        yield

    @contextmanager
    def in_any_order(self, rows: int) -> Iterator[None]:
        """Lets the engine fill a work table, from that many rows, in any order."""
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

    # Work tables

    def scratch(
        self,
        label: str,
        selects: Query | Iterable[Query],
        most: int | None = None,
        *,
        counts: bool = False,
    ) -> WorkTable:
        """A work table with the rows of one SELECT, or of several in turn.

        It takes no further SELECT once it has more than `most` rows. With `counts`, its rows are
        about items, itemsets or rules, although they may have been counted in baskets.
        """
        remaining = iter([selects] if isinstance(selects, Query) else selects)
        first = next(remaining)
        name, rows = self._start_table(label, first)
        holds_baskets = first.holds_baskets
        while (most is None or rows <= most) and (select := next(remaining, None)):
            rows += self._add_rows(name, select)
            holds_baskets |= select.holds_baskets
        return self.finish_table(WorkTable(name, rows, holds_baskets and not counts))

    def _start_table(self, label: str, select: Query) -> tuple[str, int]:
        name = self.new_work_table(label)
        return name, self.execute(Query.of("{} AS\n{}", self._create_work_table(name), select))

    def _add_rows(self, name: str, select: Query) -> int:
        return self.execute(Query.of("INSERT INTO {}\n{}", name, select))

    def discard(self, *tables: str) -> None:
        for name in tables:
            self._work_tables.remove(name)
            self.execute(f"DROP TABLE IF EXISTS {name}")

    def new_work_table(self, label: str) -> str:
        self._tables_made += 1
        name = self._work_table_name(f"sqlmine_{self.run_id}_{self._tables_made}_{label}")
        self._work_tables.append(name)
        return name

    def _work_table_name(self, name: str) -> str:
        return name

    def _create_work_table(self, name: str) -> str:
        return f"CREATE TEMPORARY TABLE {name}"

    def finish_table(self, table: WorkTable) -> WorkTable:
        """Readies a work table that has all its rows."""
        return table
