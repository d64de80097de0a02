"""A stored result, as the readers see it."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlmine.engines import Column, Database, Engine
from sqlmine.errors import InputError
from sqlmine.queries import Query
from sqlmine.results.publish import ResultName, RunRecord, find_result
from sqlmine.results.publish.names import SEQUENCES, VIEWS, shown_name
from sqlmine.results.publish.tables import view_select
from sqlmine.results.readers.labels import Labels

if TYPE_CHECKING:
    from sqlmine.results.readers.streams import Stream

_OF_ANY_KIND = ("runs", "levels", "labels")


class ResultTables:
    """The tables of a result, within one transaction."""

    def __init__(self, engine: Engine, name: ResultName, *, of_any_kind: bool = False) -> None:
        self.stored = stored = find_result(engine, name)
        self.engine, self.name = engine, stored.name
        # The suffix of the table that has all that was frequent.
        self.frequent = SEQUENCES if stored.kind == SEQUENCES else "itemsets"
        if not of_any_kind:
            self.check_has("rules")
        self.labels = self.table("labels") if "labels" in stored.own else None

    def check_has(self, suffix: str) -> None:
        """Refuses a table that only the other kind of result has."""
        if suffix in _OF_ANY_KIND or (suffix == SEQUENCES) == (self.frequent == SEQUENCES):
            return
        name = shown_name(self.engine, self.name)
        if suffix == SEQUENCES:
            raise InputError(
                f'The result "{self.name.name}" holds rules, not sequences. To find those, give'
                " sqlmine sequences a source with --customer, --time, --item and a new --name."
            )
        raise InputError(
            f'The result "{self.name.name}" holds sequences, and this needs one that mine made.'
            f" Read it with: {shlex.join(['sqlmine', 'sequences', name])}, or recommend --has."
        )

    def table(self, suffix: str) -> Query:
        """What follows FROM. A stored view may be an older release's, so its SELECT is used."""
        self.check_has(suffix)
        if suffix not in VIEWS:
            return self.name.table(self.engine, suffix)
        rules, columns = self.table("rules"), list(self.columns("rules").values())
        return view_select(self.engine, suffix, rules, columns, self.labels).subquery

    def columns(self, suffix: str) -> dict[str, Column]:
        found = self.engine.columns_of(self.table(suffix))
        if suffix not in VIEWS:  # a segment that was added in place is stored last
            found.sort(key=lambda column: {"rule_id": -2, "segment": -1}.get(column.name, 0))
        return {column.name: column for column in found}

    def stream(self, select: str) -> "Stream":
        from sqlmine.results.readers.streams import Stream

        return Stream.open(self.engine, select)

    def values(self, select: str) -> dict[str, list[Any]]:
        """The exact values of each column. Arrow is slow to load, so plain ones go without it."""
        columns = self.engine.columns(select)
        if any(each.type.removesuffix("[]") not in self.engine.plain_types for each in columns):
            return self.stream(select).values()
        rows = self.engine.rows(select)
        return {column.name: [row[place] for row in rows] for place, column in enumerate(columns)}

    def read_labels(self) -> Labels:
        if not self.labels:
            return Labels()
        columns = self.values(self.engine.sql.all_rows(self.labels))
        return Labels(zip(columns["item"], columns["label"], strict=True))


@dataclass(eq=False)
class ResultHandle:
    """Where a result is stored, and its last run. It holds no connection."""

    database: Database
    result_name: ResultName
    run: RunRecord

    @property
    def holds_sequences(self) -> bool:
        return SEQUENCES in self.run.details.get("published", ())

    @contextmanager
    def snapshot(self) -> Iterator[ResultTables]:
        """The tables of one run, even while another run replaces them."""
        with self.database.transaction() as engine:
            yield ResultTables(engine, self.result_name, of_any_kind=True)
