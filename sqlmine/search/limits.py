"""Refuses a hopeless search early, from what the baskets and the levels so far prove."""

from collections.abc import Callable, Sequence
from math import comb

from sqlmine.encode import Baskets, Coding
from sqlmine.encode.baskets import Length
from sqlmine.engines import Table
from sqlmine.errors import LimitError
from sqlmine.option_values import exact
from sqlmine.options import Options
from sqlmine.run import Run
from sqlmine.search.candidates import next_candidates

# Work is limited in proportion to --max-itemsets, or to its default if that is higher.
_CANDIDATES_PER_ITEMSET = 2
_JOINED_PER_ITEMSET = 100
# Pairs grow with the square of a basket's length. Up to this many a line, they are usual work.
_PAIRS_PER_LINE = 1000
# A smaller level cannot lead to much before the next look.
_LOOK_AHEAD_FROM = 20_000
_JOINED_IN_SAMPLE = 500_000
_BEYOND_COUNTING = 10**15


def check_baskets(run: Run, baskets: Baskets, coding: Coding) -> None:
    """Every subset of a basket that weighs the minimum count is frequent."""
    if run.options.top_itemsets or coding.anchored or coding.barred:
        return
    min_count = coding.segments.highest_min_count
    length = max((each.length for each in baskets.lengths if each.heaviest >= min_count), default=0)
    proven = _subsets(length, 1, run.options.size_limit)
    if proven > run.options.max_itemsets:
        cause = f"One basket of {length:,} items reaches the minimum count of {min_count:,} alone. "
        raise _too_many_itemsets(run, proven, 1, cause)


def check_pair_work(run: Run, lengths: Sequence[Length]) -> None:
    pairs = sum(each.pairs for each in lengths)
    lines = sum(each.length * each.rows for each in lengths)
    if pairs > max(_JOINED_PER_ITEMSET * _budget(run.options), _PAIRS_PER_LINE * lines):
        raise LimitError(
            f"The baskets hold up to {lengths[-1].length:,} common items, and {pairs:,} pairs in"
            " all. Check --basket, leave the longest baskets out with --where, or raise"
            " --min-count. --max-size 1 would work, and a higher --max-itemsets allows more pairs."
        )


def check_found(run: Run, levels: list[Table]) -> None:
    found = sum(level.rows for level in levels)
    if found > run.options.max_itemsets:
        raise _too_many_itemsets(run, found, len(levels) - 1)


def check_outlook(run: Run, coding: Coding, levels: list[Table]) -> int | None:
    """Looks ahead from the last level. Gives the LIMIT that its candidates need, if any."""
    if levels[-1].rows < _LOOK_AHEAD_FROM:
        return None
    if len(levels) > 2 and all(level.rows < _LOOK_AHEAD_FROM for level in levels[1:-1]):
        _look_ahead(run, coding, levels[:2])
    joined = _look_ahead(run, coding, levels)
    if joined > _JOINED_PER_ITEMSET * _budget(run.options):
        raise _too_many_candidates(joined, len(levels) + 1)
    most = _CANDIDATES_PER_ITEMSET * _budget(run.options)
    if joined <= most:
        return None
    # Pruning may leave few enough. A sample shows in a moment when it is far from doing so.
    one_in = joined // _JOINED_IN_SAMPLE
    sample = next_candidates(run, coding, levels, one_in=one_in)
    run.engine.discard(sample)
    check_candidates(run, sample.rows * one_in * 2 // 3, len(levels) + 1)
    return most + 1


def _look_ahead(run: Run, coding: Coding, levels: list[Table]) -> int:
    """Refuses what the last level proves too many. Gives the rows of its join to itself."""
    options, size = run.options, len(levels)
    outlook = run.engine.rows(
        run.engine.sql.outlook(
            levels[-1], levels[-2], levels[0], coding.segments.table, exact(options.min_confidence)
        )
    )
    if not (coding.barred or coding.most_others):
        room = options.size_limit and options.size_limit - (size - 1)
        proven = sum(level.rows for level in levels)
        proven += sum(prefixes * _subsets(sure, 2, room) for _, sure, _, prefixes in outlook)
        if proven > options.max_itemsets:
            raise _too_many_itemsets(run, proven, size)
        # Only for pairs does the outlook know the count of every item involved.
        if size == 2 and not (options.no_rules or options.consequent or coding.anchored):
            rules = sum(
                prefixes * _subsets(sure, 1, room, lambda added: _splits(options, added + 1))
                for _, sure, confident, prefixes in outlook
                if confident
            )
            check_rules(options, rules)
    return sum(prefixes * comb(siblings, 2) for siblings, _, _, prefixes in outlook)


def check_candidates(run: Run, candidates: int, size: int) -> None:
    if candidates > _CANDIDATES_PER_ITEMSET * _budget(run.options):
        raise _too_many_candidates(candidates, size)


def check_rules(options: Options, rules: int) -> None:
    if rules > options.max_rules:
        raise LimitError(
            f"There would be {_at_least(rules)} rules, and --max-rules is {options.max_rules:,}."
            " Ask for fewer with --max-consequent 1, --max-size, a higher --min-confidence or a"
            " higher --min-count. --no-rules would work."
        )


def _too_many_itemsets(run: Run, itemsets: int, size_that_fits: int, cause: str = "") -> LimitError:
    fits = f"--max-size {size_that_fits} would work, or a" if size_that_fits else "Or set a"
    return LimitError(
        f"{cause}There would be {_at_least(itemsets)} itemsets, and --max-itemsets is"
        f" {run.options.max_itemsets:,}. Raise --min-count or --min-support."
        f" {fits} higher --max-itemsets."
    )


def _too_many_candidates(candidates: int, size: int) -> LimitError:
    return LimitError(
        f"There would be some {candidates:,} or more candidates of {size} items. Raise"
        f" --min-count or --min-support. --max-size {size - 1} would work, and a higher"
        " --max-itemsets allows more candidates."
    )


def _at_least(count: int) -> str:
    return f"at least {min(count, _BEYOND_COUNTING):,}"


def _budget(options: Options) -> int:
    return max(options.max_itemsets, Options.max_itemsets)


def _subsets(
    items: int, least: int, most: int | None, worth: Callable[[int], int] = lambda size: 1
) -> int:
    """How many subsets of `least` to `most` of the items there are, each counted `worth` times."""
    total = 0
    for size in range(least, min(items, most or items) + 1):
        total += comb(items, size) * worth(size)
        if total > _BEYOND_COUNTING:
            break
    return total


def _splits(options: Options, size: int) -> int:
    """How many rules the search for rules would make of one itemset."""
    return _subsets(size, 1, min(size - 1, options.max_consequent or size))
