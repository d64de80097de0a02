"""sqlmine beside MLlib's FPGrowth, in one Spark session.

    python -m benchmarks.spark [WORKLOAD ...]
    python -m benchmarks.spark --cluster retail

Each miner reads a catalog table, and writes itemsets and rules as tables, which are then compared
row by row. With --cluster, sqlmine runs on a standalone cluster of two worker processes, and the
work of each is reported.
"""

import gc
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean, median

import click
import duckdb
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import SparkSession

import sqlmine
from benchmarks.spark_cluster import LOOPBACK, cluster, cluster_settings, report_workers
from benchmarks.workloads import WORKLOADS, Workload

USUAL = ("retail", "types", "products")
WARM_UP = "groceries"

# One row per itemset or rule that only one miner has, or whose figures differ.
DIFFERENCES = {
    "itemsets": """
        SELECT * FROM ours_itemsets AS ours
        FULL JOIN mllib_itemsets AS theirs ON sort_array(ours.items) = sort_array(theirs.items)
        WHERE (ours.basket_count = theirs.freq) IS NOT TRUE""",
    "rules": """
        SELECT * FROM ours_rules AS ours
        FULL JOIN mllib_rules AS theirs
            ON sort_array(ours.antecedent) = sort_array(theirs.antecedent)
            AND ours.consequent = theirs.consequent
        WHERE (
            abs(ours.support / theirs.support - 1)
            + abs(ours.confidence / theirs.confidence - 1)
            + abs(ours.lift / theirs.lift - 1) < 1e-9
        ) IS NOT TRUE""",
}


def with_sqlmine(spark: SparkSession, workload: Workload) -> None:
    sqlmine.mine(spark, workload.name, name="ours", **workload.options)


def with_mllib(spark: SparkSession, workload: Workload, partitions: int) -> None:
    # FPGrowth is much slower with very few partitions, and with Spark's default of 200.
    lines = f"(SELECT /*+ REPARTITION({partitions}, basket) */ * FROM {workload.name})"
    baskets = spark.sql(f"SELECT collect_set(item) AS items FROM {lines} GROUP BY basket").persist()
    model = FPGrowth(
        minSupport=(workload.min_count - 0.5) / baskets.count(),
        minConfidence=workload.min_confidence,
        numPartitions=partitions,
    ).fit(baskets)
    itemsets = model.freqItemsets.persist()
    itemsets.write.mode("overwrite").saveAsTable("mllib_itemsets")
    model.associationRules.write.mode("overwrite").saveAsTable("mllib_rules")
    itemsets.unpersist()
    baskets.unpersist()


MINERS = {"ours": with_sqlmine, "mllib": with_mllib}


def timed(miner: str, spark: SparkSession, workload: Workload, *options: int) -> float:
    # Spark frees the blocks of an earlier run only when the driver collects its garbage.
    gc.collect()
    spark.sparkContext._jvm.System.gc()
    started = time.perf_counter()
    MINERS[miner](spark, workload, *options)
    seconds = time.perf_counter() - started
    counts = [spark.table(f"{miner}_{table}").count() for table in ("itemsets", "rules")]
    if counts != [workload.itemsets, workload.rules]:
        raise click.ClickException(f"{miner} has {counts} itemsets and rules on {workload.name}.")
    return seconds


def check_same_rows(spark: SparkSession) -> None:
    for table, select in DIFFERENCES.items():
        if differing := spark.sql(select).count():
            raise click.ClickException(f"{differing:,} of the {table} differ.")


def compare(spark: SparkSession, names: list[str], repeats: int, partitions: int) -> None:
    timed("ours", spark, WORKLOADS[WARM_UP])
    timed("mllib", spark, WORKLOADS[WARM_UP], partitions)
    check_same_rows(spark)
    print("| Workload | sqlmine | MLlib | Ratio |\n|---|---|---|---|")
    ratios = []
    for name in names:
        workload = WORKLOADS[name]
        ours = median(timed("ours", spark, workload) for _ in range(repeats))
        theirs = median(timed("mllib", spark, workload, partitions) for _ in range(repeats))
        ratios.append(theirs / ours)
        print(f"| {name} | {ours:.1f} s | {theirs:.1f} s | {ratios[-1]:.2f}x |", flush=True)
        check_same_rows(spark)
    print(f"| Geometric mean | | | {geometric_mean(ratios):.2f}x |")


@contextmanager
def session(folder: Path, master: str, settings: dict[str, str]) -> Iterator[SparkSession]:
    common = {
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.memory": "8g",
        # FPGrowth walks and serializes its trees by recursion.
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC -Xss16m",
        "spark.log.level": "ERROR",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
    }
    spark = SparkSession.builder.master(master).config(map=common | settings).getOrCreate()
    try:
        yield spark
    finally:
        spark.stop()


def load(spark: SparkSession, folder: Path, names: list[str]) -> None:
    for name in names:
        path = str(folder / f"{name}.parquet")
        duckdb.sql(WORKLOADS[name].select()).write_parquet(path)
        spark.catalog.createTable(name, path, "parquet")


def on_cluster(folder: Path, names: list[str]) -> None:
    events = folder / "events"
    events.mkdir()
    with cluster(folder) as address, session(folder, address, cluster_settings(events)) as spark:
        load(spark, folder, names)
        for name in names:
            print(f"{name}: {timed('ours', spark, WORKLOADS[name]):.1f} s", flush=True)
    report_workers(*(log for log in events.iterdir() if not log.name.startswith(".")))


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(WORKLOADS)))
@click.option("--repeats", default=1, help="Runs of each miner, of which the median counts.")
@click.option("--partitions", default=8, help="Partitions of the baskets for FPGrowth.")
@click.option("--cluster", "clustered", is_flag=True, help="Shows the work of two workers.")
def main(names: tuple[str, ...], repeats: int, partitions: int, clustered: bool) -> None:
    os.environ["SPARK_LOCAL_IP"] = LOOPBACK
    chosen = list(names or USUAL)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if clustered:
            on_cluster(folder, chosen)
            return
        with session(folder, "local[*]", {}) as spark:
            load(spark, folder, list({WARM_UP, *chosen}))
            compare(spark, chosen, repeats, partitions)


if __name__ == "__main__":
    main()
