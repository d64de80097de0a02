"""One run, stage by stage: source → baskets → encode → search → rules → publish."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from sqlmine.engines import Access, Database, Engine
from sqlmine.errors import ReloadedError
from sqlmine.mining import sites
from sqlmine.mining.algorithms import find_itemsets
from sqlmine.mining.baskets import Lines, SourceReader, read_lines
from sqlmine.mining.baskets.first_look import look_at_lines
from sqlmine.mining.baskets.wide import Bins
from sqlmine.mining.encode import Segments
from sqlmine.mining.rules import result_tables
from sqlmine.mining.rules.advice import advise, advise_on_speed
from sqlmine.mining.run import Run, log
from sqlmine.mining.search import Found
from sqlmine.mining.sites.site import connected
from sqlmine.mining.source import Source, needs_database, open_source
from sqlmine.mining.source.relation import reading
from sqlmine.mining.workplace import Workplace, open_workplace
from sqlmine.queries import Query
from sqlmine.results import publish
from sqlmine.results.pooling import pooled_tables
from sqlmine.results.publish import Kept, ResultName, RunRecord, Stored
from sqlmine.results.publish.findings import taken_names
from sqlmine.results.publish.function import write_function
from sqlmine.results.publish.names import RULES, SEQUENCES
from sqlmine.results.publish.records import other_source, record_run
from sqlmine.spec.options import Options
from sqlmine.spec.search import SearchSpec
from sqlmine.spec.sequences import SequenceOptions

# Gives further tables to publish, by suffix. Its last argument has the SELECTs of the others.
MoreTables = Callable[[Run, Stored, Mapping[str, Query]], Mapping[str, Query | Kept]]
T = TypeVar("T")
_RETRIES = 4
Published = tuple[ResultName, RunRecord]


def retried(run: Callable[[], T], source: Any, options: Mapping[str, Any]) -> T:
    """Starts a run again, in a new snapshot, if a table was reloaded under it."""
    # A stream of rows may have been used up.
    sources = (source, options.get("hierarchy"))
    is_repeatable = all(each is None or isinstance(each, str | os.PathLike) for each in sources)
    for _ in range(_RETRIES if is_repeatable else 0):
        with suppress(ReloadedError):
            return run()
        log.info("The source was reloaded just now. Starting again")
    return run()


@dataclass(frozen=True)
class Job:
    """What a user asks for. Only the pipeline sees it whole."""

    source: Any
    options: Options
    refuses_doubts: bool = True  # a refresh only warns of a likely misreading
    bins: Bins = field(default_factory=dict)  # those of the last run that a refresh keeps
    # Runs last, in the same transaction, and gives the record to return.
    then: Callable[[Engine, ResultName, RunRecord], RunRecord] | None = None

    @property
    def search(self) -> SearchSpec:
        return SearchSpec.of(self.options)

    def open(self, engine: Engine) -> SourceReader:
        spec = self.options.source if isinstance(self.options, SequenceOptions) else self.options
        source = open_source(engine, self.source, spec)
        return SourceReader(engine, source, spec, self.refuses_doubts)


@dataclass(frozen=True)
class Read:
    """A source that was read for the result `stored`."""

    stored: Stored
    source: Source
    lines: Lines


def mine_in(run: Run, job: Job, more_tables: MoreTables | None = None) -> Published:
    """The whole pipeline, within a run's transaction."""
    with open_workplace(run, job.options) as workplace:
        if job.options.site:
            read, found = _find_at_sites(workplace, job)
        else:
            read = read_source(workplace, job)
            found = find_itemsets(workplace.run, job.search, read.lines)
        return publish_found(workplace, job, read, found, more_tables)


def read_source(workplace: Workplace, job: Job) -> Read:
    """Claims the result's name, and brings the lines of the source to the workplace."""
    run = workplace.home
    reader = job.open(run.engine)
    stored = claim_result(run, job, reader.source)
    with reading(run.engine, reader.source):
        lines = read_lines(run, reader, job.bins, once=workplace.run is not run)
        lines = workplace.take(lines)
        look_at_lines(workplace.run, reader, lines)
    workplace.tune()
    return Read(stored, reader.source, lines)


