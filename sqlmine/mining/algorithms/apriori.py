"""Apriori on the baskets of one database."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sqlmine.errors import LimitError
from sqlmine.mining import encode
from sqlmine.mining.algorithms import default_run
from sqlmine.mining.baskets import Lines
from sqlmine.mining.encode import Baskets, Coding, Segments
from sqlmine.mining.encode.sizes import encode_with_sizes
from sqlmine.mining.run import Run
from sqlmine.mining.search import (
    BasketCounter,
    Counter,
    Found,
    count_itemsets,
    limits,
    plans,
    search,
)
from sqlmine.mining.search.levels import frequent_pairs, raised
from sqlmine.queries import Query, WorkTable
from sqlmine.spec import tuning
from sqlmine.spec.search import SearchSpec


def apriori(run: Run, spec: SearchSpec, lines: Lines) -> Found:
    coding = choose_items(run, spec, lines)
    if not lines.spec.time and _has_common_anchors(run, spec, coding):
        run.record_plan("anchors filtered afterwards")
        coding = encode.code_items(run, lines, coding.segments, coding.item_lines, narrow=False)
    coding, baskets = encode_with_sizes(run, spec, lines, coding, may_be_empty=True)
    return search_baskets(run, spec, coding, baskets)


def choose_items(run: Run, spec: SearchSpec, lines: Lines) -> Coding:
    """Counts the baskets, sets the thresholds and codes the items that may reach them."""
    segments = encode.count_segments(run, lines, spec.thresholds)
    item_lines = encode.count_item_lines(run, lines, segments)
    return code_frequent(
        run,
        spec,
        lines,
        segments,
        item_lines,
        lambda coding: BasketCounter(run, spec, encode.encode_baskets(run, lines, coding), coding),
    )


def code_frequent(
    run: Run,
    spec: SearchSpec,
    lines: Lines,
    segments: Segments,
    item_lines: WorkTable,
    counter_for: Callable[[Coding], Counter],
) -> Coding:
    """Codes the items that may be frequent. `counter_for` counts in the baskets of a coding."""
    encode.check_listed_items(run, lines, item_lines)
    if spec.top and spec.size_limit != 1:
        # The pairs of the commonest items are cheap, and prove a count that --top will reach.
        commonest = plans.items_to_probe(spec.top)
        probe = encode.code_items(run, lines, segments, item_lines, commonest)
        pairs = frequent_pairs(run, probe, counter_for(probe))
        segments = raised(run, probe, [pairs], spec.top).segments
    coding = encode.code_items(run, lines, segments, item_lines)
    return replace(coding, most_others=spec.most_followers)


def search_baskets(run: Run, spec: SearchSpec, coding: Coding, baskets: Baskets) -> Found:
    """The frequent itemsets of encoded baskets, with every subset that their rules need."""
    baskets = encode.merge_if_dense(run, baskets, coding)
    limits.check_baskets(spec, baskets, coding)
    counter = BasketCounter(run, spec, baskets, coding)
    count = partial(count_itemsets, run, baskets)
    return search_with(run, spec, coding, counter, count, scout=counter.restarted())


def search_with(
    run: Run,
    spec: SearchSpec,
    coding: Coding,
    counter: Counter,
    count: Callable[[Query], WorkTable],
    scout: BasketCounter | None = None,
) -> Found:
    """The same for any counter. `count` is like count_itemsets in the counter's baskets."""
    trial = spec.as_trial(*coding.totals)
    try:
        found = _with_subsets(run, search(run, trial, coding, counter, scout), count)
        if kept := default_run.if_few_rules(run, spec, found):
            return kept
        run.engine.discard(found.itemsets)
    except LimitError:
        if not spec.default_rules:
            raise
    found = default_run.search_for_fewer(run, spec, coding, counter.restarted())
    return _with_subsets(run, found, count)


def _with_subsets(run: Run, found: Found, count: Callable[[Query], WorkTable]) -> Found:
    """Adds the subsets that an anchored search passed over."""
    sql, coding = run.engine.sql, found.coding
    if not coding.anchored:
        return found
    counted = count(sql.unanchored_subsets(found.itemsets, coding.items).subquery)
    selects = [sql.all_rows(found.itemsets), sql.keyed_itemsets(counted, coding.items)]
    return replace(found, itemsets=run.engine.scratch("itemsets", selects))


def _has_common_anchors(run: Run, spec: SearchSpec, coding: Coding) -> bool:
    tuned, segments = tuning.current(), coding.segments
    if not coding.anchored or spec.top:
        return False
    if coding.items.rows <= tuned.anchored_items * segments.table.rows:
        return False
    (lines,) = run.engine.row(run.engine.sql.anchor_lines(coding.items, coding.item_lines))
    return bool(lines > tuned.anchored_lines_per_basket * segments.baskets)
