"""Partition (Savasere, Omiecinski and Navathe, 1995).

An itemset that is frequent in the whole is frequent in some partition. So one scan mines each
partition, and a second counts everything that they found.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

from sqlmine.mining import encode
from sqlmine.mining.algorithms.apriori import choose_items, search_baskets, search_with
from sqlmine.mining.algorithms.subset import mine_subset, note_fallback, some_baskets, to_count
from sqlmine.mining.baskets import Lines
from sqlmine.mining.encode import Baskets, Coding
from sqlmine.mining.encode.sizes import encode_with_sizes
from sqlmine.mining.run import Run, log
from sqlmine.mining.search import Found, count_itemsets, limits
from sqlmine.queries import Query, WorkTable
from sqlmine.spec.algorithm import AlgorithmSpec
from sqlmine.spec.search import SearchSpec

# The memory that mining takes per line, with room to spare.
_BYTES_PER_LINE = 300
# For an engine that has no memory limit.
_USUAL_MEMORY = 2**30
# Unless --partitions says otherwise, more values of --partition-by than this share partitions.
_MOST_VALUES = 64


@dataclass
class _Partition:
    part_ids: list[int]
    baskets: Baskets
    itemsets: int | None = None  # once it is mined


def partition(run: Run, spec: SearchSpec, lines: Lines) -> Found:
    engine, sql = run.engine, run.engine.sql
    coding = choose_items(run, spec, lines)
    placed = replace(lines, relation=_placed_lines(run, spec.method, lines, coding).subquery)
    coding, whole = encode_with_sizes(run, spec, placed, coding, carry=("segment_id", "part_id"))
    limits.check_baskets(spec, whole, coding)
    weights = engine.scratch("weights", sql.partition_weights(whole))
    part_ids = [part_id for (part_id,) in engine.rows(sql.distinct_values(weights, "part_id"))]
    if len(part_ids) < 2:
        note_fallback(run, "The baskets make only one partition")
        return search_baskets(run, spec, coding, whole)

    partitions = [
        _Partition([each], some_baskets(run, "partition", coding, [whole], f"part_id = {each}"))
        for each in part_ids
    ]
    engine.discard(whole.table)
    candidates = _mine_each(run, spec, coding, partitions, weights)
    if not candidates:
        whole = some_baskets(run, "partition", coding, [each.baskets for each in partitions])
        note_fallback(run, "The partitions have too many itemsets of their own")
        return search_baskets(run, spec, coding, whole)
    if len(partitions) < len(part_ids):
        run.note(
            f"The {len(part_ids):,} partitions were merged into {len(partitions):,}, because small"
            " or skewed ones had too many itemsets of their own."
        )
    counted = _count_in_each(run, coding, partitions, candidates)
    run.details["scans"] = 2
    run.details["candidates"] = counted.rows
    run.details["partitions"] = [
        {"baskets": each.baskets.size, "itemsets": each.itemsets}
        for each in sorted(partitions, key=lambda each: min(each.part_ids))
    ]
    counter = _Counted(run, coding, counted)
    return search_with(run, spec, coding, counter, counter.subsets)


def _placed_lines(run: Run, options: AlgorithmSpec, lines: Lines, coding: Coding) -> Query:
    engine = run.engine
    if lines.spec.partition_by:
        homes = engine.scratch("homes", engine.sql.basket_homes(lines))
        most = options.partitions or _MOST_VALUES
        numbers = engine.scratch("numbers", engine.sql.numbered_parts(homes, most))
        return engine.sql.lines_by_home(lines, homes, numbers)
    memory = options.memory_limit or engine.memory() or _USUAL_MEMORY
    to_fit = max(ceil(coding.segments.lines * _BYTES_PER_LINE / memory), 1)
    return engine.sql.lines_by_hash(lines, options.partitions or to_fit)


def _mine_each(
    run: Run, spec: SearchSpec, coding: Coding, partitions: list[_Partition], weights: WorkTable
) -> WorkTable | None:
    """The first scan: every itemset that is frequent in a partition, unless they are too many.

    A partition that has too many itemsets is merged with others, in place.
    """
    engine, sql, segments = run.engine, run.engine.sql, coding.segments
    most = spec.as_trial(*coding.totals).max_itemsets
    union: list[WorkTable] = []
    while unmined := [each for each in partitions if each.itemsets is None]:
        if len(partitions) == 1:
            return None
        smallest = min(unmined, key=_size)
        log.info(f"Mining partition {len(partitions) - len(unmined) + 1} of {len(partitions)}")
        thresholds = sql.partition_thresholds(
            segments.table, segments.segmented, weights, smallest.part_ids
        )
        local = mine_subset(run, spec, coding, smallest.baskets, thresholds)
        if not local:
            _double(run, coding, smallest, partitions)
            continue
        smallest.itemsets = local.itemsets.rows
        tables = [*union, local.itemsets]
        union = [engine.scratch("union", sql.stacked(tables, "codes, size", distinct=True))]
        engine.discard(*tables)
        if union[0].rows > most:
            return None
    return union[0]


def _double(run: Run, coding: Coding, grown: _Partition, partitions: list[_Partition]) -> None:
    """Moves the smallest other partitions into one, until it has twice its baskets."""
    joined = [grown]
    for each in sorted(partitions, key=_size):
        if each is not grown and sum(map(_size, joined)) < 2 * _size(grown):
            joined.append(each)
            partitions.remove(each)
    parts = [each.baskets for each in joined]
    grown.part_ids = [part_id for each in joined for part_id in each.part_ids]
    grown.baskets = some_baskets(run, "partition", coding, parts)
    run.engine.discard(*(each.table for each in parts))


def _count_in_each(
    run: Run, coding: Coding, partitions: list[_Partition], candidates: WorkTable
) -> WorkTable:
    """The second scan."""
    engine = run.engine
    log.info(f"Counting {candidates.rows:,} candidates in each partition")
    totals: list[WorkTable] = []
    for each in partitions:
        baskets = encode.merge_if_dense(run, each.baskets, coding)
        tables = [*totals, count_itemsets(run, baskets, to_count(run, coding, [candidates]))]
        counts = engine.sql.stacked(tables, "codes, size, basket_count").subquery
        added = engine.sql.summed(counts, ["codes", "size"], ["basket_count"])
        totals = [engine.scratch("totals", added)]
        engine.discard(*tables, *{baskets.table, each.baskets.table})
    return totals[0]


def _size(partition: _Partition) -> int:
    return partition.baskets.size


@dataclass(frozen=True)
class _Counted:
    """A counter that looks counts up. What it lacks is frequent in no partition."""

    run: Run
    coding: Coding
    counted: WorkTable

    def items(self) -> Query:
        return self.run.engine.sql.counted_items(self.counted)

    def pairs(self, floor: int) -> Iterator[Query]:
        yield self.run.engine.sql.counted_pairs(self.counted, self.coding.items)

    def candidates(self, candidates: WorkTable, size: int, floor: int) -> Query:
        return self.run.engine.sql.counted_candidates(candidates, self.counted, size, floor)

    def subsets(self, subsets: Query) -> WorkTable:
        engine = self.run.engine
        return engine.scratch("subsets", engine.sql.looked_up(subsets, self.counted))

    def restarted(self) -> "_Counted":
        return self
