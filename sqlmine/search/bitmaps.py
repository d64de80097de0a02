"""The bitmaps that candidates are counted from. sql/macros/search/bitmaps.sql explains them."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from sqlmine.encode import Baskets
from sqlmine.engines import Table
from sqlmine.run import Run

# Up to this many candidates for each item of a basket, bitmaps of items beat those of pairs.
FEW_CANDIDATES = 500
NARROW_FROM_BLOCKS = 10_000


@dataclass(frozen=True)
class Share:
    """A range of baskets with blocks of its own, so that memory does not grow with the data."""

    index: int
    shares: int
    first_rowid: int
    last_rowid: int


@dataclass(frozen=True)
class Bitmaps:
    table: Table
    of_items: bool  # or else of pairs

    def count(self, run: Run, baskets: Baskets, candidates: str, size: int, floor: int = 1) -> str:
        """A SELECT of (candidate_id, basket_count) for candidates of two or more items."""
        sql, table = run.engine.sql, self.table
        if size == 2 and not self.of_items:
            return sql.count_candidate_pairs(baskets, candidates, table)
        return sql.count_candidates(
            baskets, candidates, size, table, floor, table.rows, self.of_items
        )

    def narrowed(self, run: Run, baskets: Baskets, candidates: Table) -> "Bitmaps":
        """Those that the candidates need, if it pays to drop the rest."""
        if self.of_items or self.table.rows <= NARROW_FROM_BLOCKS:
            return self
        engine = run.engine
        table = engine.scratch(
            "bitmaps", engine.sql.needed_bitmaps(baskets, candidates, self.table)
        )
        engine.discard(self.table)
        return Bitmaps(table, of_items=False)


def build_bitmaps(run: Run, baskets: Baskets, candidates: Table) -> Bitmaps:
    if not baskets.weighted and candidates.rows * baskets.size < FEW_CANDIDATES * baskets.lines:
        select = run.engine.sql.item_bitmaps(baskets, candidates)
        return Bitmaps(run.engine.scratch("bitmaps", select), of_items=True)
    return Bitmaps(_pair_bitmaps(run, baskets, candidates), of_items=False)


def _pair_bitmaps(run: Run, baskets: Baskets, candidates: Table) -> Table:
    engine, sql = run.engine, run.engine.sql
    pairs = engine.scratch("pairs", sql.needed_pairs(baskets, candidates))
    planes = max((each.heaviest for each in baskets.lengths), default=1).bit_length()

    def selects() -> Iterator[str]:
        for share in _shares(baskets, engine.lines_per_batch):
            positions = engine.scratch(
                "positions", sql.first_item_positions(baskets, pairs, share, planes)
            )
            few = positions if positions.rows * share.shares < baskets.size else None
            others = engine.scratch("others", sql.other_items(baskets, pairs, share, few))
            yield sql.pair_bitmaps(baskets, positions, others, pairs, share, positions.rows)
            engine.discard(others, positions)

    bitmaps = engine.scratch("bitmaps", selects())
    engine.discard(pairs)
    return bitmaps


def _shares(baskets: Baskets, lines_per_share: int | None) -> list[Share]:
    shares = max(ceil(baskets.lines / lines_per_share), 1) if lines_per_share else 1
    first = min((each.first_rowid for each in baskets.lengths), default=0)
    last = max((each.last_rowid for each in baskets.lengths), default=0)
    width = (last - first) // shares + 1
    return [
        Share(index, shares, first + index * width, first + (index + 1) * width - 1)
        for index in range(shares)
    ]
