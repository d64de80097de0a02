"""Brute force, from the definitions. It shares no code with sqlmine."""

from collections import Counter
from fractions import Fraction
from itertools import combinations


def subsets(items, most=None):
    items = sorted(items)
    for size in range(1, (most or len(items)) + 1):
        yield from combinations(items, size)


def itemsets(baskets, min_count=1, min_support=0, max_size=None):
    """{items: count} for the frequent itemsets. Items are sorted tuples."""
    counts = Counter(subset for basket in baskets for subset in subsets(set(basket), max_size))
    least = max(min_count, Fraction(str(min_support)) * len(baskets))
    return {items: count for items, count in counts.items() if count >= least}


def rules(frequent, baskets, min_confidence=0.1, min_lift=0):
    """{(antecedent, consequent): (count of both, of the antecedent, of the consequent)}"""
    found = {}
    for items, both in frequent.items():
        for antecedent in subsets(items):
            if consequent := tuple(item for item in items if item not in antecedent):
                left, right = frequent[antecedent], frequent[consequent]
                confident = Fraction(both, left) >= Fraction(str(min_confidence))
                lifted = Fraction(both * len(baskets), left * right) >= Fraction(str(min_lift))
                if confident and lifted:
                    found[antecedent, consequent] = (both, left, right)
    return found


def top_count(counts, top, floor=2):
    """The threshold that --top chooses, given the counts of the itemsets that it looks at."""
    ranked = sorted(counts, reverse=True)
    return max(floor, ranked[top - 1]) if len(ranked) >= top else floor
