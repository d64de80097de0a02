"""The value of each itemset, for --value."""

from collections.abc import Iterator

from sqlmine.engines import Table
from sqlmine.rules.members import Members
from sqlmine.run import Run
from sqlmine.search import Found

OCCURRENCES_PER_BATCH = 12_000_000


def itemset_values(run: Run, found: Found, members: Members) -> Table:
    """(itemset_key, value)"""
    engine, sql = run.engine, run.engine.sql
    largest, occurrences = engine.row(sql.occurrence_outlook(found.itemsets))
    # A heavy basket counts many times, but is one occurrence.
    rows = int(occurrences) * members.baskets.rows // max(found.coding.segments.baskets, 1)
    batches = int(sql.batches_if_wanted(rows, OCCURRENCES_PER_BATCH))

    def sums() -> Iterator[str]:
        for share in members.shares(batches):
            shorter = None
            for size in range(1, largest + 1):
                select = sql.occurrences(members, share, found.itemsets, size, shorter)
                level = engine.scratch("occurrences", select)
                if shorter:
                    engine.discard(shorter)
                yield sql.summed_values(level)
                shorter = level
            engine.discard(level)

    return engine.scratch("values", sql.itemset_values(engine.scratch("sums", sums())))
