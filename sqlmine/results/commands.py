"""mine, build and refresh: whether a run may build on the last one under its name."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlmine.engines import Database
from sqlmine.errors import BusyError, InputError
from sqlmine.mining.run import Run
from sqlmine.mining.workplace import with_full_paths
from sqlmine.passwords import masked
from sqlmine.results import pipeline, publish
from sqlmine.results.pipeline import Job, Published
from sqlmine.results.publish import ResultName, RunRecord
from sqlmine.results.publish.names import shown_name
from sqlmine.results.refresh.runs import keeps_state, mine_with_state, refresh_in
from sqlmine.results.sequences import mine_sequences
from sqlmine.spec.options import Options, flag_name
from sqlmine.spec.sequences import SequenceOptions, kind_of_options

# These change nothing in the result.
_SETTINGS = ("name", "incremental", "memory_limit", "threads")


def mine(database: Database, job: Job) -> Published:
    with pipeline.start_mining(database, job) as run:
        return _first_run(run, job)


def build(database: Database, job: Job, full: bool) -> Published:
    """Refreshes the result that the options name, or mines it if there is none."""
    if not (name := job.options.name):
        raise InputError("Give the result a name, so that the next build finds it.")
    with pipeline.start_mining(database, job) as run:
        stored = publish.claim(run.engine, ResultName.parse(run.engine, name))
        if "runs" not in stored.own:
            return _first_run(run, job)
        last = publish.last_run(run.engine, stored.name)
        reason = _reason_to_start_over(last, job.options, full)
        if not reason and not _is_same_source(job.source, last.source):
            reason = "the source is another one"
        # With other options or another source, it is checked as strictly as a first run.
        return _refresh(run, replace(job, refuses_doubts=bool(reason) and not full), last, reason)


def refresh(
    database: Database, name: str, given: Any, overrides: dict[str, Any], full: bool
) -> Published:
    """Refreshes a result with its stored options, and from its stored source unless given one."""
    # This connection stays open, so that a database file is opened once.
    with database.connect("write") as engine:
        with engine.transaction():
            found = publish.find_result(engine, name).name
            last = publish.last_run(engine, found)
            name = shown_name(engine, found)
        if given is None and last.source is None:
            raise InputError(
                f'"{found.name}" was mined from a data frame, which is not stored. Pass the current'
                " one in Python: sqlmine.refresh(db, name, source=frame)."
            )
        options = with_full_paths(_stored_options(last, overrides | {"name": name}))
        # A new interval must have its unit.
        refuses_doubts = any(overrides.get(option) is not None for option in ("within", "max_gap"))
        job = Job(last.source if given is None else given, options, refuses_doubts)
        with pipeline.start_mining(database, job) as run:
            publish.claim(run.engine, found)
            if publish.last_run(run.engine, found).run_id != last.run_id:
                raise BusyError
            if given is None:
                run.engine.recall(last.context(run.engine, found))
            return _refresh(run, job, last, _reason_to_start_over(last, options, full))


def _refresh(run: Run, job: Job, last: RunRecord, reason: str | None) -> Published:
    if not isinstance(job.options, SequenceOptions):
        return refresh_in(run, job, last, reason)
    run.details["refresh"] = {"mode": "full", "reason": "sequences keep no state"}
    return mine_sequences(run, job)


def _first_run(run: Run, job: Job) -> Published:
    if isinstance(job.options, SequenceOptions):
        return mine_sequences(run, job)
    if keeps_state(job.options):
        return mine_with_state(run, job)
    if job.options.incremental:
        run.note("No state is kept with --site or --work-in, so a refresh will mine in full.")
    return pipeline.mine_in(run, job)


def _stored_options(last: RunRecord, overrides: dict[str, Any]) -> Options:
    given = {option: value for option, value in overrides.items() if value is not None}
    for option, value in last.options.items():
        values = value if isinstance(value, list) else [value]
        if option not in given and any(isinstance(each, dict) for each in values):
            raise InputError(
                f"{flag_name(option)} was a Python object, which is not stored. Pass it again:"
                f" sqlmine.refresh(db, name, {option}=…)."
            )
    return kind_of_options(last.options).parse(last.options | given)


def _reason_to_start_over(last: RunRecord, options: Options, full: bool) -> str | None:
    if full:
        return "a full refresh was asked for"
    before, now = last.options, options.stored()
    # A file is recorded by its full path.
    if isinstance(now.get("hierarchy"), str) and _is_same_source(
        now["hierarchy"], before.get("hierarchy")
    ):
        now["hierarchy"] = before["hierarchy"]
    changed = [
        flag_name(option)
        for option in before | now
        if option not in _SETTINGS and before.get(option) != now.get(option)
    ]
    return f"the options changed ({', '.join(changed)})" if changed else None


def _is_same_source(given: Any, origin: str | None) -> bool:
    if not isinstance(given, str | os.PathLike):
        return origin is None
    return origin in (masked(str(given)), str(Path(given).expanduser().absolute()))
