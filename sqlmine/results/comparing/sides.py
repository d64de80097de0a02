"""Reads the baskets of two conditions in one pass, and makes sure that they can be compared."""

from dataclasses import dataclass, replace
from typing import Any

from sqlmine.engines import Engine
from sqlmine.errors import InputError
from sqlmine.mining.baskets import LineReader, Lines
from sqlmine.mining.encode import Coding
from sqlmine.passwords import is_masked
from sqlmine.queries import WorkTable
from sqlmine.results.readers.reader_run import ReaderRun

_A, _B, _BOTH = 1, 2, 3


@dataclass(frozen=True)
class Side:
    name: str
    baskets: int
    mined: int  # those that the run's --where would keep


@dataclass(frozen=True)
class SidedReader(LineReader):
    """Reads the lines of both sides. Each has its `side`, and says whether it `is_mined`."""

    a: str = ""
    b: str = ""
    both: str | None = None  # a further condition
    mined: str | None = None  # the run's --where, if this is its source

    def where(self) -> str:
        either = f"({self._condition('a', self.a)} OR {self._condition('b', self.b)})"
        return f"{either} AND {self._condition('where', self.both)}" if self.both else either

    def attributes(self) -> dict[str, str]:
        a, b = self._condition("a", self.a), self._condition("b", self.b)
        is_mined = self._condition("where", self.mined) if self.mined else "TRUE"
        side = self.engine.sql.side_of_line(a, b)
        return super().attributes() | {"side": side, "is_mined": is_mined}

    def _condition(self, option: str, written: str) -> str:
        sql, column = self.expression(option, written)
        if column.kind != "boolean":
            raise InputError(f"--{option} must be true or false, not of type {column.type}.")
        return sql


def open_sides(reader: ReaderRun, source: Any, a: str, b: str, both: str | None) -> SidedReader:
    mined = reader.record.options.get("where")
    mined = None if is_masked(mined or "") else mined
    # A file is read with only the columns that its options mention.
    mentions = " OR ".join(_as_sql(reader.run.engine, each) for each in (a, b, both, mined) if each)
    opened = replace(reader, spec=replace(reader.spec, where=mentions)).open(source, "compare")
    is_mined_source = opened.source.origin and opened.source.origin == reader.record.source
    mined = mined if is_mined_source else None
    return SidedReader(**vars(opened), a=a, b=b, both=both, mined=mined)


def _as_sql(engine: Engine, condition: str) -> str:
    """What is not SQL may be the name of a column."""
    try:
        return engine.text.expression(condition, "", lambda _: None)
    except InputError:
        return engine.text.identifier(condition)


def count_sides(engine: Engine, lines: Lines, coding: Coding) -> tuple[WorkTable, list[Side]]:
    """A table of sided_baskets, and its totals."""
    select = engine.sql.sided_baskets(lines, coding.segments.table, bool(lines.spec.customer))
    baskets = engine.scratch("sided", select)
    totals = {side: map(int, each) for side, *each in engine.rows(engine.sql.side_totals(baskets))}
    if _BOTH in totals:
        key = ", ".join(map(str, engine.row(engine.sql.shared_basket(lines, baskets))))
        raise InputError(
            f"--a and --b share baskets, such as {key}, and a basket must be on one side only."
            " Choose conditions on the whole basket that exclude each other. If its key is used"
            " again for other baskets, add the column that tells them apart to --basket."
        )
    for side, name in ((_A, "a"), (_B, "b")):
        if side not in totals:
            raise InputError(f"No basket meets --{name}. Check its condition.")
    return baskets, [Side("a", *totals[_A]), Side("b", *totals[_B])]