def _find_at_sites(workplace: Workplace, job: Job) -> tuple[Read, Found]:
    workplace.tune()
    with connected(job.options) as all_sites:
        readers = all_sites.each(lambda site: job.open(site.engine))
        stored = claim_result(workplace.home, job, readers[0].source)
        found, lines = sites.search_sites(workplace, job.search, all_sites, readers, job.bins)
    return Read(stored, readers[0].source, lines), found


@contextmanager
def start_mining(database: Database, job: Job) -> Iterator[Run]:
    """A run in its transaction, which commits when the block ends."""
    options = job.options
    if options.site:
        sites.check_request(database, job.source, options)
    # The database may be a new file, unless it must hold the source.
    access: Access = "write" if needs_database(job.source) and not options.site else "create"
    with database.transaction(access, options) as engine:
        run = Run(engine)
        # Work tables go with the results, the one place where the role must be able to create.
        engine.work_schema = ResultName.parse(engine, options.name or "unnamed").schema
        engine.catalog.check_can_create(engine.work_schema)
        yield run


def claim_result(run: Run, job: Job, source: Source) -> Stored:
    """Makes sure that what is mined from the source may be stored, before it is read."""
    engine, written = run.engine, job.options.name
    name = ResultName.parse(engine, written or "unnamed")
    stored = publish.claim(engine, name if written else replace(name, name=source.name))
    stored.check_kind(engine, SEQUENCES if isinstance(job.options, SequenceOptions) else RULES)
    if job.options.site:
        log.info(f"Reading {source.title} at each site")
        return stored
    if note := other_source(engine, stored, source.origin, bool(written)):
        run.note(note)
    log.info(f"Reading {source.title}")
    return stored


def publish_found(
    workplace: Workplace, job: Job, read: Read, found: Found, more_tables: MoreTables | None
) -> Published:
    """Makes the rules, publishes the tables and records the run."""
    run, stored, segments = workplace.home, read.stored, found.coding.segments
    log.info("Making rules")
    tables = result_tables(workplace, job.search, found, read.lines)
    for suffix, note in taken_names(stored, job.options).items():
        del tables[suffix]
        run.note(note)
    if job.options.fall_back:
        tables |= pooled_tables(workplace, job.search, found, read.lines, tables.get("related"))
    contents = {**tables, **(more_tables(run, stored, tables) if more_tables else {})}
    rows = write_result(run, stored, contents, segments, "for a NULL basket key")
    if not rows["rules"] and (advice := advise(workplace.run, job.options, found, read.lines)):
        run.note(advice)
    advise_on_speed(run, job.options)
    if read.lines.spec.columns:
        run.details["bins"] = dict(read.lines.bins)
    counts = {"baskets": segments.baskets, "min_count": segments.min_count}
    return record(run, job, read, **counts, itemsets=rows["itemsets"], rules=rows["rules"])


def write_result(
    run: Run, stored: Stored, tables: Mapping[str, Query | Kept], segments: Segments, why: str
) -> dict[str, int]:
    """Publishes the tables and the levels, and gives their rows.

    `why` completes the note on rows of the source that were left out.
    """
    contents = {**tables, "levels": run.engine.sql.levels_table(run.levels)}
    last = publish.earlier_run(run.engine, stored)
    rows = publish.write_tables(run.engine, stored, contents, last.options if last else ())
    if left_out := segments.left_out:
        run.note(f"{left_out:,} {'row was' if left_out == 1 else 'rows were'} left out {why}.")
    run.details |= {"published": list(contents), "left_out": left_out}
    if segments.segmented:
        run.details["segments"] = segments.table.rows
    return rows


def record(run: Run, job: Job, read: Read, **counts: int) -> Published:
    """Ends a run whose tables are written. `counts` are of its baskets, itemsets and rules."""
    # Runs of 0.2.0 did not list what they published, and an unchanged one repeats their details.
    if "rules" in (suffixes := run.details.get("published", read.stored.own)):
        note = write_function(run.engine, read.stored, job.options, suffixes, counts["rules"])
        if note and note not in run.details.get("notes", []):
            run.note(note)
    at_sites = [site["source_scans"] for site in run.details.get("sites", [])]
    counts["source_scans"] = max(at_sites, default=run.engine.scans[read.source.sql])
    options = replace(job.options, hierarchy=read.lines.spec.hierarchy).stored()
    stored, origin = read.stored, read.source.origin
    recorded = record_run(run, stored, options, origin, **counts)
    return stored.name, job.then(run.engine, stored.name, recorded) if job.then else recorded
