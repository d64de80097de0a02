"""Times refreshes on DuckDB: python -m benchmarks.refresh

A workload's baskets arrive day by day, 1% at a time. Every timing includes opening and closing the
database file, and the last result is compared with a full run's.
"""

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import duckdb

import sqlmine
from benchmarks.workloads import WORKLOADS, Workload

# Each basket falls in one of this many slices. The source starts with 100, and gains one a day.
SLICES = 130


class Shop:
    """A database whose table `lines` holds a range of a workload's slices."""

    def __init__(self, folder: Path, workload: Workload) -> None:
        self.path, self.all = folder / "shop.duckdb", folder / "all.duckdb"
        with duckdb.connect(self.all) as connection:
            connection.execute(
                f"CREATE TABLE lines AS SELECT *, hash(basket, 'day') % {SLICES} AS slice"
                f" FROM ({workload.select()})"
            )
            (self.baskets,) = connection.execute(
                "SELECT count(DISTINCT basket) FROM lines"
            ).fetchone()

    def start(self, slices: int) -> None:
        self.path.unlink(missing_ok=True)
        self.execute(f"CREATE TABLE lines AS FROM everything.lines WHERE slice < {slices}")

    def add(self, slice: int) -> None:
        self.execute(f"INSERT INTO lines FROM everything.lines WHERE slice = {slice}")

    def execute(self, statement: str) -> list[Any]:
        with duckdb.connect(self.path) as connection:
            connection.execute(f"ATTACH '{self.all}' AS everything (READ_ONLY)")
            return connection.execute(statement).fetchall()

    def state_bytes(self) -> int:
        blocks = " UNION ".join(
            f"SELECT block_id FROM pragma_storage_info('kept_state_{part}')"
            for part in ("baskets", "items", "segments", "itemsets")
        )
        return self.execute(
            f"SELECT count(*) * any_value(block_size) FROM ({blocks}), pragma_database_size()"
            " WHERE database_name = 'shop' AND block_id >= 0"
        )[0][0]

    def mine(self, name: str, options: dict[str, Any]) -> sqlmine.Result:
        return sqlmine.mine(self.path, "lines", name=name, **options)

    def refresh(self) -> sqlmine.Result:
        return sqlmine.refresh(self.path, "kept")

    def check_agreement(self) -> None:
        for table, columns in {"itemsets": "*", "rules": "* EXCLUDE (rule_id)"}.items():
            kept, full = (f"SELECT {columns} FROM {name}_{table}" for name in ("kept", "full"))
            if self.execute(f"({kept} EXCEPT ALL {full}) UNION ALL ({full} EXCEPT ALL {kept})"):
                raise click.ClickException(f"The refreshed {table} differ from a full run's.")


def timed(action: Callable[[], sqlmine.Result]) -> tuple[float, sqlmine.Result]:
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def one_day(shop: Shop, options: dict[str, Any], repeats: int) -> None:
    """The whole workload, of which the last 1% is new."""
    shop.start(SLICES)
    shop.execute("DELETE FROM lines WHERE hash(basket) % 100 = 0; CHECKPOINT")
    first, _ = timed(lambda: shop.mine("kept", options | {"incremental": True}))
    shop.execute("INSERT INTO lines FROM everything.lines WHERE hash(basket) % 100 = 0")
    before = shutil.copy(shop.path, shop.path.with_name("before.duckdb"))
    actions = {
        "refresh, 1% new baskets": shop.refresh,
        "refresh, nothing changed": shop.refresh,
        "full run": lambda: shop.mine("full", options),
    }
    times: dict[str, list[float]] = {title: [] for title in actions}
    for _ in range(repeats):
        shutil.copy(before, shop.path)
        for title, action in actions.items():
            times[title].append(timed(action)[0])
    shop.check_agreement()
    medians = {title: statistics.median(each) for title, each in times.items()}
    click.echo("| Run | Seconds | Full run ÷ this |\n|---|---|---|")
    for title, seconds in (medians | {"first run, keeping state": first}).items():
        click.echo(f"| {title} | {seconds:.2f} | {medians['full run'] / seconds:.1f} |")


def one_month(shop: Shop, options: dict[str, Any]) -> None:
    shop.start(100)
    shop.mine("kept", options | {"incremental": True})
    click.echo("| Day | Baskets | Seconds | How | Recounted | State, bytes a basket |")
    click.echo("|---|---|---|---|---|---|")
    times = []
    for day in range(1, SLICES - 100 + 1):
        shop.add(99 + day)
        seconds, result = timed(shop.refresh)
        times.append(seconds)
        how, baskets = result.run.details["refresh"], result.run.baskets
        click.echo(
            f"| {day} | {baskets:,} | {seconds:.2f} | {how['mode']} | {how.get('recounted', '')}"
            f" | {shop.state_bytes() / baskets:.1f} |"
        )
    full, _ = timed(lambda: shop.mine("full", options))
    shop.check_agreement()
    click.echo(f"\nMean {statistics.mean(times):.2f} s. A full run on the last day: {full:.2f} s.")


@click.command(help=__doc__)
@click.option("--workload", "name", type=click.Choice(list(WORKLOADS)), default="types10")
@click.option("--part", type=click.Choice(["day", "month"]), multiple=True, help="Default: both.")
@click.option("--threshold", type=click.Choice(["support", "count", "top"]), default="support")
@click.option("--repeats", default=3, help="Of the single day's timings.")
def main(name: str, part: tuple[str, ...], threshold: str, repeats: int) -> None:
    workload = WORKLOADS[name]
    with tempfile.TemporaryDirectory() as folder:
        shop = Shop(Path(folder), workload)
        thresholds = {
            "count": {"min_count": workload.min_count},
            "support": {"min_support": workload.min_count / shop.baskets},
            "top": {"top": workload.itemsets},
        }
        options = workload.options | {"min_count": None} | thresholds[threshold]
        if part != ("month",):
            one_day(shop, options, repeats)
        if part != ("day",):
            one_month(shop, options)


if __name__ == "__main__":
    main()
