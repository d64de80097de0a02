"""The functions that Python users call."""

from dataclasses import replace
from functools import partial
from typing import Any

from sqlmine.engines import Database
from sqlmine.errors import InputError
from sqlmine.mining.run import log
from sqlmine.mining.workplace import with_full_paths
from sqlmine.result import Result
from sqlmine.results import commands, publish
from sqlmine.results.pipeline import Job, retried
from sqlmine.results.publish.names import all_results
from sqlmine.results.publish.tables import drop_result
from sqlmine.results.readers.refills import Refill, refill
from sqlmine.spec.options import Options
from sqlmine.spec.sequences import SequenceOptions, kind_of_options


def mine(db: Any, source: Any, **options: Any) -> Result:
    """Finds itemsets and rules in `source`, and stores them as tables in `db`.

    `db` is a DuckDB file, a URL or an open connection. None means SQLMINE_DB or sqlmine.duckdb.
    `source` is a table, a view, a SELECT, a file or a data frame.
    The options are those of `sqlmine mine`, with underscores: basket, item, min_support, …
    """
    return _mine(db, source, Options, options)


def sequences(db: Any, source: Any, **options: Any) -> Result:
    """Finds the steps that many customers take in one order, and stores them as a table in `db`.

    `db` and `source` are as for `mine`. The options are those of `sqlmine sequences`, with
    underscores: customer, time, item, min_count, max_gap, …
    """
    return _mine(db, source, SequenceOptions, options)


def refresh(
    db: Any, name: str, *, source: Any = None, full_refresh: bool = False, **options: Any
) -> Result:
    """Brings a stored result up to date with its source, and lists the changes in NAME_changes.

    It gives what mining again would. After `mine(..., incremental=True)` it counts only the
    baskets that changed. `source` and `options` replace the stored ones: a data frame must be
    passed again. `full_refresh` ignores the saved state.
    """
    database = _database(db)
    run = partial(commands.refresh, database, name, source, options, full_refresh)
    return Result(database, *retried(run, source, options))


def build(
    db: Any, source: Any, *, full_refresh: bool = False, recommend: Any = (), **options: Any
) -> Result:
    """Mines the result `name`, or refreshes it if it is there with this source and these options.

    The arguments are those of `mine`, or those of `sequences`. `recommend` is a dict of the
    arguments of `Result.recommend`, with `source` and `into`, or a list of them. Those tables are
    refilled in the same transaction.
    """
    job, database = _job(source, kind_of_options(options), options), _database(db)
    if refills := Refill.parse_all(recommend, source, job.options):
        job = replace(job, then=partial(refill, refills))
    run = partial(commands.build, database, job, full_refresh)
    return Result(database, *retried(run, source, options))


def open(db: Any, name: str) -> Result:
    """A result that an earlier run stored."""
    database = _database(db)
    with database.transaction() as engine:
        found = publish.find_result(engine, name).name
        return Result(database, found, publish.last_run(engine, found))


def list_results(db: Any = None) -> list[Result]:
    """The results that a database holds."""
    database = _database(db)
    results = []
    with database.transaction() as engine:
        for name in all_results(engine):
            try:
                results.append(Result(database, name, publish.last_run(engine, name)))
            except InputError as error:
                log.warning(str(error))
    return results


def drop(db: Any, name: str) -> None:
    """Removes a result's tables and views."""
    with _database(db).transaction("write") as engine:
        drop_result(engine, publish.find_result(engine, name))


def _mine(db: Any, source: Any, kind: type[Options], options: dict[str, Any]) -> Result:
    job, database = _job(source, kind, options), _database(db)
    return Result(database, *retried(partial(commands.mine, database, job), source, options))


def _job(source: Any, kind: type[Options], options: dict[str, Any]) -> Job:
    return Job(source, with_full_paths(kind.parse(options)))


def _database(db: Any) -> Database:
    return db if isinstance(db, Database) else Database(db)
