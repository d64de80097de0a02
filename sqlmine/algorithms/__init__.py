"""The algorithms. Each takes basket lines to the same frequent itemsets."""

from sqlmine.algorithms.apriori import apriori
from sqlmine.algorithms.partition import partition
from sqlmine.algorithms.sampling import sampling
from sqlmine.baskets import Lines
from sqlmine.run import Run
from sqlmine.search import Found

__all__ = ["find_itemsets"]

_ALGORITHMS = {"apriori": apriori, "sampling": sampling, "partition": partition}


def find_itemsets(run: Run, lines: Lines) -> Found:
    return _ALGORITHMS[run.options.algorithm](run, lines)
