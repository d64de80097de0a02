"""Runs a pipeline in its own process, under caps on time and memory."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.suites import Tool
from benchmarks.workloads import Workload

ROOT = Path(__file__).parent.parent
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}
_WATCH_SECONDS = 0.2


@dataclass(frozen=True)
class Caps:
    seconds: float
    gigabytes: float


def timed_run(
    engine: str, target: str, workload: Workload, tool: Tool, caps: Caps
) -> dict[str, Any]:
    """The `outcome` (done, time, memory or failed), and its figures or its error."""
    arguments = [engine, target, workload.name, tool.pipeline, json.dumps(tool.options)]
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            [sys.executable, "-m", "benchmarks.worker", *arguments],
            cwd=folder,
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            start_new_session=True,
        ) as worker,
    ):
        try:
            worker.stdout.readline()
            if stopped := _watch(worker, caps):
                return stopped
        finally:
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
        if worker.returncode:
            errors.seek(0)
            last_line = errors.read().strip().rpartition("\n")[2]
            return {"outcome": "failed", "error": last_line or f"status {worker.returncode}"}
        return {"outcome": "done", **json.loads(worker.stdout.readlines()[-1])}


def _watch(worker: subprocess.Popen[str], caps: Caps) -> dict[str, Any] | None:
    """Waits for the worker to end, or gives the cap that it has passed."""
    start = time.perf_counter()
    while time.perf_counter() - start < caps.seconds:
        with suppress(subprocess.TimeoutExpired):
            worker.wait(_WATCH_SECONDS)
            return None
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(worker.pid)
            family = [process, *process.children(recursive=True)]
            if sum(each.memory_info().rss for each in family) > caps.gigabytes * 1e9:
                return {"outcome": "memory", "peak_bytes": caps.gigabytes * 1e9}
    return {"outcome": "time", "seconds": caps.seconds}
