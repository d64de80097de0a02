"""A source once the engine can read it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from sqlmine.engines import Column, Engine, Table
from sqlmine.errors import InputError, StatementError, suggestion
from sqlmine.source.uses import matching

if TYPE_CHECKING:
    import pyarrow


@dataclass(frozen=True)
class Contents:
    """What a file holds, in the engine that read it."""

    select: str
    staged: Table | None = None  # the work table that the SELECT reads, if not the file itself
    basket_column: str | None = None
    notes: tuple[str, ...] = ()
    all_names: Sequence[str] = ()


@dataclass(frozen=True)
class Source:
    sql: str  # what follows FROM
    title: str  # for messages
    name: str  # the default name of a result
    origin: str | None  # what opens it again; None for a data frame
    columns: list[Column]
    is_table: bool = False  # cheap to read again, and the same each time within a snapshot
    basket_column: str | None = None  # the array of items, in a file with one basket a line
    notes: tuple[str, ...] = ()  # for the summary: what was left out of a file
    all_names: Sequence[str] = ()  # of a file or frame, whose `columns` are only those needed

    @classmethod
    def describe(
        cls,
        engine: Engine,
        sql: str,
        title: str,
        name: str,
        origin: str | None,
        *,
        is_table: bool = False,
    ) -> Source:
        try:
            columns = engine.columns(f"SELECT * FROM {sql} AS source")
        except StatementError as error:
            raise InputError(f"Cannot read {title}: {error}") from None
        return cls(sql, title, name.replace(".", "_"), origin, columns, is_table)

    def find(self, name: str) -> Column | None:
        """The column of that name, or else the only one that differs by case, quotes or spaces."""
        by_name = {column.name: column for column in reversed(self.columns)}
        found = matching(name, list(by_name))
        return by_name[found[0]] if len(found) == 1 else None

    def column(self, name: str) -> Column:
        if column := self.find(name):
            return column
        raise InputError(f'No column "{name}" in {self.title}. {self._suggestion(name)}')

    def unknown_column(self, expression: str, error: StatementError) -> str | None:
        """Advice, if the error is about a name in the expression that is no column."""
        named = re.search(r'column\b[^"`\n]*["`]([^"`\n]+)["`]', str(error), re.IGNORECASE)
        written = named and re.search(re.escape(named[1]), expression, re.IGNORECASE)
        if not written or self.find(written[0]):
            return None
        name = written[0]
        return (
            f'no column "{name}" in {self.title}. {self._suggestion(name)}'
            f" If it is text, put it in single quotes: '{name}'."
        )

    def _suggestion(self, name: str) -> str:
        return suggestion(name, self.all_names or [column.name for column in self.columns])


def load_batches(
    engine: Engine, label: str, schema: pyarrow.Schema, batches: Iterable[pyarrow.RecordBatch]
) -> Table:
    """A work table with the batches. An error in making them is raised as it was."""
    import pyarrow

    # The engine would rename the second, and read the first in its place.
    for one, other in pairwise(sorted(schema.names, key=lambda name: (name.lower(), name))):
        if engine.same_name(one, other):
            raise InputError(f'The columns "{one}" and "{other}" have one name. Rename one.')
    failures: list[BaseException] = []

    def until_failure() -> Iterator[pyarrow.RecordBatch]:
        # An engine would wrap the error in its own, and abort its transaction.
        try:
            yield from batches
        except (Exception, KeyboardInterrupt) as error:
            failures.append(error)

    table = engine.load(label, pyarrow.RecordBatchReader.from_batches(schema, until_failure()))
    if failures:
        raise failures[0]
    return table
