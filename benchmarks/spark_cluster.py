"""A standalone Spark cluster on this machine, and each worker's share of the counting."""

import json
import os
import re
import socket
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyspark

LOOPBACK = "127.0.0.1"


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


def cluster_settings(events: Path) -> dict[str, str]:
    """Those of a session that waits for both workers, and logs to the folder `events`."""
    return {
        "spark.executor.memory": "2g",
        "spark.cores.max": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(events),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
    }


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
