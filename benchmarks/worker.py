"""One timed run, in a process of its own. It prints a line when ready, and then its figures."""

import json
import re
import resource
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.workloads import WORKLOADS


def main(engine: str, target: str, workload: str, pipeline: str, options: str) -> None:
    module_name, _, function = pipeline.partition(".")
    module = import_module(f"benchmarks.pipelines.{module_name}")
    connection, given = _connect(engine, target), json.loads(options)
    if hasattr(module, "prepare"):
        module.prepare(connection, **given)
    print("ready", flush=True)
    start = time.perf_counter()
    getattr(module, function)(connection, WORKLOADS[workload], **given)
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "peak_bytes": _peak_bytes()}), flush=True)
    connection.close()


def _connect(engine: str, target: str) -> Any:
    if engine == "postgres":
        return import_module("psycopg").connect(target, autocommit=True)
    return import_module("duckdb").connect(target).execute("SET enable_progress_bar = false")


def _peak_bytes() -> int:
    # This process's ru_maxrss would start from the peak of the one that launched it.
    own = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return (int(own) + resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) * 1024


if __name__ == "__main__":
    main(*sys.argv[1:])
