"""One run, stage by stage: source → baskets → encode → search → rules → publish."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlmine import publish
from sqlmine.algorithms import find_itemsets
from sqlmine.baskets import Lines, read_lines
from sqlmine.engines import Access, Database
from sqlmine.errors import InputError, StatementError
from sqlmine.options import Options
from sqlmine.publish import Kept, ResultName, RunRecord, Stored
from sqlmine.rules import result_tables
from sqlmine.rules.advice import advise
from sqlmine.run import Run, log
from sqlmine.search import Found
from sqlmine.sites import Workplace, open_workplace
from sqlmine.source import Source, needs_database, open_source

# Gives further tables to publish, by suffix. Its last argument is the SELECT of the new rules.
MoreTables = Callable[[Run, Stored, str], Mapping[str, str | Kept]]


def mine(database: Database, given: Any, options: Options) -> tuple[ResultName, RunRecord]:
    with start_run(database, options, "write" if needs_database(given) else "create") as run:
        return mine_in(run, given)


def mine_in(
    run: Run, given: Any, more_tables: MoreTables | None = None
) -> tuple[ResultName, RunRecord]:
    schema = work_in_result_schema(run)
    with open_workplace(run) as workplace:
        source = open_source(run.engine, given, run.options)
        stored = claim_name(run, schema, source.name)
        log.info(f"Reading {source.title}")
        with reading(source):
            lines = workplace.take(read_lines(run, source))
        workplace.run.engine.tune()
        found = find_itemsets(workplace.run, lines)
        record = publish_found(run, stored, source, found, lines, more_tables, workplace)
    return stored.name, record


@contextmanager
def start_run(database: Database, options: Options, access: Access) -> Iterator[Run]:
    """A run in its transaction, which commits when the block ends."""
    with database.connect(access) as engine:
        engine.show_sql = options.show_sql
        with engine.transaction(options.memory_limit, options.threads):
            yield Run(engine, options)


def work_in_result_schema(run: Run) -> str:
    """Puts work tables where the results will go, the one place where the role must create."""
    schema = ResultName.parse(run.engine, run.options.name or "unnamed").schema
    run.engine.check_can_create(schema)
    run.engine.work_schema = schema
    return schema


def claim_name(run: Run, schema: str, default: str) -> Stored:
    name = run.engine.text.name_parts(run.options.name)[-1] if run.options.name else default
    return publish.claim(run.engine, ResultName(schema, name))


@contextmanager
def reading(source: Source) -> Iterator[None]:
    """A statement that fails on the user's own SQL or data is bad input."""
    try:
        yield
    except StatementError as error:
        raise InputError(f"Cannot read {source.title}: {error}") from None


def publish_found(
    run: Run,
    stored: Stored,
    source: Source,
    found: Found,
    lines: Lines | None,
    more_tables: MoreTables | None = None,
    workplace: Workplace | None = None,
) -> RunRecord:
    """Makes the rules, publishes the tables and records the run.

    `found` and `lines` are in the workplace, which by default is the run's own database.
    """
    workplace = workplace or Workplace(run, run)
    engine, segments = run.engine, found.coding.segments
    log.info("Making rules")
    tables = workplace.deliver(result_tables(workplace.run, found, lines))
    tables["levels"] = engine.sql.levels_table(run.levels)
    more = more_tables(run, stored, tables["rules"]) if more_tables else {}
    rows = publish.write_tables(engine, stored, {**tables, **more})
    if segments.left_out:
        plural = "row was" if segments.left_out == 1 else "rows were"
        run.note(f"{segments.left_out:,} {plural} left out for a NULL basket key.")
    if not rows["rules"] and (advice := advise(workplace.run, found, lines)):
        run.note(advice)
    run.details["left_out"] = segments.left_out
    if segments.segmented:
        run.details["segments"] = segments.table.rows
    return publish.record_run(
        run,
        stored,
        source.origin,
        baskets=segments.baskets,
        min_count=segments.min_count,
        itemsets=rows["itemsets"],
        rules=rows["rules"],
        source_scans=sum(f"FROM {source.sql} AS source" in each for each in engine.statements),
    )
