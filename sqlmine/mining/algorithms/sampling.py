"""Sampling (Toivonen, 1996).

The itemsets of a sample, at a lowered threshold, are the potentially large ones. One scan counts
them and their negative border in all baskets. Only a miss needs a second.
"""

from dataclasses import replace
from math import ceil

from sqlmine.mining import encode
from sqlmine.mining.algorithms.apriori import choose_items, search_baskets, search_with
from sqlmine.mining.algorithms.sample_size import SampleSize, sample_size
from sqlmine.mining.algorithms.subset import (
    Local,
    mine_subset,
    note_fallback,
    some_baskets,
    to_count,
)
from sqlmine.mining.baskets import Lines
from sqlmine.mining.encode import Baskets, Coding
from sqlmine.mining.encode.sizes import encode_with_sizes
from sqlmine.mining.run import Run, log
from sqlmine.mining.search import BasketCounter, Found, count_itemsets, limits
from sqlmine.queries import Query, WorkTable
from sqlmine.spec import tuning
from sqlmine.spec.search import SearchSpec

# Each basket gets a lot below this number, and the lowest lots are drawn.
LOTS = 2**30
# A derived sample of more than this share would save nothing.
_MOST_SHARE = 0.5


def sampling(run: Run, spec: SearchSpec, lines: Lines) -> Found:
    engine, sql, options = run.engine, run.engine.sql, spec.method
    coding = choose_items(run, spec, lines)
    with_lots = replace(lines, relation=sql.lines_with_lots(lines, options.seed, LOTS).subquery)
    coding, whole = encode_with_sizes(run, spec, with_lots, coding, carry=("lot",))
    limits.check_baskets(spec, whole, coding)
    heaviest = max((each.heaviest for each in whole.lengths), default=1)
    (support,) = engine.row(sql.lowest_support(coding.segments.table))
    size = sample_size(options, coding.segments.min_count / heaviest, support)
    if not options.sample and size.share > _MOST_SHARE:
        note_fallback(run, "At this threshold, a safe sample would hold most of the baskets")
        return search_baskets(run, spec, coding, whole)
    local = _mine_sample(run, spec, coding, whole, size)
    if not local:
        note_fallback(run, "The sample has too many itemsets at its lowered support")
        return search_baskets(run, spec, coding, whole)

    counter = _BorderCounter(run, spec, encode.merge_if_dense(run, whole, coding), coding)
    counter.scan(local.candidates)
    found = search_with(run, spec, coding, counter, counter.subsets)
    (missed,) = engine.row(sql.missed_itemsets(found.itemsets, local.itemsets, coding))
    run.details["sample"]["missed"] = missed
    return found


def _mine_sample(
    run: Run, spec: SearchSpec, coding: Coding, whole: Baskets, size: SampleSize
) -> Local | None:
    engine, sql, segments = run.engine, run.engine.sql, coding.segments
    sample = some_baskets(run, "sample", coding, [whole], f"lot < {ceil(size.share * LOTS)}")
    drawn = sample.table
    log.info(f"Mining a sample of {drawn.rows:,} baskets")
    support = spec.method.sample_support
    factor = size.share * (support or 1 - size.slack)
    thresholds = sql.sample_thresholds(
        segments.table, segments.segmented, "baskets" if support else "min_count", factor
    )
    local = mine_subset(run, spec, coding, sample, thresholds, keep_candidates=True)
    engine.discard(drawn)
    run.details["sample"] = {
        "share": size.share,
        "baskets": drawn.rows,
        "miss_chance": size.miss_chance,
    }
    if local:
        run.details["sample"] |= {
            "potentially_large": local.itemsets.rows,
            "border": sum(level.candidates - level.frequent for level in local.levels),
        }
    return local


class _BorderCounter(BasketCounter):
    """Looks candidates up in the counts of a scan, and scans again if one is not there.

    Items and pairs are counted as in Apriori. That covers their border without listing it, which
    would take the square of the number of items.
    """

    def __init__(self, run: Run, spec: SearchSpec, baskets: Baskets, coding: Coding) -> None:
        super().__init__(run, spec, baskets, coding)
        self._counted = run.engine.scratch("counted", self._sql.no_counts())
        self._exploded = False
        run.details |= {"scans": 0, "candidates": 0}

    def scan(self, candidates: list[WorkTable]) -> None:
        run, engine = self._run, self._run.engine
        run.details["scans"] += 1
        log.info(f"Scan {run.details['scans']} of all baskets")
        if candidates:
            counts = count_itemsets(run, self._baskets, to_count(run, self._coding, candidates))
            tables = [self._counted, counts]
            select = self._sql.stacked(tables, "codes, size, basket_count", distinct=True)
            self._counted = engine.scratch("counted", select)
            engine.discard(*tables, *candidates)
            run.details["candidates"] += counts.rows

    def candidates(self, candidates: WorkTable, size: int, floor: int) -> Query:
        if not self._exploded and (border := self._extended_border(candidates, size)):
            self.scan(border)
        if self._exploded:
            return super().candidates(candidates, size, floor)
        return self._sql.counted_candidates(candidates, self._counted, size, floor)

    def subsets(self, subsets: Query) -> WorkTable:
        if self._exploded:
            return count_itemsets(self._run, self._baskets, subsets)
        return self._run.engine.scratch("subsets", self._sql.looked_up(subsets, self._counted))

    def restarted(self) -> "_BorderCounter":
        self._bitmaps = None
        return self

    def _extended_border(self, candidates: WorkTable, size: int) -> list[WorkTable]:
        """The uncounted candidates, and the uncounted larger itemsets that they may lead to."""
        engine, sql, coding = self._run.engine, self._sql, self._coding
        room = max(tuning.current().border_limit, self._counted.rows)
        most_candidates = room + self._counted.rows
        border: list[WorkTable] = []
        while True:
            unknown = engine.scratch("border", sql.uncounted(candidates, self._counted, size))
            if not (border or unknown.rows):
                engine.discard(unknown)
                return []
            border.append(unknown)
            room -= unknown.rows
            if room < 0:
                self._exploded = True
                note_fallback(self._run, "The sample missed too much, and its border exploded")
                return []
            if not candidates.rows or size == self._spec.size_limit:
                return border
            level = engine.scratch(
                "possible",
                sql.possibly_frequent(candidates, self._counted, size, coding.segments.table),
            )
            size += 1
            # A list that this limit cuts short has more uncounted itemsets than there is room for.
            select = sql.candidates(level, size, coding=coding, limit=most_candidates + 1)
            candidates = engine.scratch("extended", select)
            engine.discard(level)
