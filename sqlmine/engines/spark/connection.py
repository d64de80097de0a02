"""Statements and work tables in Spark, through a session or Spark Connect."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial, reduce
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

from pyspark.logger import PySparkLogger
from pyspark.sql import DataFrame, SparkSession
from sqlglot.dialects.spark import Spark as SparkDialect

from sqlmine.engines.connection import Connection
from sqlmine.engines.objects import Access, Column, Kind, Row, kind_of
from sqlmine.engines.spark import arrow, session, settings, sizes
from sqlmine.engines.spark.sizes import Size
from sqlmine.errors import DatabaseError, InputError
from sqlmine.queries import Query, WorkTable
from sqlmine.queries.sqltext import SqlText

_OLDEST_VERSION = 4
_KINDS: dict[Kind, str] = {
    "array": r"array<.*",
    "text": r"(string|varchar|char)\b.*",
    "integer": r"tinyint|smallint|int|bigint",
    "number": r"float|double|decimal.*",
    "boolean": r"boolean",
    "date": r"date",
    "timestamp": r"timestamp.*",
}
_kind = partial(kind_of, forms=_KINDS)
# Counting a pair is as much work as this many bytes of a table make.
_BYTES_PER_PAIR = 16
# Spark's estimate of a size has as many digits as it has factors, and long ones slow the planner.
_MOST_FACTORS = 100
_MOST_PARTITIONS = 100_000
# Settings belong to a session, so its runs take turns.
_TURNS: WeakKeyDictionary[SparkSession, threading.RLock] = WeakKeyDictionary()


class SparkConnection(Connection):
    name = "spark"
    text = SqlText(SparkDialect())
    shared_settings: ClassVar = {"spark.sql.session.timeZone": "UTC"}

    def __init__(self, target: Any, access: Access) -> None:
        super().__init__(target, access)
        self.has_snapshot = False
        self._address = target if isinstance(target, str) else None
        self.session: SparkSession = session.connect(target) if self._address else target
        if not hasattr(self.session, "catalog"):
            raise InputError(f"Cannot use a {type(target).__name__}. Pass its SparkSession.")
        with self.translating():
            if int(self.session.version.partition(".")[0]) < _OLDEST_VERSION:
                raise DatabaseError(f"sqlmine needs Spark {_OLDEST_VERSION} or later.")
            self._settings = settings.Settings(self.session)
        self._tag = f"sqlmine_{self.run_id}"
        # Spark Connect has no context, and tags the session's statements in its place.
        self._context = getattr(self.session, "sparkContext", None)
        self._sizes: dict[str, Size] = {}  # of the work tables
        self._labels: dict[str, str] = {}
        self._parts: dict[str, list[DataFrame]] = {}
        # Stands for the hint on a small table until the size of the statement is known.
        self._broadcast = f"BROADCAST_{self.run_id}"
        self._pair_bytes = 0

    def close(self) -> None:
        if self._address:
            self.session.stop()

    # Statements

    def frame(self, statement: str) -> DataFrame:
        reads = statement.reads if isinstance(statement, Query) else None
        size = None
        if reads is not None and self._sizes.keys() >= set(reads):
            size = max([self._pair_bytes, *(self._sizes[table].bytes for table in reads)])
        self._settings.fit(size)
        return self.session.sql(statement.replace(self._broadcast, self._hint_for(size)))

    def _hint_for(self, size: int | None) -> str:
        """A broadcast is a job of its own, which a statement of one task is not worth."""
        is_worth_it = self._settings.allows_broadcasts and not settings.is_one_task(size)
        return "BROADCAST" if is_worth_it else "SHUFFLE_HASH"

    def _fetch(self, statement: str) -> list[Row]:
        columns = self.frame(statement).toArrow().columns
        return list(zip(*(column.to_pylist() for column in columns), strict=True))

    def _write(self, statement: str) -> int:
        self.frame(statement)
        return 0

    def cancel(self) -> None:
        with suppress(DatabaseError), self.translating():
            if self._context:
                self._context.cancelJobsWithTag(self._tag)
            else:
                self.session.interruptTag(self._tag)

    def _translate(self, error: Exception) -> BaseException | None:
        return session.translated(error, self._address or "")

    def columns(self, select: str) -> list[Column]:
        with self.running(select, reads_rows=False) as statement:
            described = self.session.sql(statement.replace(self._broadcast, "SHUFFLE_HASH")).dtypes
        return [
            Column(name, type_name, _kind(type_name), _element(type_name))
            for name, type_name in described
        ]

    # Transactions

    @contextmanager
    def _transaction(self, memory_limit: int | None, threads: int | None) -> Iterator[None]:
        if memory_limit or threads:
            raise InputError(
                "Spark fixes its memory and cores when it starts, so leave out --memory-limit and"
                " --threads. Set spark.executor.memory and spark.executor.cores there."
            )
        with _TURNS.setdefault(self.session, threading.RLock()), self._borrowed_session():
            yield

    @contextmanager
    def _borrowed_session(self) -> Iterator[None]:
        context, session = self._context, self.session
        undo = ExitStack()
        # PySpark would print each error as a page of JSON, before we say it in a sentence.
        errors = PySparkLogger.getLogger("SQLQueryContextLogger")
        undo.callback(setattr, errors, "disabled", errors.disabled)
        errors.disabled = True
        try:
            with self.translating():
                (context.addJobTag if context else session.addTag)(self._tag)
                undo.callback(context.removeJobTag if context else session.removeTag, self._tag)
                undo.callback(self._settings.restore_all)
                undo.callback(lambda: self.discard(*self._work_tables))
                self._settings.make_safe()
                self.users_settings = {
                    name: str(session.conf.get(name)) for name in self.shared_settings
                }
                self._settings.set(self.shared_settings)
            yield
        finally:
            with suppress(DatabaseError), self.translating():  # a lost session keeps nothing
                undo.close()

    def set(self, settings: Mapping[str, str]) -> None:
        with self.translating():
            self._settings.set(settings)

    def tune(self) -> None:
        self.set(settings.PLANNER)

    @contextmanager
    def counting_pairs(self, keys: int, rows: int) -> Iterator[bool]:
        self._pair_bytes = rows * _BYTES_PER_PAIR
        self.set(settings.PAIRS)
        yield False
        self._pair_bytes = 0
        with self.translating():
            self._settings.restore(*settings.PAIRS)

    # Work tables

    def _start_table(self, label: str, select: Query) -> tuple[str, int]:
        name = self.new_work_table(label)
        self._labels[name] = label
        return name, self._add_rows(name, select)

    def _add_rows(self, name: str, select: Query) -> int:
        factors = sum(self._sizes.get(table, Size()).factors for table in select.reads)
        with self.running(select) as statement, self._described(self._labels[name]):
            return self.add_frame(name, self.frame(statement), factors)

    def add_frame(self, name: str, frame: DataFrame, factors: int = 1) -> int:
        """Adds a part to a work table that is not yet finished, and gives its rows."""
        part = arrow.checkpoint(frame)
        self._settings.set(settings.PLANNED_ONCE)
        size = replace(sizes.measure(part), factors=factors)
        self._parts.setdefault(name, []).append(part)
        self._sizes[name] = self._sizes.get(name, Size()) + size
        return size.rows

    @contextmanager
    def _described(self, label: str) -> Iterator[None]:
        """Names the jobs in Spark's UI and event log, where a session allows it."""
        if not self._context:
            yield
            return
        before = self._context.getLocalProperty("spark.job.description")
        self._context.setJobDescription(f"sqlmine {self.run_id} {label}")
        try:
            yield
        finally:
            self._context.setJobDescription(before)

    def finish_table(self, table: WorkTable) -> WorkTable:
        size = self._sizes[table]
        # A checkpoint keeps Spark's estimate of its size. A limit or a cache gives it a new one.
        with self.translating():
            frame = reduce(lambda whole, part: whole.union(part), self._parts.pop(table))
            if settings.is_one_task(size.bytes):
                frame = frame.coalesce(1).limit(max(size.rows, 1))
                self._sizes[table] = replace(size, factors=1)
            elif size.factors > _MOST_FACTORS:
                # This forgets the order of the rows, on whose dropped columns the cache can fail.
                frame = frame.coalesce(_MOST_PARTITIONS).persist()
                frame.count()
                self._sizes[table] = replace(size, factors=1)
            frame.createTempView(str(table))
        if size.bytes <= sizes.BROADCAST_BYTES and not table.holds_baskets:
            table.hint = self._broadcast
        elif size.bytes <= sizes.HASHED_BYTES:
            table.hint = "SHUFFLE_HASH"
        return table

    def discard(self, *tables: str) -> None:
        for name in map(str, tables):
            self._work_tables.remove(name)
            self._sizes.pop(name, None)
            with self.translating():
                self.session.catalog.dropTempView(name)


def _element(type_name: str) -> Kind | None:
    return _kind(type_name[len("array<") : -1]) if _kind(type_name) == "array" else None
