"""The record of a run, in NAME_runs."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

from sqlmine.engines import Engine, Output
from sqlmine.engines.names import Names
from sqlmine.errors import InputError
from sqlmine.mining.run import Run
from sqlmine.passwords import masked
from sqlmine.results.publish.names import FORMAT_VERSION, ResultName, Stored
from sqlmine.results.publish.tables import TableChange


@dataclass(frozen=True)
class RunRecord:
    run_id: str
    started_at: datetime
    seconds: float
    options: dict[str, Any]
    baskets: int
    min_count: int  # the lowest of any segment
    itemsets: int
    rules: int
    source_scans: int
    format_version: int
    source: str | None
    details: dict[str, Any]

    def context(self, engine: Engine, name: ResultName) -> dict[str, Any]:
        """What Engine.recall takes."""
        # Runs of 0.2.0 recorded none. A result with a bare name lies first on their search path.
        is_bare = len(engine.text.name_parts(self.options.get("name", "unnamed"))) == 1
        return dict(
            self.details.get("context") or {"first_schema": name.schema if is_bare else None}
        )


def record_run(
    run: Run, stored: Stored, options: dict[str, Any], source: str | None, **counts: int
) -> RunRecord:
    """Adds the run to NAME_runs. `counts` are the record's five counts."""
    engine = run.engine
    record = RunRecord(
        run_id=engine.run_id,
        started_at=run.started_at,
        seconds=round(run.seconds, 3),
        options=options,
        format_version=FORMAT_VERSION,
        source=source and masked(source),
        details=run.details | {"context": engine.context()},
        **counts,
    )
    values = asdict(record) | {
        "started_at": record.started_at.isoformat(),
        "options": json.dumps(record.options, ensure_ascii=False),
        "details": json.dumps(record.details, ensure_ascii=False),
    }
    select = engine.sql.run_record({key: engine.text.literal(each) for key, each in values.items()})
    output = Output(stored.name.relation("runs"), select, append=True)
    change = TableChange.plan(engine, output, stored.own.get("runs"))
    change.check_keeps_columns()
    change.write(may_be_pooled=False)
    notes = [*run.private_notes, *run.details.get("notes", [])]
    return replace(record, details=run.details | {"notes": notes}) if notes else record


def other_source(engine: Engine, stored: Stored, origin: str | None, is_named: bool) -> str | None:
    """Two tables of one name must not share a result by default. Any other change gets a note."""
    if not (last := earlier_run(engine, stored)):
        return None
    then = Names(engine.catalog, engine.text)
    then.recall(last.context(engine, stored.name))
    before, now = then.table_of(last.source), engine.names.table_of(origin)
    if before == now and (now or last.source == (origin and masked(origin))):
        return None
    told = ".".join(filter(None, before)) if before else last.source or "a data frame"
    temporary = engine.catalog.temporary
    if not is_named and all(each and tuple(each[:2]) != temporary for each in (before, now)):
        raise InputError(
            f'The result "{stored.name.name}" was mined from {told}, and this run would replace it.'
            f" Give this one a --name of its own, or --name {stored.name.name} to replace it."
        )
    # The record of this run may have other readers than a query's text should.
    return f"This replaced the result of another source{f', {told}' if before else ''}."


def earlier_run(engine: Engine, stored: Stored) -> RunRecord | None:
    """The last run under a name, if there is a record of one."""
    with suppress(InputError):
        return last_run(engine, stored.name) if "runs" in stored.own else None
    return None


def last_run(engine: Engine, name: ResultName) -> RunRecord:
    for row in engine.rows(engine.sql.last_run(name.table(engine, "runs"))):
        values = dict(zip(RunRecord.__annotations__, row, strict=False))
        return RunRecord(
            **values | {key: json.loads(values[key]) for key in ("options", "details")}
        )
    raise InputError(f'"{name.name}_runs" has been emptied. Mine "{name.name}" again.')
