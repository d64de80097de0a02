"""sqlmine."""

from importlib import import_module
from typing import Any

from benchmarks.workloads import TABLE, Workload
from sqlmine import mine


def prepare(connection: Any, **options: Any) -> None:
    """Imports what sqlmine would import on the way."""
    if type(connection).__module__.startswith("psycopg"):
        import_module("sqlmine.engines.postgres")
    if "work_in" in options:
        for module in (
            "sqlmine.engines.postgres.transfer",
            "sqlmine.engines.duckdb.transfer",
            "pyarrow.dataset",
            "pandas",
        ):
            import_module(module)


def run(connection: Any, workload: Workload, **options: Any) -> None:
    mine(connection, TABLE, name="mined", **workload.options, **options)
