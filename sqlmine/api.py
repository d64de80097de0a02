"""The functions that Python users call."""

from typing import Any

from sqlmine import pipeline, publish
from sqlmine.engines import Database
from sqlmine.options import Options
from sqlmine.publish.names import all_results
from sqlmine.result import Result


def mine(db: Any, source: Any, **options: Any) -> Result:
    """Finds itemsets and rules in `source`, and stores them as tables in `db`.

    `db` is a DuckDB file, a URL or an open connection. None means SQLMINE_DB or sqlmine.duckdb.
    `source` is a table, a view, a SELECT, a file or a data frame.
    The options are those of `sqlmine mine`, with underscores: basket, item, min_support, …
    """
    parsed = Options.parse(options)
    database = _database(db)
    return Result(database, *pipeline.mine(database, source, parsed))


def open(db: Any, name: str) -> Result:
    """A result that an earlier run stored."""
    database = _database(db)
    with database.connect() as engine, engine.transaction():
        found = publish.find_result(engine, name).name
        return Result(database, found, publish.last_run(engine, found))


def list_results(db: Any = None) -> list[Result]:
    """The results that a database holds."""
    database = _database(db)
    with database.connect() as engine, engine.transaction():
        return [
            Result(database, name, publish.last_run(engine, name)) for name in all_results(engine)
        ]


def drop(db: Any, name: str) -> None:
    """Removes a result's tables and views."""
    with _database(db).connect("write") as engine, engine.transaction():
        publish.drop_result(engine, publish.find_result(engine, name))


def _database(db: Any) -> Database:
    return db if isinstance(db, Database) else Database(db)
