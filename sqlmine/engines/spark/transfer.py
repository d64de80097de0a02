"""Rows between Spark and Arrow. They pass through the driver, a page at a time."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from sqlmine.engines.spark.arrow import chunks, pages
from sqlmine.engines.spark.connection import SparkConnection
from sqlmine.engines.transfer import Transfer
from sqlmine.errors import InputError
from sqlmine.queries import WorkTable


class SparkTransfer(Transfer):
    _connection: SparkConnection

    def stream(self, select: str) -> pa.RecordBatchReader:
        def tables() -> Iterator[pa.Table]:
            with self._connection.running(select) as statement:
                yield from pages(self._connection.frame(statement))

        rest = tables()
        first = next(rest)
        batches = (batch for page in chain([first], rest) for batch in page.to_batches())
        return pa.RecordBatchReader.from_batches(first.schema, batches)

    def load(self, label: str, batches: pa.RecordBatchReader) -> WorkTable:
        connection, name = self._connection, self._connection.new_work_table(label)
        with connection.translating():
            frames = map(connection.session.createDataFrame, chunks(batches))
            rows = sum(connection.add_frame(name, frame) for frame in frames)
        return connection.finish_table(WorkTable(name, rows))

    def own_frame(self, frame: Any) -> str | None:
        if not isinstance(frame, DataFrame):
            return None
        if frame.sparkSession is not self._connection.session:
            raise InputError("That DataFrame belongs to another session. Pass its own as db.")
        name = self._connection.new_work_table("frame")
        with self._connection.translating():
            # Dropping a view drops its cache. The filter keeps that apart from the user's own.
            frame.where("true").createTempView(name)
        return name
