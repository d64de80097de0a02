"""An empty or kept database of each engine, and how to load a table into it."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.parquet

from benchmarks.workloads import load_duckdb, load_postgres
from tests.postgres_server import PostgresServer


@dataclass(frozen=True)
class Target:
    address: str
    db: Any  # what Python is given
    load: Callable[[str, str], None]  # takes a DuckDB SELECT and the table's name


@contextmanager
def _duckdb(folder: Path) -> Iterator[Target]:
    file = str(folder / "benchmark.duckdb")
    duckdb.connect(file).close()
    yield Target(file, file, lambda select, table: load_duckdb(select, file, table))


@contextmanager
def _postgres(folder: Path) -> Iterator[Target]:
    with PostgresServer(settings=(), keep_in=folder / "postgres") as server:
        server.as_admin("CREATE SCHEMA IF NOT EXISTS benchmark AUTHORIZATION analyst")
        url = server.url("benchmark")

        def load(select: str, table: str) -> None:
            load_postgres(select, url, table)
            server.as_admin("CHECKPOINT")

        yield Target(url, url, load)
        server.as_admin("CHECKPOINT")  # or the next start would replay the log


@contextmanager
def _spark(folder: Path) -> Iterator[Target]:
    from tests.spark_server import SparkServer

    class LongLived(SparkServer):
        def __init__(self, folder: Path) -> None:
            super().__init__(folder)
            self._settings["spark.driver.memory"] = "6g"
            self._settings["spark.driver.extraJavaOptions"] = "-XX:+UseParallelGC"

    # The catalog ends with the session, so nothing is kept.
    with tempfile.TemporaryDirectory(dir=folder) as own, LongLived(Path(own)) as server:

        def load(select: str, table: str) -> None:
            file, rows = f"{own}/loading.parquet", duckdb.sql(select).to_arrow_table()
            pyarrow.parquet.write_table(rows, file, row_group_size=100_000)
            server.session.read.parquet(file).write.saveAsTable(table)

        yield Target(server.url, server.session, load)


ENGINES = {"duckdb": _duckdb, "postgres": _postgres, "spark": _spark}
USUAL_LINES = {"duckdb": 1_000_000, "postgres": 100_000, "spark": 50_000}
