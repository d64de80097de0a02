"""Apriori on the baskets of one database."""

from collections.abc import Callable
from dataclasses import replace

from sqlmine import encode
from sqlmine.baskets import Lines
from sqlmine.encode import Baskets, Coding, Segments
from sqlmine.engines import Table
from sqlmine.run import Run
from sqlmine.search import BasketCounter, Counter, Found, count_itemsets, limits, search
from sqlmine.search.levels import frequent_pairs, raised

# An anchored search cannot prune its triples, and common anchors give it long bitmaps.
# Past both of these, it is quicker to find all itemsets and publish those with an anchor.
MANY_ITEMS = 300
COMMON_ANCHORS = 0.15


def apriori(run: Run, lines: Lines) -> Found:
    coding = choose_items(run, lines)
    if _has_common_anchors(run, coding):
        coding = encode.code_items(run, coding.segments, coding.item_lines, narrow=False)
    return search_baskets(run, coding, encode.encode_baskets(run, lines, coding))


def choose_items(run: Run, lines: Lines) -> Coding:
    """Counts the baskets, sets the thresholds and codes the items that may reach them."""
    segments = encode.count_segments(run, lines)
    item_lines = encode.count_item_lines(run, lines, segments)
    return code_frequent(
        run,
        segments,
        item_lines,
        lambda coding: BasketCounter(run, encode.encode_baskets(run, lines, coding), coding),
    )


def code_frequent(
    run: Run, segments: Segments, item_lines: Table, counter_for: Callable[[Coding], Counter]
) -> Coding:
    """Codes the items that may be frequent. `counter_for` counts in the baskets of a coding."""
    encode.check_listed_items(run, item_lines)
    top = run.options.top_itemsets
    if top and run.options.size_limit != 1:
        # The pairs of the commonest items are cheap, and prove a count that --top will reach.
        commonest = int(run.engine.sql.items_to_probe(top))
        probe = encode.code_items(run, segments, item_lines, commonest)
        pairs = frequent_pairs(run, probe, counter_for(probe))
        segments = raised(run, probe, [pairs], top).segments
    return encode.code_items(run, segments, item_lines)


def search_baskets(run: Run, coding: Coding, baskets: Baskets) -> Found:
    """The frequent itemsets of encoded baskets, with every subset that their rules need."""
    baskets = encode.merge_if_dense(run, baskets, coding)
    limits.check_baskets(run, baskets, coding)
    counter = BasketCounter(run, baskets, coding)
    found = search(run, coding, counter, scout=counter.afresh())
    return with_subsets(run, found, lambda subsets: count_itemsets(run, baskets, subsets))


def with_subsets(run: Run, found: Found, count: Callable[[str], Table]) -> Found:
    """Adds the subsets that an anchored search passed over. `count` is like count_itemsets."""
    sql, coding = run.engine.sql, found.coding
    if not coding.anchored:
        return found
    counted = count(f"({sql.unanchored_subsets(found.itemsets, coding.items)})")
    selects = [sql.all_rows(found.itemsets), sql.keyed_itemsets(counted, coding.items)]
    return replace(found, itemsets=run.engine.scratch("itemsets", selects))


def _has_common_anchors(run: Run, coding: Coding) -> bool:
    options, segments = run.options, coding.segments
    if not coding.anchored or options.time or options.top_itemsets:
        return False
    if coding.items.rows <= MANY_ITEMS * segments.table.rows:
        return False
    (lines,) = run.engine.row(run.engine.sql.anchor_lines(coding.items, coding.item_lines))
    return bool(lines > COMMON_ANCHORS * segments.baskets)
