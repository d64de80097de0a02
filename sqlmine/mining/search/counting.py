"""Counts candidates in encoded baskets."""

from collections.abc import Iterator
from typing import Protocol

from sqlmine.mining.encode import Baskets, Coding
from sqlmine.mining.run import Run
from sqlmine.mining.search import limits, plans
from sqlmine.mining.search.bitmaps import Bitmaps, build_bitmaps
from sqlmine.mining.search.pairs import pair_counts
from sqlmine.queries import Query, WorkTable
from sqlmine.spec.search import SearchSpec


class Counter(Protocol):
    """Gives SELECTs, for the run's engine, that count in some baskets."""

    def items(self) -> Query:
        """(code, basket_count)"""

    def pairs(self, floor: int) -> Iterator[Query]:
        """(first_code, last_code, basket_count) of pairs in at least `floor` baskets, in batches.

        Run each SELECT before taking the next.
        """

    def candidates(self, candidates: WorkTable, size: int, floor: int) -> Query:
        """(candidate_id, basket_count) of those in at least `floor` baskets.

        It is called for the levels in turn, from size 3.
        """

    def restarted(self) -> "Counter":
        """A counter for another search of the same baskets."""


class BasketCounter:
    def __init__(self, run: Run, spec: SearchSpec, baskets: Baskets, coding: Coding) -> None:
        self._run = run
        self._spec = spec
        self._sql = run.engine.sql
        self._baskets = baskets
        self._coding = coding
        self._bitmaps: Bitmaps | None = None

    def items(self) -> Query:
        if profile := self._baskets.profile:
            return self._sql.profiled_items(profile)
        return self._sql.count_items(self._baskets)

    def pairs(self, floor: int) -> Iterator[Query]:
        sql, baskets, coding = self._sql, self._baskets, self._coding
        if coding.anchored:
            firsts = self._run.engine.scratch("firsts", sql.anchors_first(coding.items))
            work = sum(each.pairs for each in baskets.lengths) * firsts.rows // baskets.stride
            yield from pair_counts(self._run, baskets, coding, work, floor, firsts=firsts)
            return

        paired = plans.lengths_to_pair(baskets.lengths, floor)
        limits.check_pair_work(self._spec, paired)
        work = sum(each.pairs for each in paired)
        if not (long := baskets.lengths[len(paired) :]):
            yield from pair_counts(self._run, baskets, coding, work, floor)
            return
        self._run.record_plan("long baskets aside")
        # A frequent pair reaches this lower count even if all the long baskets hold it.
        lower, longest = floor - sum(each.weight for each in long), long[0].length - 1
        for counts in pair_counts(self._run, baskets, coding, work, lower, longest):
            yield sql.add_long_baskets(counts, baskets, longest, floor)

    def candidates(self, candidates: WorkTable, size: int, floor: int) -> Query:
        run, baskets = self._run, self._baskets
        # Every later candidate is made of pairs that the earlier ones needed.
        if self._bitmaps is None:
            self._bitmaps = build_bitmaps(run, baskets, candidates, size)
        else:
            self._bitmaps = self._bitmaps.narrowed(run, baskets, candidates)
        return self._bitmaps.count_level(run, baskets, candidates, size, floor)

    def discard_bitmaps(self) -> None:
        if self._bitmaps:
            self._run.engine.discard(self._bitmaps.table)
            self._bitmaps = None

    def restarted(self) -> "BasketCounter":
        return BasketCounter(self._run, self._spec, self._baskets, self._coding)
