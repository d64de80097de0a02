"""Applies a stored result to a source of baskets, for the commands that read both."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from sqlmine.engines import Access, Column
from sqlmine.errors import InputError
from sqlmine.mining.baskets import Lines, SourceReader, read_lines
from sqlmine.mining.baskets.wide import Bins
from sqlmine.mining.encode import Coding, count_item_lines, count_segments
from sqlmine.mining.run import Run, log
from sqlmine.mining.source import Source, open_source
from sqlmine.mining.source.relation import reading
from sqlmine.queries import Query
from sqlmine.results.publish import RunRecord, last_run
from sqlmine.results.readers.handle import ResultHandle, ResultTables
from sqlmine.results.readers.options import RUN_OPTIONS, given_options, source_options
from sqlmine.spec.options import Options
from sqlmine.spec.search import Thresholds
from sqlmine.spec.source import SourceSpec

# A basket's key cannot take one of these names in a reader's rows.
_RESERVED = {"segment", "weight", "items", "rank", "item", "score", "rule_id", "antecedent"}
_RESERVED |= {"confidence", "lift", "rule_key", "pooled"}


@dataclass(frozen=True)
class JoinConditions:
    """SQL that matches the items and segments of baskets (`found`) to the result's (`stored`)."""

    item: str
    segment: str | None


@dataclass(frozen=True)
class ReaderRun:
    """A stored result, in a transaction that may read baskets and make work tables."""

    run: Run
    tables: ResultTables
    record: RunRecord
    spec: SourceSpec  # how a source is read

    @property
    def segmented(self) -> bool:
        return "by" in self.record.options

    @property
    def bins(self) -> Bins:
        return dict(self.record.details.get("bins") or {})

    def open(self, source: Any, command: str) -> SourceReader:
        if "time" in self.record.options:
            raise InputError(
                f"{command} cannot use a result mined with --time, whose rules are about events"
                " and not baskets. To see what follows some events, use recommend --has."
            )
        options = self.spec
        opened = open_source(self.run.engine, source, options)
        # Where each row is a basket, the rows of a source without the stored key are numbered.
        is_stored_key = list(options.basket) == self.record.options.get("basket")
        if is_stored_key and not options.item and not any(map(opened.find, options.basket)):
            options = replace(options, basket=())
        return SourceReader(self.run.engine, opened, options)

    def mined_source(self) -> str:
        if "site" in self.record.options:
            raise InputError(
                "The baskets of a result mined with --site are in other databases. Name a SOURCE in"
                " this one."
            )
        if self.record.source is None:
            raise InputError(
                "The result was mined from a data frame. Give the baskets as a source."
            )
        return self.record.source

    def read(self, source: SourceReader) -> Lines:
        with reading(self.run.engine, source.source):
            lines = read_lines(self.run, source, self.bins)
        self.run.engine.tune()
        return lines

    def join_conditions(self, lines: Lines) -> JoinConditions:
        engine, sql = self.run.engine, self.run.engine.sql
        known = sql.known_items(self.tables.table("rules"), None, self.segmented)
        stored, found = (
            {column.name: column for column in columns}
            for columns in (engine.columns(known), lines.columns(engine))
        )
        item = sql.same_value("item", not _are_comparable(stored["item"], found["item"]), False)
        if not self.segmented:
            return JoinConditions(item, None)
        as_text = stored["segment"].type != found["segment"].type
        return JoinConditions(item, sql.same_value("segment", as_text, True))

    def code_items(
        self, source: Source, lines: Lines, joins: JoinConditions, known: Query
    ) -> Coding:
        """Gives a code to each of the result's items that the SELECT `known` lists."""
        engine = self.run.engine
        with reading(self.run.engine, source):
            segments = count_segments(self.run, lines, Thresholds())
            item_lines = count_item_lines(self.run, lines, segments)
        items = engine.scratch(
            "items", engine.sql.known_item_codes(known, segments.table, item_lines, joins)
        )
        if segments.left_out:
            log.warning(f"Rows left out for a NULL basket key: {segments.left_out:,}.")
        if not segments.baskets:
            log.warning(f"There are no baskets in {source.title}.")
        elif self.record.rules and not engine.row(engine.sql.items_found(items))[0]:
            what = "items, in the same segment," if self.segmented else "items"
            log.warning(f"None of the rules' {what} occur in {source.title}. Check its columns.")
        return Coding(segments, item_lines, items)

    def key_names(self, lines: Lines) -> dict[str, str]:
        """The columns of the lines that identify a basket, with the names that users see."""
        options = lines.spec
        written = (*options.near, "copy") if options.near else options.basket or ("basket",)
        names = [name.strip().strip('"') for name in written]
        text = self.run.engine.text
        names = [f"basket_{name}" if name.lower() in _RESERVED else name for name in names]
        keys = dict(zip(lines.key_columns, map(text.identifier, names), strict=True))
        return keys | ({"segment": "segment"} if lines.segmented else {})


@contextmanager
def start_reader(
    result: ResultHandle,
    source: Any,
    given: Mapping[str, Any],
    access: Access = "read",
    also: Collection[str] = (),
) -> Iterator[ReaderRun]:
    """`given` are options for reading `source`. None stands for the source that was mined.

    `also` names further options that may be given, and that are otherwise those of the run.
    """
    given = given_options(given, also)
    settings = Options.parse({option: given.get(option) for option in RUN_OPTIONS})
    with result.database.transaction(access, settings) as engine:
        tables = ResultTables(engine, result.result_name)
        record = last_run(engine, tables.name)
        spec = source_options(record.options, record.source, source, given, also)
        if source is None:
            engine.recall(record.context(engine, tables.name))
        engine.choose_work_schema(tables.name.schema, engine.catalog.default_schema())
        yield ReaderRun(Run(engine), tables, record, spec)


def _are_comparable(a: Column, b: Column) -> bool:
    return a.type == b.type or {a.kind, b.kind} <= {"integer", "number"}
