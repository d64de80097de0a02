"""Which tools run on which workloads."""

import shutil
import subprocess
from dataclasses import dataclass, field
from typing import Any

from benchmarks.workloads import DENSE, FIRST_SIX, SPARSE


@dataclass(frozen=True)
class Tool:
    name: str
    pipeline: str  # module.function in benchmarks.pipelines
    options: dict[str, Any] = field(default_factory=dict)

    def is_installed(self) -> bool:
        if self.name != "arules":
            return True
        check = ["Rscript", "-e", "stopifnot(nzchar(system.file(package = 'arules')))"]
        return bool(shutil.which("Rscript")) and not subprocess.call(
            check, stderr=subprocess.DEVNULL
        )


@dataclass(frozen=True)
class Suite:
    title: str
    engine: str
    tools: tuple[Tool, ...]  # the others are compared with the first
    workloads: tuple[str, ...]


def _sqlmine(name: str = "sqlmine", **options: Any) -> Tool:
    return Tool(name, "ours.run", options)


_PEERS = (
    Tool("pyfim-tuned", "pyfim.tuned"),
    Tool("pyfim-plain", "pyfim.plain"),
    Tool("rusket", "rusket.run"),
    Tool("arules", "arules.run"),
    Tool("mlxtend", "mlxtend.run"),
    Tool("textbook-sql", "textbook.on_duckdb"),
)
_POSTGRES_PEERS = (
    _sqlmine("work-in-memory", work_in=":memory:"),
    Tool("pyfim-plain", "pyfim.from_postgres"),
    Tool("textbook-sql", "textbook.on_postgres"),
)
_ALGORITHMS = (
    _sqlmine("sampling", algorithm="sampling"),
    _sqlmine("partition", algorithm="partition", partitions=4),
)
_LIMITED = tuple(_sqlmine(f"limit-{size}", memory_limit=size) for size in ("4GB", "1GB"))

SUITES = {
    "duckdb": Suite("DuckDB", "duckdb", (_sqlmine(), *_PEERS), SPARSE + DENSE),
    "postgres": Suite("Postgres", "postgres", (_sqlmine(), *_POSTGRES_PEERS), FIRST_SIX),
    "algorithms": Suite("Algorithms", "duckdb", (_sqlmine(), *_ALGORITHMS), SPARSE + DENSE),
    "scale": Suite("130 million lines", "duckdb", _LIMITED, ("types100",)),
}
