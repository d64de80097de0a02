"""Apriori on the baskets of one database."""

from dataclasses import replace
from math import isqrt

from sqlmine import encode
from sqlmine.baskets import Lines
from sqlmine.encode import Baskets, Coding
from sqlmine.run import Run
from sqlmine.search import BasketCounter, Found, count_itemsets, limits, search
from sqlmine.search.levels import frequent_pairs, raised


def apriori(run: Run, lines: Lines) -> Found:
    coding = choose_items(run, lines)
    return search_baskets(run, coding, encode.encode_baskets(run, lines, coding))


def choose_items(run: Run, lines: Lines) -> Coding:
    """Counts the baskets, sets the thresholds and codes the items that may reach them."""
    segments = encode.count_segments(run, lines)
    item_lines = encode.count_item_lines(run, lines, segments)
    encode.check_listed_items(run, item_lines)
    top = run.options.top_itemsets
    if top and run.options.size_limit != 1:
        # The pairs of the commonest items are cheap, and prove a count that --top will reach.
        probe = encode.code_items(run, segments, item_lines, commonest=2 * isqrt(2 * top) + 2)
        segments = _raised_by_pairs(run, lines, probe, top).segments
    return encode.code_items(run, segments, item_lines)


def search_baskets(run: Run, coding: Coding, baskets: Baskets) -> Found:
    """The frequent itemsets of encoded baskets, with every subset that their rules need."""
    baskets = encode.merge_if_dense(run, baskets, coding)
    limits.check_baskets(run, baskets, coding)
    found = search(run, coding, BasketCounter(run, baskets, coding))
    if not coding.anchored:
        return found
    sql = run.engine.sql
    subsets = sql.unanchored_subsets(found.itemsets, coding.items)
    counted = count_itemsets(run, baskets, f"({subsets})")
    selects = [sql.all_rows(found.itemsets), sql.keyed_itemsets(counted, coding.items)]
    return replace(found, itemsets=run.engine.scratch("itemsets", selects))


def _raised_by_pairs(run: Run, lines: Lines, coding: Coding, top: int) -> Coding:
    baskets = encode.encode_baskets(run, lines, coding)
    pairs = frequent_pairs(run, coding, BasketCounter(run, baskets, coding))
    coding = raised(run, coding, [pairs], top)
    run.engine.discard(pairs, baskets.table)
    return coding
