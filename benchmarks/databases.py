"""For each run, a fresh copy of a database that holds only its workload."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from benchmarks.workloads import Workload, load_duckdb, load_postgres
from tests.postgres_server import PostgresServer


class Databases(ExitStack):
    """DuckDB files are kept in `cache`. Postgres starts when it is first needed."""

    def __init__(self, cache: Path) -> None:
        super().__init__()
        self._cache = cache
        self._in_postgres: Workload | None = None

    @contextmanager
    def copy_of(self, engine: str, workload: Workload) -> Iterator[str]:
        with (self._postgres if engine == "postgres" else self._duckdb)(workload) as target:
            yield target

    @contextmanager
    def _duckdb(self, workload: Workload) -> Iterator[str]:
        loaded = self._cache / f"{workload.name}.duckdb"
        with tempfile.TemporaryDirectory(dir=self._cache) as folder:
            copy = Path(folder) / "copy.duckdb"
            if not loaded.exists():
                load_duckdb(workload.select(), copy)
                copy.rename(loaded)
            yield str(shutil.copy(loaded, copy))

    @contextmanager
    def _postgres(self, workload: Workload) -> Iterator[str]:
        server, url = self._server, self._server.url("benchmark")
        if self._in_postgres != workload:
            load_postgres(workload.select(), url)
            self._in_postgres = workload
        server.as_admin("CREATE DATABASE copy TEMPLATE postgres")
        server.as_admin("CHECKPOINT")
        try:
            yield url.replace("/postgres?", "/copy?")
        finally:
            # FORCE also ends the statement of a run that timed out.
            server.as_admin("DROP DATABASE copy WITH (FORCE)")

    @cached_property
    def _server(self) -> PostgresServer:
        server = self.enter_context(PostgresServer(settings=()))
        server.as_admin("CREATE SCHEMA benchmark AUTHORIZATION analyst")
        return server
