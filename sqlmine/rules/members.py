"""The coded items of each basket, with what --value and --control-for need to know of them."""

from dataclasses import dataclass

from sqlmine.baskets import Lines
from sqlmine.baskets.lines import stratum_columns
from sqlmine.engines import Table
from sqlmine.run import Run
from sqlmine.search import Found


@dataclass(frozen=True)
class Share:
    index: int
    shares: int
    first_rowid: int
    last_rowid: int


@dataclass(frozen=True)
class Members:
    """See sql/macros/rules/members.sql."""

    baskets: Table
    table: Table
    first_rowid: int
    last_rowid: int
    heaviest: int

    @property
    def lines(self) -> int:
        return self.table.rows

    @property
    def weighted(self) -> bool:
        return self.heaviest > 1

    @property
    def planes(self) -> int:
        return self.heaviest.bit_length()

    def shares(self, count: int) -> list[Share]:
        width = (self.last_rowid - self.first_rowid) // count + 1
        starts = range(self.first_rowid, self.last_rowid + 1, width)
        return [Share(index, count, start, start + width - 1) for index, start in enumerate(starts)]


def list_members(run: Run, found: Found, lines: Lines) -> Members:
    engine, sql, coding = run.engine, run.engine.sql, found.coding
    segments, strata = coding.segments.table, stratum_columns(run.options)
    baskets = engine.scratch("numbered", sql.numbered_baskets(lines, segments, strata))
    select = sql.basket_members(
        lines, segments, coding.items, baskets, bool(run.options.value), bool(strata)
    )
    table = engine.scratch("members", select)
    return Members(baskets, table, *engine.row(sql.basket_bounds(baskets)))
