"""The level loop of Apriori."""

from dataclasses import dataclass, replace

from sqlmine.encode import Coding, describe_segments
from sqlmine.engines import Table
from sqlmine.errors import LimitError
from sqlmine.run import Run
from sqlmine.search import limits
from sqlmine.search.counting import Counter


@dataclass(frozen=True)
class Found:
    """The frequent itemsets, with the columns of a level and `size`, at the final thresholds."""

    coding: Coding
    itemsets: Table


def search(run: Run, coding: Coding, counter: Counter) -> Found:
    """The frequent itemsets of the baskets that `counter` counts in.

    In an anchored search, those of two or more items all hold an anchor.
    """
    return _Search(run, coding, counter).found()


class _Search:
    def __init__(self, run: Run, coding: Coding, counter: Counter) -> None:
        self.run = run
        self.engine = run.engine
        self.sql = run.engine.sql
        self.coding = coding
        self.counter = counter
        self.top = run.options.top_itemsets
        self.levels: list[Table] = []

    @property
    def segments(self) -> Table:
        return self.coding.segments.table

    def found(self) -> Found:
        try:
            while self._has_next_level():
                self._add_level()
        except LimitError as refusal:
            return self._without_ties(refusal)
        itemsets = self.sql.all_levels(self.levels)
        if self.top:
            itemsets = self.sql.still_frequent(f"({itemsets})", self.segments)
        found = Found(self.coding, self.engine.scratch("itemsets", itemsets))
        self.engine.discard(*self.levels)
        return found

    def _has_next_level(self) -> bool:
        if not self.levels:
            return True
        return self.levels[-1].rows > 1 and len(self.levels) != self.run.options.size_limit

    def _add_level(self) -> None:
        size = len(self.levels) + 1
        if size == 1:
            candidates, level = self.coding.item_lines.rows, self._items()
        elif size == 2:
            twice = self.engine.row(self.sql.pair_candidates(self.levels[0], self.coding.items))[0]
            candidates, level = int(twice) // 2, self._pairs()
        else:
            candidates, level = self._larger(size)
        self.levels.append(level)
        if self.top and size > 1:
            self._raise_thresholds(self.top)
        if candidates or size == 1:
            self.run.finish_level(size, candidates, self.levels[-1].rows)
        if not (self.top and size == 1):
            limits.check_found(self.run, self.levels)

    def _items(self) -> Table:
        select = self.sql.frequent_items(self.counter.items(), self.coding.items, self.segments)
        return self.engine.scratch("level_1", select)

    def _pairs(self) -> Table:
        coding = self.coding
        selects = [
            self.sql.frequent_pairs(counts, coding.items, self.segments, coding.barred)
            for counts in self.counter.pairs(coding.segments.min_count)
        ]
        most = None if self.top else self.run.options.max_itemsets
        return self.engine.scratch("level_2", selects, most)

    def _larger(self, size: int) -> tuple[int, Table]:
        engine, coding = self.engine, self.coding
        limit = limits.check_outlook(self.run, coding, self.levels)
        candidates = engine.scratch(
            f"candidates_{size}",
            self.sql.candidates(self.levels[-1], size, coding.anchored, coding.barred, limit),
        )
        limits.check_candidates(self.run, candidates.rows, size)
        select = self.sql.no_rows(self.levels[-1])
        if candidates.rows:
            counts = self.counter.candidates(candidates, size)
            select = self.sql.frequent_candidates(candidates, counts, self.segments)
        level = engine.scratch(f"level_{size}", select)
        engine.discard(candidates)
        return candidates.rows, level

    def _raise_thresholds(self, top: int) -> None:
        if sum(level.rows for level in self.levels[1:]) < top:
            return
        self.coding = raised(self.run, self.coding, self.levels[1:], top)
        whole = self.levels[-1]
        self.levels[-1] = self.engine.scratch(
            "level", self.sql.still_frequent(whole, self.segments)
        )
        self.engine.discard(whole)

    def _without_ties(self, refusal: LimitError) -> Found:
        """Too many itemsets tie at the count that --top has reached. A higher one may yet do."""
        if not self.top or len(self.levels) < 2:
            raise refusal
        segments = self.coding.segments
        stricter = self.sql.segments_at(segments.table, segments.segmented, "min_count + 1")
        coding = replace(
            self.coding, segments=describe_segments(self.run, stricter, segments.segmented)
        )
        self.run.levels.clear()
        found = search(self.run, coding, self.counter)
        short = self.sql.segments_short_of_top(segments.table, found.itemsets, self.top)
        if self.engine.row(short)[0]:
            raise refusal
        return found


def raised(run: Run, coding: Coding, levels: list[Table], top: int) -> Coding:
    """The coding with each segment's threshold raised to its `top`-th itemset of those levels."""
    segments = coding.segments
    select = run.engine.sql.raised_segments(segments.table, segments.segmented, levels, top)
    return replace(coding, segments=describe_segments(run, select, segments.segmented))
