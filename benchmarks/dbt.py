"""Times the dbt package beside the command line: python -m benchmarks.dbt --help"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import click

from benchmarks.workloads import FIRST_SIX, WORKLOADS, Workload, load_duckdb, load_postgres
from sqlmine.engines import Database
from sqlmine.options import flag_name
from tests.dbt_project import DbtProject
from tests.postgres_server import PostgresServer

_SUFFIXES = ("itemsets", "rules")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(WORKLOADS)), metavar="[WORKLOAD]...")
@click.option("--engine", type=click.Choice(["duckdb", "postgres"]), default="duckdb")
@click.option("--repeats", default=3, help="The median of this many runs is shown.")
def main(names: tuple[str, ...], engine: str, repeats: int) -> None:
    """Compares a whole `sqlmine mine` process with the time that dbt reports for its two models.

    dbt's start, which a build pays once whatever its models, is shown apart.
    """
    workloads = [WORKLOADS[name] for name in names or FIRST_SIX]
    with tempfile.TemporaryDirectory() as folder, _database(engine, Path(folder)) as db:
        project = DbtProject(Path(folder))
        for workload in workloads:
            (load_duckdb if engine == "duckdb" else load_postgres)(workload, db, workload.name)
            _add_models(project, workload)
        builds = [_build(project, db, workloads) for _ in range(repeats)]
        click.echo("| Workload | Command line (s) | dbt models (s) | Ratio |\n|---|---|---|---|")
        for workload in workloads:
            command = median(_mine(db, workload) for _ in range(repeats))
            models = median(build[workload.name] for build in builds)
            _check(db, workload)
            click.echo(
                f"| {workload.name} | {command:.2f} | {models:.2f} | {models / command:.2f} |"
            )
        click.echo(f"\ndbt's start: {median(build['start'] for build in builds):.2f} s")


@contextmanager
def _database(engine: str, folder: Path) -> Iterator[str]:
    if engine == "duckdb":
        yield str(folder / "benchmark.duckdb")
        return
    with PostgresServer(settings=()) as server:
        server.as_admin("CREATE SCHEMA benchmark AUTHORIZATION analyst")
        yield server.url("benchmark")


def _add_models(project: DbtProject, workload: Workload) -> None:
    name, of_rules = workload.name, workload.options
    of_itemsets = {key: of_rules.pop(key) for key in ("basket", "item", "min_count")}
    lines = f"SELECT * FROM {{{{ target.schema }}}}.{name}"
    project.model(f"{name}_itemsets", "sqlmine_itemsets", of_itemsets, lines)
    itemsets = f"SELECT * FROM {{{{ ref('{name}_itemsets') }}}}"
    project.model(f"{name}_rules", "sqlmine_rules", of_rules, itemsets)


def _build(project: DbtProject, db: str, workloads: list[Workload]) -> dict[str, float]:
    """The seconds of each workload's models, and of the rest of the process as "start"."""
    started = time.perf_counter()
    nodes = project.build(db, "--select", *(f"+{each.name}_rules" for each in workloads))
    whole = time.perf_counter() - started
    for node in nodes.values():
        if node["status"] != "success":
            raise click.ClickException(node["message"])
    seconds = {
        each.name: sum(nodes[f"{each.name}_{suffix}"]["execution_time"] for suffix in _SUFFIXES)
        for each in workloads
    }
    return seconds | {"start": whole - sum(seconds.values())}


def _mine(db: str, workload: Workload) -> float:
    options = workload.options | {"db": db, "name": f"cli_{workload.name}"}
    flags = [f"{flag_name(name)}={value}" for name, value in options.items()]
    started = time.perf_counter()
    command = [sys.executable, "-m", "sqlmine", "mine", workload.name, *flags]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def _check(db: str, workload: Workload) -> None:
    with Database(db).connect() as engine:
        for suffix in _SUFFIXES:
            for table in (f"{workload.name}_{suffix}", f"cli_{workload.name}_{suffix}"):
                (rows,) = engine.row(f"SELECT count(*) FROM {table}")
                if rows != getattr(workload, suffix):
                    raise click.ClickException(f"{table} has {rows:,} rows, which is wrong.")


if __name__ == "__main__":
    main()
