"""Raises the refusals of sql/macros/search/limits.sql."""

from collections.abc import Sequence

from sqlmine.encode import Baskets, Coding
from sqlmine.encode.baskets import Length
from sqlmine.engines import Table
from sqlmine.errors import LimitError
from sqlmine.run import Run


def refuse(reason: str) -> None:
    """Raises what a refusal macro yields, if anything."""
    if reason:
        raise LimitError(" ".join(reason.split()))


def check_baskets(run: Run, baskets: Baskets, coding: Coding) -> None:
    # With these, not every frequent subset of a basket is searched for.
    if not (run.options.top_itemsets or coding.anchored or coding.barred):
        min_count = coding.segments.highest_min_count
        refuse(run.engine.sql.basket_refusal(run.options, baskets, min_count))


def check_pair_work(run: Run, lengths: Sequence[Length]) -> None:
    refuse(run.engine.sql.pairs_refusal(run.options, lengths))


def check_found(run: Run, levels: list[Table]) -> None:
    sizes = [level.rows for level in levels]
    refuse(run.engine.sql.itemsets_refusal(run.options, sizes, sum(sizes)))


def check_candidates(run: Run, levels: list[Table], candidates: int) -> None:
    sizes = [level.rows for level in levels]
    refuse(run.engine.sql.candidates_refusal(run.options, sizes, candidates))


def check_rules(run: Run, rules: int) -> None:
    refuse(run.engine.sql.rules_refusal(run.options, rules, "--no-rules would work."))
