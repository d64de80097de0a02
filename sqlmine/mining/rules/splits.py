"""Cuts itemsets into antecedent and consequent, growing the consequents level by level."""

from sqlmine.mining.run import Run
from sqlmine.mining.search import Found, limits, outlook
from sqlmine.queries import Query, WorkTable
from sqlmine.spec import tuning
from sqlmine.spec.search import SearchSpec

_MANY = 130_000


def confident_splits(run: Run, spec: SearchSpec, found: Found) -> Query:
    """A SELECT of the splits that were found, numbered as rules."""
    engine, sql = run.engine, run.engine.sql
    made = sum(level.rows for level in found.splits)
    limits.check_rules(spec, made)
    splits = sql.all_splits(found.splits)
    # Numbering runs on one thread. In a statement of its own, it does not slow the joins after it.
    return sql.all_rows(engine.scratch("splits", splits)) if made > _MANY else splits


def split_itemsets(run: Run, spec: SearchSpec, found: Found) -> list[WorkTable]:
    """The confident splits with an allowed consequent, in a table for each size of consequent."""
    engine, sql, confidence = run.engine, run.engine.sql, spec.min_confidence
    outlook.check_rules_ahead(run, spec, found.itemsets)
    itemsets = sql.no_rows(found.itemsets).subquery if spec.no_rules else found.itemsets
    followers = None if spec.any_consequent else sql.follower_codes(found.coding.items)
    with engine.in_any_order(found.itemsets.rows):
        select = sql.first_splits(itemsets, confidence, followers=followers)
        levels = [engine.scratch("splits_1", select)]
    while True:
        made = sum(level.rows for level in levels)
        limits.check_rules(spec, made)
        if levels[-1].rows < 2 or len(levels) == spec.max_consequent:
            return levels
        batches = tuning.batches(levels[-1].rows, tuning.current().splits_per_batch)
        if batches > 1:
            run.record_plan("batches of splits")
        selects = (
            sql.next_splits(levels[-1], itemsets, confidence, batch=batch, batches=batches)
            for batch in range(batches)
        )
        levels.append(engine.scratch("splits", selects, spec.max_rules - made))
