"""Recommendations and hit rates by brute force, from the rules of tests/oracle.py."""

from collections import Counter
from fractions import Fraction
from hashlib import md5

from tests import oracle


def recommend(mined, basket, limit=5, min_count=1, score="confidence", ancestors=None):
    """[(item, antecedent, score)], best first, from the rules of the baskets `mined`."""
    offers = []
    rules = oracle.rules(oracle.itemsets(mined, min_count), mined)
    for (antecedent, (item, *others)), (both, left, right) in rules.items():
        measures = {"confidence": Fraction(both, left)}
        measures["lift"] = measures["confidence"] * len(mined) / right
        applies = set(antecedent) <= set(basket) and item not in basket
        itemset = {*antecedent, item}
        is_barred = any((ancestors or {}).get(each) in itemset for each in itemset)
        if applies and not others and not is_barred and measures["lift"] > 1:
            offers.append((-measures[score], -both, len(antecedent), item, antecedent))
    best = {}
    for negated, _, _, item, antecedent in sorted(offers):
        best.setdefault(item, (item, antecedent, float(-negated)))
    return list(best.values())[:limit]


def hidden_item(key, basket):
    return min(basket, key=lambda item: md5(f"{key}|{item}".encode()).hexdigest())


def hit_counts(mined, keyed_baskets, limit, min_count=1, ancestors=None):
    """(trials, covered, hits, popular hits) for (key, basket) pairs."""
    counts = Counter(item for basket in mined for item in set(basket))
    popular = sorted((i for i in counts if counts[i] >= min_count), key=lambda i: (-counts[i], i))
    mined = [with_ancestors(basket, ancestors) for basket in mined]
    outcomes = []
    for key, basket in keyed_baskets:
        if len(set(basket)) > 1:
            hidden = hidden_item(key, basket)
            shown = with_ancestors(set(basket) - {hidden}, ancestors)
            best = recommend(mined, shown, None, min_count, ancestors=ancestors)
            offered = [item for item, _, _ in best if item in counts][:limit]
            others = [item for item in popular if item not in shown][:limit]
            outcomes.append((True, bool(offered), hidden in offered, hidden in others))
    return tuple(sum(outcome[place] for outcome in outcomes) for place in range(4))


def with_ancestors(basket, ancestors):
    return {*basket, *(ancestors[item] for item in basket if item in (ancestors or {}))}


def holding(baskets, items):
    return sum(set(items) <= set(basket) for basket in baskets)
