"""Totals over the baskets that hold each itemset, for --value and --control-for."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlmine.baskets import Lines
from sqlmine.baskets.lines import stratum_columns
from sqlmine.engines import Table
from sqlmine.run import Run
from sqlmine.search import Found

OCCURRENCES_PER_BATCH = 30_000_000


@dataclass(frozen=True)
class Totals:
    baskets: Table  # see numbered_baskets
    itemsets: Table  # see occurrence_totals; an itemset and stratum may have several rows


def occurrence_totals(run: Run, found: Found, lines: Lines) -> Totals:
    engine, sql, coding = run.engine, run.engine.sql, found.coding
    segments = coding.segments.table
    strata = stratum_columns(run.options)
    baskets = engine.scratch("numbered", sql.numbered_baskets(lines, segments, strata))
    members = engine.scratch(
        "members",
        sql.basket_members(lines, segments, coding.items, baskets, bool(run.options.value)),
    )
    largest, occurrences = engine.row(sql.occurrence_outlook(found.itemsets))
    # A heavy basket counts many times, but is one occurrence.
    rows = int(occurrences) * baskets.rows // max(coding.segments.baskets, 1)
    batches = rows // OCCURRENCES_PER_BATCH + 1

    def totals() -> Iterator[str]:
        for batch in range(batches):
            shorter = None
            for size in range(1, largest + 1):
                select = sql.occurrences(members, found.itemsets, size, shorter, batch, batches)
                level = engine.scratch("occurrences", select)
                if shorter:
                    engine.discard(shorter)
                yield sql.occurrence_totals(level)
                shorter = level
            engine.discard(level)

    return Totals(baskets, engine.scratch("totals", totals()))
