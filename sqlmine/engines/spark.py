"""Spark, through a session or Spark Connect: for data past one machine."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial, reduce
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

import pyarrow as pa
from pyspark.logger import PySparkLogger
from pyspark.sql import DataFrame, SparkSession
from sqlglot.dialects.spark import Spark as SparkDialect

from sqlmine.engines import spark_arrow, spark_session, spark_settings, spark_sizes
from sqlmine.engines.base import Access, Column, Engine, Kind, Output, Relation, Row, Table, kind_of
from sqlmine.engines.spark_catalog import Catalog
from sqlmine.engines.spark_sizes import Size, WorkTable
from sqlmine.errors import DatabaseError, InputError
from sqlmine.sqltext import SqlText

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
_TEMPORARY = ""
# Settings belong to a session, so its runs take turns.
_TURNS: WeakKeyDictionary[SparkSession, threading.RLock] = WeakKeyDictionary()


class Spark(Engine):
    name = "spark"
    text = SqlText(SparkDialect())
    # A metastore takes 128, and the name of a version starts with up to 40 of its own.
    max_name_bytes = 88

    def __init__(self, target: Any, access: Access) -> None:
        super().__init__(target, access)
        self.has_snapshot = False
        self._address = target if isinstance(target, str) else None
        self.session: SparkSession = spark_session.connect(target) if self._address else target
        if not hasattr(self.session, "catalog"):
            raise InputError(f"Cannot use a {type(target).__name__}. Pass its SparkSession.")
        with self.translating():
            if int(self.session.version.partition(".")[0]) < _OLDEST_VERSION:
                raise DatabaseError(f"sqlmine needs Spark {_OLDEST_VERSION} or later.")
            self._settings = spark_settings.Settings(self.session)
        self._tag = f"sqlmine_{self.run_id}"
        # Spark Connect has no context, and tags the session's statements in its place.
        self._context = getattr(self.session, "sparkContext", None)
        self._catalog = Catalog(self)
        self._tables: dict[str, WorkTable] = {}
        self._pair_bytes = 0

    def close(self) -> None:
        if self._address:
            self.session.stop()

    # Statements

    def _frame(self, statement: str) -> DataFrame:
        largest = spark_sizes.largest_read(statement, self._tables)
        size = None if largest is None else max(largest, self._pair_bytes)
        self._settings.fit(size)
        broadcasts = self._settings.allows_broadcasts and not spark_settings.is_one_task(size)
        return self.session.sql(spark_sizes.with_hints(statement, self._tables, broadcasts))

    def _fetch(self, statement: str) -> list[Row]:
        columns = self._frame(statement).toArrow().columns
        return list(zip(*(column.to_pylist() for column in columns), strict=True))

    def _write(self, statement: str) -> int:
        self._frame(statement)
        return 0

    def cancel(self) -> None:
        with suppress(DatabaseError), self.translating():
            if self._context:
                self._context.cancelJobsWithTag(self._tag)
            else:
                self.session.interruptTag(self._tag)

    def _translate(self, error: Exception) -> BaseException | None:
        return spark_session.translated(error, self._address or "")

    def columns(self, select: str) -> list[Column]:
        with self.running(select, reads_rows=False) as statement:
            described = self.session.sql(statement).dtypes
        return [
            Column(name, type_name, _kind(type_name), _element(type_name))
            for name, type_name in described
        ]

    def stream(self, select: str) -> pa.RecordBatchReader:
        def pages() -> Iterator[pa.Table]:
            with self.running(select) as statement:
                yield from spark_arrow.pages(self._frame(statement))

        rest = pages()
        first = next(rest)
        batches = (batch for page in chain([first], rest) for batch in page.to_batches())
        return pa.RecordBatchReader.from_batches(first.schema, batches)

    # Transactions

    @contextmanager
    def transaction(
        self, memory_limit: int | None = None, threads: int | None = None
    ) -> Iterator[None]:
        if memory_limit or threads:
            raise InputError(
                "Spark fixes its memory and cores when it starts, so leave out --memory-limit and"
                " --threads. Set spark.executor.memory and spark.executor.cores there."
            )
        with _TURNS.setdefault(self.session, threading.RLock()), self._borrowed_session():
            try:
                yield
                self._catalog.commit()
            except BaseException:
                self.cancel()
                self._catalog.roll_back()
                raise
            finally:
                self._catalog = Catalog(self)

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
            yield
        finally:
            with suppress(DatabaseError), self.translating():  # a lost session keeps nothing
                undo.close()

    def tune(self) -> None:
        with self.translating():
            self._settings.set(spark_settings.PLANNER)

    @contextmanager
    def counting_pairs(self, keys: int, rows: int) -> Iterator[bool]:
        self._pair_bytes = rows * _BYTES_PER_PAIR
        with self.translating():
            self._settings.set(spark_settings.PAIRS)
        yield False
        self._pair_bytes = 0
        with self.translating():
            self._settings.restore(*spark_settings.PAIRS)

    def lock(self, runs: Relation, exists: bool) -> None:
        # Runs keep apart until they commit, where the later of two is refused.
        if not re.fullmatch(r"\w+", runs.name, re.ASCII):
            raise InputError(
                f'Spark cannot name a table "{runs.name}".'
                " Give a --name of letters, digits and underscores."
            )
        self._catalog.anchor(runs)

    # Work tables

    def scratch(self, label: str, selects: str | Iterable[str], most: int | None = None) -> Table:
        parts, size, factors = [], Size(), 1
        for select in [selects] if isinstance(selects, str) else selects:
            with self.running(select) as statement, self._described(label):
                parts.append(spark_arrow.checkpoint(self._frame(statement)))
                size += self._measure(parts[-1])
            factors = max(factors, spark_sizes.factors_read(select, self._tables))
            if most is not None and size.rows > most:
                break
        return self._register(parts, WorkTable(label, size, factors))

    def _measure(self, frame: DataFrame) -> Size:
        self._settings.set(spark_settings.PLANNED_ONCE)
        return spark_sizes.measure(frame)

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

    def load(self, label: str, batches: pa.RecordBatchReader) -> Table:
        parts, size = [], Size()
        for chunk in spark_arrow.chunks(batches):
            with self.translating():
                parts.append(spark_arrow.checkpoint(self.session.createDataFrame(chunk)))
                size += self._measure(parts[-1])
        return self._register(parts, WorkTable(label, size, factors=1))

    def _register(self, parts: list[DataFrame], table: WorkTable) -> Table:
        name = self._new_work_table(table.label)
        # A checkpoint keeps Spark's estimate of its size. A limit or a cache gives it a new one.
        with self.translating():
            frame = reduce(lambda whole, part: whole.union(part), parts)
            if spark_settings.is_one_task(table.size.bytes):
                frame = frame.coalesce(1).limit(max(table.size.rows, 1))
                table = replace(table, factors=1)
            elif table.factors > _MOST_FACTORS:
                # This forgets the order of the rows, on whose dropped columns the cache can fail.
                frame = frame.coalesce(_MOST_PARTITIONS).persist()
                frame.count()
                table = replace(table, factors=1)
            frame.createTempView(name)
        self._tables[name] = table
        return Table(name, table.size.rows)

    def own_frame(self, frame: Any) -> str | None:
        if not isinstance(frame, DataFrame):
            return None
        if frame.sparkSession is not self.session:
            raise InputError("That DataFrame belongs to another session. Pass its own as db.")
        name = self._new_work_table("frame")
        with self.translating():
            # Dropping a view drops its cache. The filter keeps that apart from the user's own.
            frame.where("true").createTempView(name)
        return name

    def discard(self, *tables: Table | str) -> None:
        for name in map(str, tables):
            self._work_tables.remove(name)
            self._tables.pop(name, None)
            with self.translating():
                self.session.catalog.dropTempView(name)

    # The catalog

    def search_path(self) -> list[str]:
        return [self._current_schema, _TEMPORARY]

    @cached_property
    def _current_schema(self) -> str:
        with self.translating():
            return self.session.catalog.currentDatabase()

    def schemas(self) -> list[str]:
        return [name for (name,) in self.rows("SHOW SCHEMAS")]

    def relations(self, schemas: Sequence[str] | None = None) -> list[Relation]:
        found = []
        for schema in self.schemas() if schemas is None else schemas:
            if schema == _TEMPORARY:
                views = self.rows("SHOW VIEWS")
                found += [Relation(schema, name, True) for _, name, is_temp in views if is_temp]
            else:
                found += self._catalog.relations(schema)
        return found

    def views_on(self, relation: Relation) -> list[Relation]:
        return [
            entry.relation
            for schema in {relation.schema, self._current_schema}
            for entry in self._catalog.entries(schema).values()
            if relation.name.lower() in entry.definition.lower()
            and any(
                self.same_name(table, relation.name)
                and self.same_name(qualifier or schema, relation.schema)
                for qualifier, table in self.text.tables_read(entry.definition)
            )
        ]

    def qualified(self, relation: Relation) -> str:
        if relation.schema == _TEMPORARY:
            return self.text.identifier(relation.name)
        return self._catalog.rows_of(relation) or super().qualified(relation)

    def name_in_views(self, relation: Relation) -> str:
        return super().qualified(relation)

    # Publishing

    def create(self, output: Output, verb: str = "CREATE") -> int:
        version = self._catalog.write(output)
        if version is None or output.append:
            return 0
        return int(self.row(f"SELECT count(*) FROM {version}")[0])

    def refill(self, output: Output) -> int:
        return self.create(output)

    def drop(self, relation: Relation) -> None:
        self._catalog.drop(relation)


def _element(type_name: str) -> Kind | None:
    return _kind(type_name[len("array<") : -1]) if _kind(type_name) == "array" else None
