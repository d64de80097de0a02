"""Mines all baskets to a margin below the threshold, so that small changes need no recount."""

from copy import deepcopy
from dataclasses import replace
from math import ceil

from sqlmine.algorithms import find_itemsets
from sqlmine.baskets import Lines
from sqlmine.encode import Segments
from sqlmine.errors import LimitError
from sqlmine.incremental import tracking
from sqlmine.incremental.ledger import Delta
from sqlmine.incremental.tracking import Tracked
from sqlmine.options import Options
from sqlmine.run import Run, log
from sqlmine.search import Found

# As a share of the threshold.
MARGIN = 0.1
# Itemsets multiply about this much faster than the threshold falls, which sets --top's margin.
_GROWTH = 3


def track_all(run: Run, lines: Lines, delta: Delta) -> Tracked:
    segments = tracking.count_segments(run, lines, delta, None)
    try:
        found = _find(run, lines, _lowered(run.options, segments))
    except LimitError:
        log.info("Searching again, without a margin below the threshold")
        found = _find(run, lines, run.options)
    item_lines = tracking.count_items(run, lines, delta, segments)
    codes = tracking.codes_of_ids(run, item_lines, found.coding)
    itemsets = run.engine.scratch("tracked", run.engine.sql.tracked_exactly(found.itemsets, codes))
    return Tracked(itemsets, replace(found.coding, segments=segments), codes, found.coding.segments)


def _find(run: Run, lines: Lines, options: Options) -> Found:
    attempt = replace(run, options=options, levels=[], details=deepcopy(run.details))
    found = find_itemsets(attempt, lines)
    run.levels, run.details = attempt.levels, attempt.details
    return found


def _lowered(options: Options, segments: Segments) -> Options:
    # On dense data, what can change is the few baskets that lack an itemset.
    support = segments.min_count * segments.table.rows / max(segments.baskets, 1)
    margin = MARGIN * max(min(1 / max(support, 0.5) - 1, 1), 0)
    top = options.top_itemsets
    return replace(
        options,
        min_count=options.least_count - int(options.least_count * margin),
        min_support=options.min_support and options.min_support * (1 - margin),
        top=top and ceil(top * (1 + _GROWTH * MARGIN)),
    )
