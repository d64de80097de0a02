"""python -m benchmarks.sites: the two distributed algorithms, beside Apriori on the pooled rows."""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import click

import sqlmine
from benchmarks.workloads import TABLE, WORKLOADS, Workload, load_duckdb, load_postgres
from tests.postgres_server import PostgresServer

_ALGORITHMS = ("count-distribution", "data-distribution")
_HEADINGS = ("Workload", "Sites", "Algorithm", "Seconds", "Rows moved", "Baskets sent", "Scans")


@click.command(context_settings={"show_default": True})
@click.option(
    "-w",
    "--workload",
    "workloads",
    multiple=True,
    type=click.Choice(WORKLOADS),
    default=["groceries", "online", "types"],
)
@click.option("--repeats", default=1, help="Runs of each, of which the median is shown.")
def main(workloads: tuple[str, ...], repeats: int) -> None:
    """Deals each workload's baskets to three sites on this machine, and prints a Markdown table.

    The sites share the machine's cores, so this shows what distribution costs, not what it gains.
    For --work-in, run: python -m benchmarks postgres
    """
    click.echo(_row(*_HEADINGS) + "\n" + _row(*["---"] * len(_HEADINGS)))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers = [_start_server(stack) for _ in range(2)]
        files = [str(folder / f"site_{number}.duckdb") for number in range(3)]
        pooled = str(folder / "pooled.duckdb")
        layouts = {"3 DuckDB": files, "2 Postgres, 1 DuckDB": [*servers, files[2]]}
        for workload in map(WORKLOADS.get, workloads):
            load_duckdb(workload.select(), pooled)
            for number, file in enumerate(files):
                load_duckdb(_third(workload, number), file)
            for number, server in enumerate(servers):
                load_postgres(_third(workload, number), server)
            click.echo(_measure(pooled, workload, repeats, "1 DuckDB", "apriori", None))
            for layout, sites in layouts.items():
                for algorithm in _ALGORITHMS:
                    click.echo(_measure(pooled, workload, repeats, layout, algorithm, sites))


def _start_server(stack: ExitStack) -> str:
    server = stack.enter_context(PostgresServer(settings=()))
    server.as_admin("CREATE SCHEMA benchmark AUTHORIZATION analyst")
    return server.url("benchmark")


def _third(workload: Workload, number: int) -> str:
    return f"SELECT * FROM ({workload.select()}) WHERE hash(basket) % 3 = {number}"


def _measure(
    db: str, workload: Workload, repeats: int, layout: str, algorithm: str, sites: list[str] | None
) -> str:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        run = sqlmine.mine(db, TABLE, algorithm=algorithm, site=sites, **workload.options).run
        seconds.append(time.perf_counter() - start)
        if (run.itemsets, run.rules) != (workload.itemsets, workload.rules):
            raise click.ClickException(f"{algorithm} got the wrong result on {workload.name}.")
    baskets = sum(site["baskets_sent"] for site in run.details.get("sites", []))
    counts = (run.details.get("rows_moved", 0), baskets, run.source_scans)
    return _row(
        workload.name, layout, algorithm, f"{median(seconds):.2f}", *(f"{n:,}" for n in counts)
    )


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
