"""One run that keeps state, stage by stage, and one refresh."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from sqlmine.mining import encode
from sqlmine.mining.algorithms.default_run import CHOICE, if_few_rules
from sqlmine.mining.baskets import Lines
from sqlmine.mining.run import Run, log
from sqlmine.mining.search import Found
from sqlmine.mining.workplace import Workplace
from sqlmine.queries import Query, WorkTable
from sqlmine.results import pipeline, publish
from sqlmine.results.pipeline import Intake, Job, Published
from sqlmine.results.publish import Kept, RunRecord, Stored
from sqlmine.results.publish.findings import lacks_findings
from sqlmine.results.refresh import changes, ledger
from sqlmine.results.refresh.margin import track_all
from sqlmine.results.refresh.sizes import with_profile
from sqlmine.results.refresh.state import CannotServe, State
from sqlmine.results.refresh.tracking import Tracked
from sqlmine.results.refresh.update import track_changes
from sqlmine.spec import tuning
from sqlmine.spec.options import Options
from sqlmine.spec.search import SearchSpec

_CHOSEN_AGAIN = "the default threshold has to be chosen again"


@dataclass(frozen=True)
class _NewState:
    state: State
    appended: WorkTable | None = None  # all that the stored ledger lacks


def keeps_state(options: Options) -> bool:
    return options.incremental and not options.site and options.work_in is None


def refresh_in(run: Run, job: Job, last: RunRecord, reason_to_start_over: str | None) -> Published:
    """With a reason to start over, nothing of the last run is used."""
    # Rows that move to another database are read from real tables.
    run.engine.runs_often = not job.options.site and job.options.work_in is None
    if not reason_to_start_over:
        job = replace(job, bins=last.details.get("bins", {}))
    if not keeps_state(job.options):
        reason = "it was mined without --incremental"
        if job.options.site or job.options.work_in is not None:
            reason = "no state is kept with --site or --work-in"
        _in_full(run, reason_to_start_over or reason)
        return pipeline.mine_in(run, job, changes.Changes.of(job.options).table)
    if reason_to_start_over:
        _in_full(run, reason_to_start_over)
    return mine_with_state(run, job, None if reason_to_start_over else last)


def mine_with_state(run: Run, job: Job, last: RunRecord | None = None) -> Published:
    """Builds on the state of the `last` run where it can, and keeps state for the next."""
    workplace, spec = Workplace(run, run), job.search
    intake = pipeline.read_source(workplace, job)
    lines = intake.lines
    state = delta = updated = None
    if last:
        try:
            state = State.read(run, intake.stored, last, lines)
            if spec.default_rules and last.rules > spec.default_rules:
                raise CannotServe(_CHOSEN_AGAIN)
            delta = ledger.changed_baskets(run, lines, state)
            if delta is None and lacks_findings(intake.stored, spec.rules):
                delta = ledger.no_change(run, state)
            if delta is None:
                return _unchanged(run, job, intake, last)
            if CHOICE in last.details:
                raise CannotServe(_CHOSEN_AGAIN)
            updated = _from_changes(run, spec, lines, state, delta)
        except CannotServe as reason:
            _in_full(run, str(reason))
    # Once the changes are known, even a run that mines in full only adds them to the ledger.
    if delta is None:
        state, delta = None, ledger.all_baskets(run, lines)
    tracked, found = updated or track_all(run, spec, lines, state, delta)
    kept = _new_state(run, lines, state, delta, tracked)
    run.details["state"] = kept.state.describe(run, lines)
    changed = changes.Changes.of(job.options, state, kept.state)
    more_tables = partial(_more_tables, kept, changed if "refresh" in run.details else None)
    return pipeline.publish_found(workplace, job, intake, found, more_tables)


def _in_full(run: Run, reason: str) -> None:
    log.info(f"Mining in full, because {reason}")
    run.details["refresh"] = {"mode": "full", "reason": reason}


def _from_changes(
    run: Run, spec: SearchSpec, lines: Lines, state: State, delta: ledger.Delta
) -> tuple[Tracked, Found]:
    log.info(f"Baskets: {delta.came:,} added, {delta.went:,} removed")
    tracked, recounted = track_changes(run, spec, lines, state, delta)
    found = if_few_rules(run, spec, tracked.found(run, spec))
    if not found:
        run.levels.clear()
        raise CannotServe(_CHOSEN_AGAIN)
    if found.itemsets.rows > spec.max_itemsets:
        run.levels.clear()
        raise CannotServe("there may be more itemsets than --max-itemsets allows")
    if not spec.no_rules:
        found = with_profile(run, lines, found, [state.baskets, delta.entries], tracked.codes)
    encode.check_listed_items(run, lines, found.coding.item_lines)
    run.details["refresh"] = {
        "mode": "incremental",
        "added": delta.came,
        "removed": delta.went,
        "recounted": recounted,
    }
    return tracked, found


def _new_state(
    run: Run, lines: Lines, state: State | None, delta: ledger.Delta, tracked: Tracked
) -> _NewState:
    engine = run.engine
    if state is None:
        return _NewState(tracked.state(run, lines, delta, delta.entries, delta.came))
    baskets = state.current_baskets + delta.came - delta.went
    entries = WorkTable(state.baskets, state.baskets.rows + delta.entries.rows)
    if entries.rows <= tuning.current().ledger_entries_per_basket * baskets:
        return _NewState(tracked.state(run, lines, delta, entries, baskets), delta.entries)
    entries = engine.scratch("entries", ledger.current_baskets(engine, lines, state, delta))
    return _NewState(tracked.state(run, lines, delta, entries, baskets))


def _more_tables(
    kept: _NewState,
    changed: changes.Changes | None,
    run: Run,
    stored: Stored,
    new: Mapping[str, Query],
) -> Mapping[str, Query | Kept]:
    tables = kept.state.tables(run.engine, kept.appended)
    return {**tables, **changed.table(run, stored, new)} if changed else tables


def _unchanged(run: Run, job: Job, intake: Intake, last: RunRecord) -> Published:
    """Records the run, and leaves all else but the last refresh's changes as it is."""
    engine, stored = run.engine, intake.stored
    tables: dict[str, Query | Kept] = {
        suffix: Kept()
        for suffix, relation in stored.own.items()
        if suffix != "runs" and not relation.is_view
    }
    publish.write_tables(engine, stored, tables | changes.no_changes(engine, stored), last.options)
    earlier = "refresh" in last.details and changes.sentence(last.details["refresh"])
    notes = [note for note in last.details.get("notes", []) if note != earlier]
    run.details = last.details | {"refresh": {"mode": "unchanged"}, "notes": notes}
    run.note(changes.sentence(run.details["refresh"]))
    counts = {name: getattr(last, name) for name in ("baskets", "min_count", "itemsets", "rules")}
    return pipeline.record(run, job, intake, **counts)
