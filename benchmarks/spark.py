"""sqlmine beside MLlib's FPGrowth, in one Spark session.

    python -m benchmarks.spark [WORKLOAD ...]
    python -m benchmarks.spark --cluster retail

Each miner reads a catalog table, and writes itemsets and rules as tables. With --cluster, sqlmine
runs on a standalone cluster of two worker processes, and the work of each is reported.
"""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import geometric_mean, median

import click
import duckdb
import pyspark
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import SparkSession

import sqlmine
from benchmarks.workloads import WORKLOADS, Workload

LOOPBACK = "127.0.0.1"
USUAL = ("retail", "types", "products")
WARM_UP = "groceries"

Counts = tuple[int, int]


def with_sqlmine(spark: SparkSession, workload: Workload) -> Callable[[], Counts]:
    run = sqlmine.mine(spark, workload.name, **workload.options).run
    return lambda: (run.itemsets, run.rules)


def with_mllib(spark: SparkSession, workload: Workload, partitions: int) -> Callable[[], Counts]:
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
    return lambda: (spark.table("mllib_itemsets").count(), spark.table("mllib_rules").count())


def timed(miner: Callable[..., Callable[[], Counts]], spark: SparkSession, *job) -> float:
    started = time.perf_counter()
    counts = miner(spark, *job)
    seconds = time.perf_counter() - started
    workload = job[0]
    if counts() != (workload.itemsets, workload.rules):
        raise click.ClickException(f"{miner.__name__} found {counts()} on {workload.name}.")
    return seconds


def compare(spark: SparkSession, names: list[str], repeats: int, partitions: int) -> None:
    timed(with_sqlmine, spark, WORKLOADS[WARM_UP])
    timed(with_mllib, spark, WORKLOADS[WARM_UP], partitions)
    print("| Workload | sqlmine | MLlib | Ratio |\n|---|---|---|---|")
    ratios = []
    for name in names:
        workload = WORKLOADS[name]
        ours = median(timed(with_sqlmine, spark, workload) for _ in range(repeats))
        theirs = median(timed(with_mllib, spark, workload, partitions) for _ in range(repeats))
        ratios.append(theirs / ours)
        print(f"| {name} | {ours:.1f} s | {theirs:.1f} s | {ratios[-1]:.2f}x |", flush=True)
    print(f"| Geometric mean | | | {geometric_mean(ratios):.2f}x |")


@contextmanager
def session(folder: Path, master: str, settings: dict[str, str]) -> Iterator[SparkSession]:
    common = {
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.memory": "6g",
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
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


@contextmanager
def cluster(folder: Path) -> Iterator[str]:
    """A master and two workers of one core each. Gives the master's address."""
    home = Path(pyspark.__file__).parent
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    address = f"spark://{LOOPBACK}:{port}"
    settings = {"SPARK_HOME": str(home), "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"}
    worker = ["worker.Worker", address, "--cores", 1, "--memory", "2g", "--work-dir"]
    daemons = [["master.Master", "--port", port], [*worker, folder / "a"], [*worker, folder / "b"]]
    with ExitStack() as running:
        for name, *arguments in daemons:
            # These daemons cannot go without their status pages, so those stay on loopback too.
            command = [home / "bin/spark-class", f"org.apache.spark.deploy.{name}"]
            command += ["--host", LOOPBACK, "--webui-port", 0, *arguments]
            daemon = subprocess.Popen(
                list(map(str, command)),
                env=os.environ | settings,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            running.enter_context(daemon)
            running.callback(daemon.terminate)
        yield address


def on_cluster(folder: Path, names: list[str]) -> None:
    events = folder / "events"
    events.mkdir()
    settings = {
        "spark.executor.memory": "2g",
        "spark.cores.max": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(events),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
    }
    with cluster(folder) as address, session(folder, address, settings) as spark:
        load(spark, folder, names)
        for name in names:
            print(f"{name}: {timed(with_sqlmine, spark, WORKLOADS[name]):.1f} s", flush=True)
    report_workers(*(log for log in events.iterdir() if not log.name.startswith(".")))


def report_workers(log: Path) -> None:
    """Each worker's part in the statements that make the levels from 2 up, by the event log."""
    counting, tasks, seconds = set(), Counter(), Counter()
    for event in map(json.loads, log.read_text().splitlines()):
        if event["Event"] == "SparkListenerStageSubmitted":
            table = event["Properties"].get("spark.job.description", "").rpartition(" ")[2]
            if re.fullmatch(r"bitmaps|level_(?!1$)\d+", table):
                counting.add(event["Stage Info"]["Stage ID"])
        elif event["Event"] == "SparkListenerTaskEnd" and event["Stage ID"] in counting:
            worker = event["Task Info"]["Executor ID"]
            tasks[worker] += 1
            seconds[worker] += event["Task Metrics"]["Executor CPU Time"] / 1e9
    print("| Worker | Counting tasks | CPU time |\n|---|---|---|")
    for worker in sorted(tasks):
        print(f"| {worker} | {tasks[worker]} | {seconds[worker]:.1f} s |")
    if len(tasks) < 2:
        sys.exit("Only one worker counted.")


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
