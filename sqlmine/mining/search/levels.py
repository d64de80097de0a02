"""The level loop of Apriori."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import comb

from sqlmine.errors import LimitError
from sqlmine.mining.encode import Coding, at_thresholds
from sqlmine.mining.run import Run
from sqlmine.mining.search import limits, outlook
from sqlmine.mining.search.counting import BasketCounter, Counter
from sqlmine.queries import Query, WorkTable
from sqlmine.spec.search import SearchSpec


@dataclass(frozen=True)
class Found:
    """The frequent itemsets, with the columns of a level and `size`, at the final thresholds."""

    coding: Coding
    itemsets: WorkTable
    chosen_size: int | None = None  # the size limit that a run with no threshold set itself
    # The confident splits by size of consequent, if they are made yet.
    splits: Sequence[WorkTable] = ()


def search(
    run: Run, spec: SearchSpec, coding: Coding, counter: Counter, scout: BasketCounter | None = None
) -> Found:
    """The frequent itemsets of the baskets that `counter` counts in.

    In an anchored search, those of two or more items all hold an anchor. A `scout` is a second
    counter of the same baskets, with which a hopeless search is refused sooner.
    """
    return LevelSearch(run, spec, coding, counter, scout).found()


@dataclass
class LevelSearch:
    run: Run
    spec: SearchSpec
    coding: Coding  # its thresholds rise as --top finds itemsets
    counter: Counter
    scout: BasketCounter | None = None
    levels: list[WorkTable] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.engine, self.sql, self.top = self.run.engine, self.run.engine.sql, self.spec.top

    @property
    def segments(self) -> WorkTable:
        return self.coding.segments.table

    @property
    def sizes(self) -> list[int]:
        return [level.rows for level in self.levels]

    def found(self) -> Found:
        try:
            self._add_levels()
        except LimitError as refusal:
            self.engine.discard(*self.levels)
            return self._above_the_ties(refusal)
        return self._all_levels()

    def _all_levels(self) -> Found:
        itemsets = self.sql.all_levels(self.levels)
        if self.top:
            itemsets = self.sql.still_frequent(itemsets.subquery, self.segments)
        found = Found(self.coding, self.engine.scratch("itemsets", itemsets))
        self.engine.discard(*self.levels)
        return found

    def _add_levels(self) -> None:
        items = self.sql.frequent_items(self.counter.items(), self.coding.items, self.segments)
        self._add_level(
            self.engine.scratch("level_1", items, counts=True), self.coding.item_lines.rows
        )
        while self._may_grow():
            if len(self.levels) == 1:
                pairs = self._pair_candidates()
                most = None if self.top else self.spec.max_itemsets
                self._add_level(frequent_pairs(self.run, self.coding, self.counter, most), pairs)
                continue
            candidates = self._candidates()
            if not candidates.rows:
                self.engine.discard(candidates)
                return
            self._add_level(self._frequent(candidates), candidates.rows)

    def _may_grow(self) -> bool:
        if len(self.levels) == self.spec.size_limit:
            return False
        # A candidate needs a frequent subset for each item that it can drop.
        return self.levels[-1].rows > (1 if self.coding.anchored else len(self.levels))

    def _add_level(self, level: WorkTable, candidates: int) -> None:
        self.levels.append(level)
        size = len(self.levels)
        if self.top and size > 1:
            self._raise_thresholds(self.top)
        self._finish_level(candidates)

    def _finish_level(self, candidates: int) -> None:
        size = len(self.levels)
        self.run.finish_level(size, candidates, self.levels[-1].rows)
        # With --top, most of the items may yet fall below the threshold.
        if not (self.top and size == 1):
            limits.check_itemsets(self.spec, self.sizes, sum(self.sizes))

    def _pair_candidates(self) -> int:
        if not (self.coding.anchored or self.coding.segments.segmented):
            return comb(self.levels[0].rows, 2)
        twice = self.engine.row(
            self.sql.pair_candidates(
                self.levels[0], self.coding.items, anchored=self.coding.anchored
            )
        )[0]
        return int(twice) // 2

    def _candidates(self) -> WorkTable:
        size = len(self.levels) + 1
        limit = outlook.look_ahead(self.run, self.spec, self.coding, self.levels, self.scout)
        select = self.sql.candidates(self.levels[-1], size, coding=self.coding, limit=limit)
        with self.engine.in_any_order(self.levels[-1].rows):
            candidates = self.engine.scratch(f"candidates_{size}", select)
        limits.check_candidates(self.spec, self.sizes, candidates.rows)
        return candidates

    def _frequent(self, candidates: WorkTable) -> WorkTable:
        size, segments = len(self.levels) + 1, self.coding.segments
        counts = self.counter.candidates(candidates, size, segments.min_count)
        thresholds = segments.table if segments.segmented else None
        select = self.sql.frequent_candidates(candidates, counts, segments=thresholds)
        level = self.engine.scratch(f"level_{size}", select, counts=True)
        self.engine.discard(candidates)
        return level

    def _raise_thresholds(self, top: int) -> None:
        if sum(self.sizes[1:]) < top:
            return
        self._move_to(raised(self.run, self.coding, self.levels[1:], top))

    def _move_to(self, coding: Coding) -> None:
        """Goes on at higher thresholds. The earlier levels are filtered when the search ends."""
        self.coding = coding
        whole = self.levels[-1]
        self.levels[-1] = self.engine.scratch(
            "level", self.sql.still_frequent(whole, self.segments)
        )
        self.engine.discard(whole)

    def _above_the_ties(self, refusal: LimitError) -> Found:
        """Too many itemsets tie at the count that --top has reached. A higher one may yet do."""
        if not self.top or len(self.levels) < 2:
            raise refusal
        segments = self.coding.segments
        stricter = self.sql.segments_at(segments.table, segments.segmented, "min_count + 1")
        found = self._again(at_thresholds(self.run, self.coding, stricter))
        select = self.sql.segments_short_of_top(segments.table, found.itemsets, self.top)
        (short,) = self.engine.row(select)
        if not short:
            return found
        if short == segments.table.rows:
            raise refusal
        # The ties may be in other segments than those that need the lower count.
        counted = self.sql.counted_for_top(found.itemsets)
        return self._again(raised(self.run, self.coding, [counted], self.top))

    def _again(self, coding: Coding) -> Found:
        self.run.levels.clear()
        return search(self.run, self.spec, coding, self.counter.restarted())


def frequent_pairs(
    run: Run, coding: Coding, counter: Counter, most: int | None = None
) -> WorkTable:
    """The level of pairs. It is left incomplete once it has more than `most`."""
    selects = (
        run.engine.sql.frequent_pairs(
            counts, coding.items, coding.segments.table, barred=coding.barred
        )
        for counts in counter.pairs(coding.segments.min_count)
    )
    return run.engine.scratch("level_2", selects, most, counts=True)


def raised(run: Run, coding: Coding, levels: Sequence[Query], top: int) -> Coding:
    """The coding with each segment's threshold raised to its `top`-th itemset of those levels."""
    segments = coding.segments
    select = run.engine.sql.raised_segments(segments.table, segments.segmented, levels, top)
    return at_thresholds(run, coding, select)
