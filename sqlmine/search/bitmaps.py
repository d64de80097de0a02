"""Builds the bitmaps of pairs. sql/macros/search/bitmaps.sql explains them."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from sqlmine.encode import Baskets
from sqlmine.engines import Table
from sqlmine.run import Run


@dataclass(frozen=True)
class Share:
    """A range of baskets with blocks of its own, so that memory does not grow with the data."""

    index: int
    shares: int
    first_rowid: int
    last_rowid: int


def pair_bitmaps(run: Run, baskets: Baskets, candidates: str) -> Table:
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
