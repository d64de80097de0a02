"""Cuts itemsets into antecedent and consequent, growing the consequents level by level."""

from sqlmine.option_values import exact
from sqlmine.run import Run
from sqlmine.search import Found, limits, outlook

_MANY = 130_000


def confident_splits(run: Run, found: Found) -> str:
    """A SELECT of the splits that reach the confidence and have an allowed consequent."""
    engine, sql, options = run.engine, run.engine.sql, run.options
    outlook.check_rules_ahead(run, found.itemsets)
    confidence = exact(options.min_confidence)
    itemsets = f"({sql.no_rows(found.itemsets)})" if options.no_rules else found.itemsets.name
    followers = (
        sql.follower_codes(found.coding.items) if options.consequent or options.time else None
    )
    first = sql.first_splits(itemsets, confidence, followers)
    levels = [engine.scratch("splits_1", first)]
    while True:
        made = sum(level.rows for level in levels)
        limits.check_rules(run, made)
        if levels[-1].rows < 2 or len(levels) == options.max_consequent:
            splits = sql.all_splits(levels)
            # Numbering runs on one thread. Done apart, it leaves the wide rows to all of them.
            return sql.all_rows(engine.scratch("splits", splits)) if made > _MANY else splits
        batches = int(sql.split_batches(levels[-1].rows))
        selects = (
            sql.next_splits(levels[-1], itemsets, confidence, batch, batches)
            for batch in range(batches)
        )
        levels.append(engine.scratch("splits", selects, options.max_rules - made))
