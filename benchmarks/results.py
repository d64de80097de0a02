"""The runs so far, kept in a JSON file."""

import json
import os
import platform
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from statistics import median
from typing import Any

import psutil

_PACKAGES = ("sqlmine", "duckdb", "pyfim", "rusket", "mlxtend")


@dataclass(frozen=True)
class Cell:
    """The runs of one tool on one workload."""

    runs: list[dict[str, Any]]

    @property
    def outcome(self) -> str | None:
        return self.runs[-1]["outcome"] if self.runs else None

    def median(self, figure: str) -> float | None:
        """Of `seconds` or `peak_bytes`. A run that passed its cap on the figure counts as that."""
        values = [run[figure] for run in self.runs if figure in run]
        return median(values) if values else None

    def wants_more(self, repeats: int, under_seconds: float) -> bool:
        if not self.runs:
            return True
        is_quick = self.outcome == "done" and self.runs[-1]["seconds"] < under_seconds
        return is_quick and len(self.runs) < repeats


class Results:
    def __init__(self, file: Path) -> None:
        self._file = file
        saved = json.loads(file.read_text()) if file.exists() else {}
        self.machine: str = saved.get("machine", "")
        self._runs: dict[str, list[dict[str, Any]]] = saved.get("runs", {})

    def cell(self, *key: str) -> Cell:
        """The key is the engine, the workload and the tool."""
        return Cell(self._runs.get("/".join(key), []))

    def forget(self, *key: str) -> None:
        self._runs.pop("/".join(key), None)

    def add(self, run: dict[str, Any], *key: str) -> None:
        self._runs.setdefault("/".join(key), []).append(run)
        self.machine = _machine()
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_text(
            json.dumps({"machine": self.machine, "runs": self._runs}, indent=1) + "\n"
        )


def _machine() -> str:
    versions = [
        f"{name} {package.version}" for name in _PACKAGES for package in distributions(name=name)
    ]
    return (
        f"{len(os.sched_getaffinity(0))} cores ({platform.machine()}),"
        f" {psutil.virtual_memory().total / 1e9:.0f} GB, Python {platform.python_version()},"
        f" {', '.join(versions)}"
    )
