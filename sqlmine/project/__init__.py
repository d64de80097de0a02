"""Builds or refreshes the models of a project file."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from sqlmine import api
from sqlmine.engines import Database
from sqlmine.errors import SqlmineError
from sqlmine.mining.run import log
from sqlmine.mining.workplace import with_full_paths
from sqlmine.passwords import scrubbed, scrubbed_of_sql
from sqlmine.project.models import Model, Project
from sqlmine.project.outcomes import Outcome
from sqlmine.result import Result
from sqlmine.results.readers.refills import Refill
from sqlmine.spec import values
from sqlmine.spec.sequences import kind_of_options


class ProjectError(SqlmineError):
    """Some models failed. The others were built, and are in `results`."""

    def __init__(
        self, results: dict[str, Result], failures: dict[str, SqlmineError], models: int = 0
    ) -> None:
        count = f"{len(failures)} of {models or len(results) + len(failures)} models failed."
        super().__init__("\n".join([count, *map(str, failures.values())]))
        self.results = results
        self.failures = failures
        # 2 says that only the input is at fault, and that trying again will not help.
        self.exit_status = min(error.exit_status for error in failures.values())

    def __reduce__(self) -> tuple[Any, ...]:
        # Orchestrators pickle a task's error, and a result may hold a connection or a password.
        return ProjectError, ({}, self.failures), {"args": self.args}


def run_project(
    file: str | os.PathLike[str] = "sqlmine.yml",
    *,
    select: Any = (),
    full_refresh: bool = False,
    db: Any = None,
) -> dict[str, Result]:
    """Builds or refreshes each model of a project file, and returns the results by name.

    `select` is a model's name or a list of them. `db` takes the place of the file's database.
    If any model fails, the rest still run, and ProjectError is raised at the end.
    """
    return results_of(dict(run_models(file, select, db, full_refresh)))


def run_models(
    file: str | os.PathLike[str], select: Any, db: Any, full_refresh: bool, *, check: bool = False
) -> Iterator[tuple[str, Outcome]]:
    """Each model's name with its outcome, as soon as that is known.

    A `check` finds only what is wrong as far as the file alone can tell.
    """
    project = Project.read(Path(file).expanduser())
    models = project.selected(values.several(str)(select or ()))
    database = Database(project.database() if db is None else db)
    project.check_names(None if check else database)
    for number, model in enumerate(models, 1):
        if not check:
            log.info(f"Model {number} of {len(models)}: {model.name}")
        step = _check if check else partial(api.build, database, full_refresh=full_refresh)
        yield model.name, _attempt(step, model, database)


def _check(source: Any, recommend: Any = (), **options: Any) -> None:
    Refill.parse_all(recommend, source, with_full_paths(kind_of_options(options).parse(options)))


def results_of(outcomes: Mapping[str, Outcome]) -> dict[str, Result]:
    results = {name: each for name, each in outcomes.items() if isinstance(each, Result)}
    failures = {name: each for name, each in outcomes.items() if isinstance(each, SqlmineError)}
    if failures:
        raise ProjectError(results, failures, len(outcomes))
    return results


def _attempt(step: Callable[..., Result | None], model: Model, database: Database) -> Outcome:
    try:
        arguments = model.arguments()
    except SqlmineError as error:
        return error
    try:
        return step(**arguments)
    except SqlmineError as error:
        return type(error)(model.explain(str(error), arguments))
    except Exception as error:  # even an unforeseen fault must not cost the other models their run
        message = f"{type(error).__name__}: {error}"
        for sql in arguments.values():
            message = scrubbed_of_sql(message, sql) if isinstance(sql, str) else message
        for address in [database.target, arguments.get("work_in"), *arguments.get("site", [])]:
            message = scrubbed(message, address) if isinstance(address, str) else message
        return SqlmineError(model.place.tell(message))
