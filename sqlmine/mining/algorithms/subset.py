"""Mines some of the baskets, to learn which itemsets are worth counting in all baskets."""

from dataclasses import dataclass, replace

from sqlmine.errors import LimitError
from sqlmine.mining import encode
from sqlmine.mining.encode import Baskets, Coding
from sqlmine.mining.run import Level, Run
from sqlmine.mining.search import BasketCounter, limits, search
from sqlmine.queries import Query, WorkTable
from sqlmine.spec.search import SearchSpec

# By default the search is given up at this share of --max-itemsets. Its low thresholds can
# let through far more itemsets than all the baskets have.
_SHARE_OF_LIMIT = 0.1


@dataclass(frozen=True)
class Local:
    """What is frequent in some of the baskets."""

    itemsets: WorkTable
    candidates: list[WorkTable]  # (codes, size) from size 3 up, if they were asked for
    levels: list[Level]


def mine_subset(
    run: Run,
    spec: SearchSpec,
    coding: Coding,
    baskets: Baskets,
    thresholds: Query,
    *,
    most: int | None = None,
    keep_candidates: bool = False,
) -> Local | None:
    """None if there are over `most` itemsets. `thresholds` is a SELECT like the segments' table."""
    trial = spec.as_trial(*coding.totals)
    limit = most or min(int(spec.max_itemsets * _SHARE_OF_LIMIT), trial.max_itemsets)
    spec = replace(trial, top=None, no_rules=True, max_itemsets=limit)
    local = replace(run, levels=[])
    coding = encode.at_thresholds(run, coding, thresholds)
    merged = encode.merge_if_dense(run, baskets, coding)
    counter = _SubsetCounter(local, spec, merged, coding, keep_candidates)
    try:
        limits.check_baskets(spec, merged, coding)
        found = Local(search(local, spec, coding, counter).itemsets, counter.kept, local.levels)
    except LimitError:
        found = None
    counter.discard_bitmaps()
    run.engine.discard(coding.segments.table, *([] if merged is baskets else [merged.table]))
    return found


def some_baskets(
    run: Run, label: str, coding: Coding, parts: list[Baskets], where: str = "TRUE"
) -> Baskets:
    """A work table with the baskets of all `parts` that meet the condition."""
    tables, weighted = [each.table for each in parts], parts[0].weighted
    select = run.engine.sql.some_baskets(tables, weighted, where)
    return encode.measure_baskets(run, run.engine.scratch(label, select), weighted, coding)


def to_count(run: Run, coding: Coding, tables: list[WorkTable]) -> Query:
    """A subquery of the tables' itemsets, and the subsets that an anchored search passes over."""
    sql = run.engine.sql
    selects = [sql.stacked([table], "codes") for table in tables]
    if coding.anchored:
        selects += [sql.unanchored_subsets(table, coding.items) for table in tables]
    return sql.union_all(selects).subquery


def note_fallback(run: Run, reason: str) -> None:
    run.note(f"{reason}, so all baskets were counted level by level.")
    run.details["level_by_level"] = True


class _SubsetCounter(BasketCounter):
    def __init__(
        self, run: Run, spec: SearchSpec, baskets: Baskets, coding: Coding, keep: bool
    ) -> None:
        super().__init__(run, spec, baskets, coding)
        self._keep = keep
        self.kept: list[WorkTable] = []

    def candidates(self, candidates: WorkTable, size: int, floor: int) -> Query:
        if self._keep:
            select = self._sql.sized_codes(candidates, size)
            self.kept.append(self._run.engine.scratch("kept", select))
        return super().candidates(candidates, size, floor)
