"""Baskets as arrays of codes, and the statistics that plans are chosen from."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from sqlmine.baskets import Lines
from sqlmine.encode.items import Coding
from sqlmine.engines import Table
from sqlmine.run import Run

# Identical baskets are looked for when a basket holds this share of the coded items on average.
MERGE_DENSITY = 0.25
MERGE_FROM_BASKETS = 1000
# Weights cost too, so merged baskets are used only if they are at most this share of the rows.
MERGE_GAIN = 0.5
# Collecting a basket's codes cannot spill to disk. This is its cost per line, with room to spare.
_BYTES_PER_LINE = 150
# Each batch reads the source again, so these are larger than the engine's usual ones, and only a
# memory limit asks for more than a few.
_LARGER_BATCHES = 4
_USUAL_BATCHES = 4


@dataclass(frozen=True)
class Length:
    """The baskets of one length."""

    length: int
    rows: int
    weight: int
    heaviest: int
    first_rowid: int
    last_rowid: int

    @property
    def pairs(self) -> int:
        return self.rows * self.length * (self.length - 1) // 2


@dataclass(frozen=True)
class Baskets:
    """See sql/macros/encode/baskets.sql."""

    table: Table
    weighted: bool
    stride: int
    lengths: list[Length]  # shortest first

    @property
    def size(self) -> int:
        return self.table.rows

    @property
    def lines(self) -> int:
        return sum(each.length * each.rows for each in self.lengths)


def encode_baskets(run: Run, lines: Lines, coding: Coding, carry: Sequence[str] = ()) -> Baskets:
    """The baskets that hold a coded item. `carry` names columns of the lines to keep."""
    engine = run.engine
    batches = line_batches(run, coding.segments.lines)
    selects = (
        engine.sql.encoded_baskets(
            lines, coding.segments.table, coding.items, batch, batches, list(carry)
        )
        for batch in range(batches)
    )
    return measure_baskets(run, engine.scratch("baskets", selects), lines.weighted, coding)


def measure_baskets(run: Run, table: Table, weighted: bool, coding: Coding) -> Baskets:
    lengths = run.engine.rows(run.engine.sql.basket_lengths(table, weighted))
    return Baskets(
        table, weighted, coding.items.rows + 1, [Length(*map(int, row)) for row in lengths]
    )


def merge_if_dense(run: Run, baskets: Baskets, coding: Coding) -> Baskets:
    """The same baskets with identical ones merged, where that leaves far fewer."""
    engine = run.engine
    items = coding.items.rows / max(coding.segments.table.rows, 1)
    if baskets.size < MERGE_FROM_BASKETS or baskets.lines < MERGE_DENSITY * items * baskets.size:
        return baskets
    merged = engine.scratch("merged", engine.sql.merged_baskets(baskets))
    if merged.rows > MERGE_GAIN * baskets.size:
        engine.discard(merged)
        return baskets
    return measure_baskets(run, merged, True, coding)


def line_batches(run: Run, lines: int) -> int:
    per_batch = run.engine.lines_per_batch
    if not per_batch or lines * 4 < per_batch:
        return 1
    memory = run.engine.memory()
    to_fit = ceil(lines * _BYTES_PER_LINE / memory) if memory else 1
    return max(min(ceil(lines / (_LARGER_BATCHES * per_batch)), _USUAL_BATCHES), to_fit)
