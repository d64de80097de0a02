"""Moves rows into and out of a database in bulk, as Arrow."""

from abc import ABC, abstractmethod
from typing import Any

import pyarrow

from sqlmine.engines.connection import Connection
from sqlmine.engines.objects import Scan
from sqlmine.engines.spool import spooled
from sqlmine.queries import WorkTable


class Transfer(ABC):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @abstractmethod
    def stream(self, select: str) -> pyarrow.RecordBatchReader:
        """The rows of a SELECT, in order, a batch at a time. Read them before the next statement.

        UUIDs come as text.
        """

    def fetch(self, select: str, scan: Scan | None = None) -> pyarrow.Table:
        """The rows of a SELECT, held on disk, for any number of databases to load.

        Their order is not kept. With a `scan` that gives the same rows, it may be read in parts.
        """
        with self._connection.translating(select):
            batches = self.stream(select)
            return spooled(batches.schema, batches)

    @abstractmethod
    def load(self, label: str, batches: pyarrow.RecordBatchReader) -> WorkTable:
        """A work table with rows from outside the database."""

    def attach(self, label: str, rows: pyarrow.Table) -> WorkTable:
        """Rows from outside the database, to read until the transaction ends."""
        return self.load(label, rows.to_reader())

    def own_frame(self, frame: Any) -> str | None:
        """A name for a data frame that is in this database already, or None for any other."""
        return None
