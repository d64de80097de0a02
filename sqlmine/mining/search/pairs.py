"""Counts pairs: in an array where the engine offers one, or else in hash tables."""

from collections.abc import Iterator
from contextlib import nullcontext

from sqlmine.mining.encode import Baskets, Coding
from sqlmine.mining.run import Run
from sqlmine.mining.search import plans
from sqlmine.queries import Query
from sqlmine.spec import tuning


def pair_counts(
    run: Run,
    baskets: Baskets,
    coding: Coding,
    pairs: int,
    floor: int,
    longest: int | None = None,
    firsts: Query | None = None,
) -> Iterator[Query]:
    """As Counter.pairs, in the baskets of up to `longest` items, which hold that many `pairs`.

    With `firsts`, a table like first_items, only those items come first, each from its lowest up.
    """
    engine, tuned, segments = run.engine, tuning.current(), coding.segments.table.rows
    if not firsts and (fold := plans.fold(run, baskets, pairs, floor, segments)):
        run.record_plan("rare partners folded")
        yield from _folded(run, baskets, fold, pairs, floor, longest)
        return
    array = engine.counting_pairs(plans.pair_slots(baskets), pairs)
    with engine.side_by_side(), array if tuned.pairs_in_array else nullcontext() as in_array:
        statements = 1 if in_array else plans.pair_statements(run, baskets, pairs, segments)
        parts = plans.parallel_batches(run, pairs, tuned.parallel_pairs)
        if in_array or statements * parts > 1:
            run.record_plan("pairs in an array" if in_array else "batches of pairs")
        for each in range(statements):
            yield engine.sql.pair_counts(
                baskets,
                floor,
                each,
                statements,
                parts,
                longest=longest,
                firsts=firsts,
                in_array=bool(in_array),
            )


def _folded(
    run: Run, baskets: Baskets, fold: plans.Fold, pairs: int, floor: int, longest: int | None
) -> Iterator[Query]:
    engine, sql = run.engine, run.engine.sql
    with engine.counting_pairs(fold.slots, pairs):
        selects = (
            sql.union_all(
                [
                    sql.count_slots(baskets, fold, floor, batch, longest=longest)
                    for batch in range(statement, fold.batches, fold.statements)
                ]
            )
            for statement in range(fold.statements)
        )
        slots = engine.scratch("counts", selects, counts=True)
    (in_doubt,) = engine.row(sql.pairs_in_doubt(slots, fold))
    batches = plans.pair_statements(run, baskets, int(in_doubt), 1)
    for batch in range(batches):
        yield sql.unfolded_pairs(baskets, fold, slots, floor, batch, batches, longest=longest)
    engine.discard(slots)
