"""Counts the customers of candidates. sql/macros/mining/sequences/counting.sql explains how."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from sqlmine.mining.baskets import Lines
from sqlmine.mining.encode import Coding
from sqlmine.mining.run import Run
from sqlmine.mining.sequences.limits import Limits
from sqlmine.queries import Query, WorkTable
from sqlmine.spec import tuning

# Each batch reads all spans, so more of them cost more than they save.
_MOST_PAIR_BATCHES = 10


@dataclass(frozen=True)
class Counter:
    """The tables that count one level. Those of the next level are made from them."""

    run: Run
    limits: Limits
    occurrences: WorkTable
    spans: WorkTable
    windows: WorkTable

    @classmethod
    def of_items(
        cls, run: Run, lines: Lines, customers: WorkTable, coding: Coding, limits: Limits
    ) -> "Counter":
        engine, sql, segments = run.engine, run.engine.sql, coding.segments.table
        select = sql.item_occurrences(lines, segments, coding.items, customers, limits.gap)
        occurrences = engine.scratch("occurrences", select)
        spans = engine.scratch("spans", sql.element_spans(occurrences, limits.gap))
        windows = engine.scratch("windows", sql.windows_after(sql.all_rows(spans), limits.gap))
        return cls(run, limits, occurrences, spans, windows)

    def following_pairs(self, stride: int, floor: int) -> Iterator[Query]:
        """The pairs of items of which one comes later, with their counts."""
        sql, windows, spans, limits = self.run.engine.sql, self.windows, self.spans, self.limits
        together = ["customer"] if limits.gap is None else ["customer", "period"]
        return self._in_batches(
            sql.pairs_within(spans, together),
            stride,
            lambda *batch: sql.following_pairs(windows, spans, limits, stride, floor, *batch),
        )

    def meeting_pairs(self, stride: int, floor: int) -> Iterator[Query]:
        """The pairs of items that may be a frequent step."""
        sql = self.run.engine.sql
        return self._in_batches(
            sql.pairs_within(self.occurrences, ["customer", "origin"]),
            stride,
            lambda *batch: sql.meeting_pairs(self.occurrences, stride, floor, *batch),
        )

    def _in_batches(
        self, work: Query, stride: int, batch_of: Callable[[int, int], Query]
    ) -> Iterator[Query]:
        engine = self.run.engine
        pairs, longest = map(int, engine.row(work))
        self.limits.check_pair_work(pairs, longest, self.occurrences.rows)
        with engine.counting_pairs(stride**2, pairs) as in_array:
            size = tuning.current().pairs_per_batch or int(engine.sql.dialect.pairs_per_batch())
            batches = 1 if in_array else tuning.batches(min(pairs, stride**2), size)
            batches = min(batches, _MOST_PAIR_BATCHES)
            for batch in range(batches):
                yield batch_of(batch, batches)

    def after(self, level: WorkTable, candidates: WorkTable) -> "Counter":
        """With the windows for candidates that were made from the level."""
        engine, gap = self.run.engine, self.limits.gap
        select = engine.sql.needed_windows(
            self.windows, self.occurrences, self.spans, level, candidates, gap
        )
        with engine.in_any_order(self.windows.rows):
            return replace(self, windows=engine.scratch("windows", select))

    def with_steps_of(self, candidates: WorkTable, *others: WorkTable) -> "Counter":
        """With the last steps of the candidates, and still with those of the other sequences."""
        engine, sql = self.run.engine, self.run.engine.sql
        select = sql.needed_occurrences(self.occurrences, candidates, [candidates, *others])
        occurrences = engine.scratch("occurrences", select)
        spans = engine.scratch("spans", sql.element_spans(occurrences, self.limits.gap))
        return replace(self, occurrences=occurrences, spans=spans)

    def frequent(self, candidates: WorkTable, coding: Coding) -> WorkTable:
        """The candidates that reach their minimum count, with their counts."""
        engine, sql, segments = self.run.engine, self.run.engine.sql, coding.segments
        floor = segments.min_count
        counts = sql.count_sequences(self.windows, self.spans, candidates, self.limits.gap, floor)
        select = sql.frequent_sequences(candidates, counts, segments.table)
        with engine.counting_pairs(candidates.rows, candidates.rows * floor):
            return engine.scratch("level", select, counts=True)
