"""A source once the engine can read it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sqlmine.engines import Column, Engine
from sqlmine.errors import InputError, StatementError, suggestion
from sqlmine.mining.source.uses import Uses, matching
from sqlmine.queries import Query, WorkTable
from sqlmine.queries.sqltext import SqlText
from sqlmine.spec.source import SourceSpec

ROW_NUMBER = "sqlmine_row"


def as_option(*names: str) -> str:
    """Names of columns as they are typed after an option."""
    return shlex.quote(",".join(f'"{name}"' if "," in name else name for name in names))


@dataclass
class Reading:
    """A file or frame while it is read, and what has been found out about it."""

    engine: Engine  # DuckDB, which reads for every engine
    options: SourceSpec
    users_sql: SqlText  # the dialect that the options are written in
    title: str
    notes: list[str] = field(default_factory=list)  # what was left out
    doubts: list[str] = field(default_factory=list)  # how it may be misread, with the remedy
    labels: dict[str, str] = field(default_factory=dict)  # the file's own, by item
    basket_column: str | None = None  # an array of items that no option names as such
    cut_column: str | None = None  # that array, if its items were cut out of a text
    skipped_cells: int | None = None  # before the items of each line, if that is our guess

    def choose(self, names: Sequence[str], index: Sequence[str] = ()) -> Uses:
        """Finds out what the run does with these columns."""
        self.uses = Uses(self.options, self.users_sql, names, index)
        seen: dict[str, str] = {}
        for name in self.uses.needed:
            # The engine would rename the second, and read the first in its place.
            if (first := seen.setdefault(name.lower(), name)) != name:
                raise InputError(f'The columns "{first}" and "{name}" have one name. Rename one.')
        return self.uses

    def doubt_formula(self, column: str, failure: str) -> None:
        if column not in self.uses.as_text:
            self.doubts.append(
                f'The column "{column}" of {self.title} holds a formula that failed: {failure}.'
                f" Correct or empty such cells, or go on with --as-text {as_option(column)}."
            )

    def quoted(self, names: Iterable[str]) -> list[str]:
        return [self.engine.text.identifier(name) for name in names]

    def rewritten(self, rows: Query, select: Query) -> WorkTable:
        """A work table with a SELECT of the rows, which takes their place."""
        table = self.engine.scratch("file", select)
        if isinstance(rows, WorkTable):
            self.engine.discard(rows)
        return table


@contextmanager
def as_bad_input(title: str) -> Iterator[None]:
    """A statement that fails on the user's own SQL or data is no fault of the database."""
    try:
        yield
    except StatementError as error:
        raise InputError(f"Cannot read {title}: {error}") from None


@dataclass(frozen=True)
class Source:
    sql: Query  # what follows FROM
    title: str  # for messages
    name: str  # the default name of a result
    origin: str | None  # what opens it again; None for a data frame
    columns: list[Column]
    is_table: bool = False  # cheap to read again, and the same each time within a snapshot
    file: Reading | None = None  # of a file or frame
    full_names: Mapping[str, str] = field(default_factory=dict)  # where the engine cut them short
    records: Any = None  # a wide file as Arrow: a server gets only the columns that are no items

    @classmethod
    def describe(
        cls, engine: Engine, sql: str, title: str, name: str, origin: str | None
    ) -> Source:
        with as_bad_input(title):
            columns = engine.columns(f"SELECT * FROM {sql} AS source")
        return cls(Query.table(sql), title, name.replace(".", "_"), origin, columns)

    def find(self, name: str) -> Column | None:
        """The column of that name, or else the only one that differs by case, quotes or spaces."""
        by_name = {self.full_name(column): column for column in reversed(self.columns)}
        found = matching(name, list(by_name))
        return by_name[found[0]] if len(found) == 1 else None

    @contextmanager
    def querying(self, engine: Engine) -> Iterator[None]:
        """A block whose statements run the user's own SQL on the user's own data."""
        with as_bad_input(self.title), engine.running_users_sql():
            yield

    def full_name(self, column: Column) -> str:
        return self.full_names.get(column.name, column.name)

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
        all_names = self.file.uses.names if self.file else ()
        return suggestion(name, all_names or map(self.full_name, self.columns))
