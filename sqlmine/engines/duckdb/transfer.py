"""Rows between DuckDB and Arrow, which share their memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import duckdb
import pyarrow

from sqlmine.engines.duckdb.connection import DuckDBConnection
from sqlmine.engines.transfer import Transfer
from sqlmine.queries import Query, WorkTable


class DuckDBTransfer(Transfer):
    _connection: DuckDBConnection

    def stream(self, select: str) -> pyarrow.RecordBatchReader:
        with self._connection.running(select) as statement:
            reader = self._connection.connection.sql(statement).to_arrow_reader(100_000)

        def batches() -> Iterator[pyarrow.RecordBatch]:
            with self._connection.translating(select):
                try:
                    yield from reader
                except OSError as error:  # how Arrow passes on an error after the first rows
                    raise duckdb.Error(str(error)) from None

        return pyarrow.RecordBatchReader.from_batches(reader.schema, batches())

    def load(self, label: str, batches: pyarrow.RecordBatchReader) -> WorkTable:
        with self._registered(label, batches) as view:
            return self._connection.scratch(label, self._connection.sql.all_rows(Query.table(view)))

    def attach(self, label: str, rows: pyarrow.Table) -> WorkTable:
        view = self._connection.at_end.enter_context(self._registered(label, rows))
        return WorkTable(view, len(rows))

    @contextmanager
    def _registered(self, label: str, rows: object) -> Iterator[str]:
        view = f"sqlmine_{self._connection.run_id}_incoming_{label}"
        self._connection.connection.register(view, rows)
        try:
            yield view
        finally:
            with suppress(duckdb.Error):  # an aborted transaction takes the view with it
                self._connection.connection.unregister(view)
