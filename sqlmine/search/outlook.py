"""Looks ahead, to refuse a hopeless run before its costly steps."""

from dataclasses import replace
from typing import NamedTuple

from sqlmine.encode import Coding
from sqlmine.engines import Table
from sqlmine.option_values import exact
from sqlmine.options import Options
from sqlmine.run import Run
from sqlmine.search.counting import BasketCounter
from sqlmine.search.limits import check_candidates, check_rules, refuse

# From this many joined pairs, a scout costs little beside the triples.
SCOUT_FROM = 3_000_000
# It starts with this many, and gives up past that size or that many joined itemsets.
_SCOUT_JOINS = 100_000
_SCOUT_DEPTH = 6
_SCOUT_MOST = 1_000_000


class _Prefixes(NamedTuple):
    """A row of the macro outlook."""

    sure: int
    prefixes: int
    confident_prefixes: int
    confident_itemsets: int
    joined: int


def look_ahead(
    run: Run, coding: Coding, levels: list[Table], scout: BasketCounter | None
) -> int | None:
    """Refuses what the levels prove too many. Gives the LIMIT that the next candidates need."""
    engine, sql, options = run.engine, run.engine.sql, run.options
    sizes = [level.rows for level in levels]
    if not int(sql.outlook_pays(options, sizes, coding.segments.lines, options.top_itemsets)):
        return None
    joined = _check_outlook(run, coding, levels, sizes)
    refuse(sql.joined_refusal(options, sizes, joined))
    most = int(sql.most_candidates(options))
    if joined > most:
        # Pruning may leave few enough. A sample shows in a moment when it will not.
        select = sql.least_candidates(levels[-1], len(levels) + 1, joined, coding)
        check_candidates(run, levels, engine.row(select)[0])
    if scout and len(levels) == 2 and joined > SCOUT_FROM and _proves(coding):
        _scout(run, coding, levels, scout)
    return most + 1 if joined > most else None


def check_rules_ahead(run: Run, itemsets: Table) -> None:
    """Refuses the rules of the itemsets found if a sample shows them to be too many."""
    sql, options = run.engine.sql, run.options
    sizes = [level.frequent for level in run.levels]
    if _tries_every_split(options) and int(sql.most_rules(options, sizes)) > options.max_rules:
        confidence = exact(options.min_confidence)
        select = sql.least_rules(itemsets, itemsets.rows, confidence, options.max_consequent)
        check_rules(run, int(run.engine.row(select)[0]))


def _tries_every_split(options: Options) -> bool:
    return not (options.no_rules or options.consequent or options.time)


def _proves(coding: Coding) -> bool:
    """Whether the search finds every frequent itemset that extends one it has found."""
    return not (coding.barred or coding.most_others)


def _check_outlook(run: Run, coding: Coding, levels: list[Table], sizes: list[int]) -> int:
    """Gives the rows of the last level's join to itself. `sizes` are those of whole levels."""
    engine, sql, options = run.engine, run.engine.sql, run.options
    select = sql.outlook(
        levels[-1], levels[-2], levels[0], coding.segments.table, exact(options.min_confidence)
    )
    outlook = [_Prefixes(*map(int, row)) for row in engine.rows(select)]
    if _proves(coding):
        with_rules = _tries_every_split(options)
        refuse(
            sql.outlook_refusal(
                options, sizes, outlook, len(levels), with_rules, options.top_itemsets
            )
        )
    return sum(each.joined for each in outlook)


def _scout(run: Run, coding: Coding, levels: list[Table], counter: BasketCounter) -> None:
    """Searches a few levels ahead under the most promising first items alone."""
    engine, sql, segments = run.engine, run.engine.sql, coding.segments
    sizes = [level.rows for level in levels]
    singles, pairs = levels
    parts = [singles, engine.scratch("scouted", sql.promising_pairs(pairs, singles, _SCOUT_JOINS))]
    # As in an anchored search, the subsets without the first item are not at hand.
    anchored = replace(coding, anchored=True)
    for size in range(3, min(run.options.size_limit or _SCOUT_DEPTH, _SCOUT_DEPTH) + 1):
        candidates = engine.scratch("scouted", sql.candidates(parts[-1], size, anchored))
        if candidates.rows:
            counts = counter.candidates(candidates, size, segments.min_count)
            select = sql.frequent_candidates(candidates, counts, segments.table)
            parts.append(engine.scratch("scouted", select))
        engine.discard(candidates)
        if not candidates.rows or _check_outlook(run, coding, parts, sizes) > _SCOUT_MOST:
            break
    engine.discard(*parts[1:])
    counter.discard_bitmaps()
