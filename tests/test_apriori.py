"""The miner against worked examples and the oracle, with each of its plans forced in turn."""

import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqlmine.errors import SqlmineError
from sqlmine.queries.macros import _MACROS
from tests import oracle
from tests.helpers import (
    assert_exact,
    baskets_of,
    confidences,
    itemsets_of,
    rules_of,
    small_baskets,
    textbook,
    tune,
)


def measures_of(result):
    return {
        (*row.antecedent, "→", *row.consequent): (row.support, row.confidence)
        for row in result.rules
    }


def test_five_baskets(db):
    result = db.mine(textbook("five"), min_support="30%", min_confidence="50%")
    assert set(itemsets_of(result)) == {
        *[(item,) for item in ("Beer", "Bread", "Milk", "PeanutButter")],
        ("Bread", "PeanutButter"),
    }
    assert measures_of(result) == {
        ("Bread", "→", "PeanutButter"): (0.6, 0.75),
        ("PeanutButter", "→", "Bread"): (0.6, 1),
    }


def test_clothing_levels(db):
    result = db.mine(textbook("clothing"), min_support=0.2)
    levels = [row[:3] for row in result.levels]
    assert levels == [(1, 6, 5), (2, 10, 7), (3, 4, 4), (4, 1, 1)]


def test_diapers(db):
    result = db.mine(textbook("diapers"), min_support=0.4)
    assert measures_of(result)["Diaper", "Milk", "→", "Beer"] == (0.4, 2 / 3)


def test_breakfast(db):
    result = db.mine(textbook("breakfast"), min_support=0.2, min_confidence=0.8)
    assert measures_of(result) == {
        ("Eggs", "Milk", "→", "Bread"): (0.3, 1),
        ("Bread", "Eggs", "→", "Milk"): (0.3, 1),
        ("Milk", "→", "Bread"): (0.4, 0.8),
        ("Bread", "→", "Milk"): (0.4, 1),
    }


@pytest.mark.parametrize("few_candidates", [0, 10**6], ids=["pair bitmaps", "item bitmaps"])
@given(small_baskets, st.integers(1, 4), st.sampled_from([None, 0.1, 0.25]), confidences)
def test_agrees_with_the_oracle(
    db, monkeypatch, few_candidates, baskets, min_count, min_support, min_confidence
):
    tune(monkeypatch, item_bitmap_candidates=few_candidates, few_candidate_blocks=0)
    result = db.mine(
        baskets, min_count=min_count, min_support=min_support, min_confidence=min_confidence
    )
    assert_exact(result, baskets, min_count, min_support or 0, min_confidence)
    assert result.run.baskets == len(baskets)


@given(small_baskets, st.integers(1, 3))
def test_candidates_are_the_itemsets_whose_subsets_are_all_frequent(db, baskets, min_count):
    frequent = oracle.itemsets(baskets, min_count)
    levels = db.mine(baskets, min_count=min_count, no_rules=True).levels.rows()
    for level in levels[1:]:
        assert level.candidates == sum(
            all(items[:i] + items[i + 1 :] in frequent for i in range(level.size))
            for items in oracle.subsets("abcdefg")
            if len(items) == level.size
        )
    assert sum(level.frequent for level in levels) == len(frequent)


sizes = st.none() | st.integers(1, 3)


@given(small_baskets, sizes, sizes, sizes, st.sampled_from([0, 1, 1.5]))
def test_size_limits_and_lift_filter_the_full_result(db, baskets, size, left, right, min_lift):
    result = db.mine(
        baskets,
        min_count=2,
        max_size=size,
        max_antecedent=left,
        max_consequent=right,
        min_lift=min_lift,
    )
    frequent = oracle.itemsets(baskets, 2, max_size=min(size or 9, (left or 9) + (right or 9)))
    assert itemsets_of(result) == frequent
    assert rules_of(result) == {
        (antecedent, consequent): counts
        for (antecedent, consequent), counts in oracle.rules(
            frequent, baskets, 0.1, min_lift
        ).items()
        if len(antecedent) <= (left or 9) and len(consequent) <= (right or 9)
    }


@given(small_baskets, st.integers(1, 30), st.sampled_from([None, 2, 3]))
def test_top_takes_the_highest_count_that_gives_enough(db, baskets, top, max_size):
    everything = oracle.itemsets(baskets, max_size=max_size)
    count = oracle.top_count([n for items, n in everything.items() if len(items) > 1], top)
    result = db.mine(baskets, top=top, max_size=max_size)
    assert result.run.min_count == count
    assert itemsets_of(result) == oracle.itemsets(baskets, count, max_size=max_size)


def test_top_finds_pairs_outside_the_commonest_items(db):
    baskets = [[item] for item in range(40) for _ in range(9)] + [[50, 51]] * 5 + [[52, 53]] * 4
    assert db.mine(baskets, top=1).run.min_count == 5


def test_top_looks_past_a_flood_of_ties(db):
    baskets = [range(100, 160)] * 2 + [range(10)] * 3
    result = db.mine(baskets, no_rules=True)
    assert (result.run.min_count, result.run.itemsets) == (3, 1023)


def test_ties_in_one_segment_do_not_refuse_another_that_is_short_of_top(db):
    stores = {"big": [range(100, 160)] * 2 + [range(5)] * 3, "small": [range(2)] * 2}
    db.put_by_store(stores, "INTEGER")
    result = db.mine(by="store", top=25, min_count=2)
    found = Counter((row.segment, row.basket_count) for row in result.itemsets)
    assert found == {("big", 3): 2**5 - 1, ("small", 2): 2**2 - 1}


AS_ON_LARGE_DATA = {"merge_to_share": 0, "item_bitmap_candidates": 0, "few_candidate_blocks": 0}
# The thresholds that choose each plan.
PLANS = {
    "merged baskets": {"merge_from_baskets": 0, "merge_from_density": 0, "merge_to_share": 1},
    "batches of pairs": {"parallel_pairs": 0, "pairs_per_batch": 30, "pairs_in_array": False},
    "rare partners folded": {"array_slots": 30, "fold_slots": (2, 4), "pairs_per_batch": 30},
    "batches of lines": {"lines_per_batch": 800},
    "narrowed bitmaps": {"narrow_above_blocks": 0},
    "bitmaps of items": {"item_bitmap_candidates": 10**6},
    "bitmaps of pairs": {"parallel_positions": 0, "triples_per_candidate": 0},
    "few candidates": {"few_candidate_blocks": 10**6},
    "all triples": {"triples_per_candidate": 10**6, "parallel_positions": 0},
    "batches of splits": {"splits_per_batch": 200},
    "long baskets aside": {"long_basket": 30},
}


@pytest.mark.parametrize("plan", PLANS)
def test_each_plan_agrees_with_the_oracle(db, plan, monkeypatch):
    tune(monkeypatch, **AS_ON_LARGE_DATA | PLANS[plan])
    dice = random.Random(plan)
    # Enough baskets for bitmaps of several blocks.
    baskets = [dice.choices(range(8), k=dice.randint(0, 7)) for _ in range(2500)]
    if plan == "rare partners folded":
        baskets = baskets[:150]  # so that some shared slots stay below the threshold
    rare = []
    if plan == "long baskets aside":
        rare = [[*range(0, 8, 2), *range(100, 400)]] * 2 + [[1, 2, 3, *range(100, 400)]]
        baskets += [[item] for item in range(100, 400)] * 20
    result = db.mine(baskets + rare, min_count=20, min_confidence=0.3)
    assert plan in result.run.details["plans"]
    # Items from 100 up are in no frequent pair, which spares the oracle their subsets.
    expected = oracle.itemsets(baskets + [[i for i in basket if i < 100] for basket in rare], 20)
    expected |= {(item,): 23 for item in range(100, 400) if rare}
    assert itemsets_of(result) == expected
    assert rules_of(result) == oracle.rules(expected, baskets + rare, 0.3)


@pytest.mark.parametrize("lines_per_batch", [None, 9000])
@pytest.mark.parametrize("consequent", [None, [0, 70, 140]])
def test_transposed_masks_agree_with_the_oracle(
    duckdb_db, monkeypatch, lines_per_batch, consequent
):
    forced = {"mask_from_lines": 0, "unmasked_share": 2, "lines_per_batch": lines_per_batch}
    tune(monkeypatch, **AS_ON_LARGE_DATA | forced)
    dice = random.Random(1)
    # Kits draw on items of every rank, so that partners are in each mask and beyond the last.
    kits = [dice.sample(range(260), 4) for _ in range(60)] + [[0, 70, 140, 5]] * 9
    weights = [1 / (item + 8) for item in range(260)]
    baskets = [
        dice.sample(dice.choice(kits), 3) + dice.choices(range(260), weights, k=dice.randint(0, 4))
        for _ in range(5000)
    ]
    result = duckdb_db.mine(baskets, min_count=6, min_confidence=0.3, consequent=consequent)
    assert "transposed masks" in result.run.details["plans"]
    expected = oracle.itemsets(baskets, 6)
    assert rules_of(result) == {
        sides: counts
        for sides, counts in oracle.rules(expected, baskets, 0.3).items()
        if not consequent or set(sides[1]) <= set(consequent)
    }
    assert consequent or itemsets_of(result) == expected


def test_itemsets_that_share_a_key_are_noticed(db, monkeypatch):
    monkeypatch.setitem(_MACROS, f"{db.engine}__code_key", lambda code: f"CAST({code} AS BIGINT)")
    with pytest.raises(SqlmineError, match="same 64-bit key"):
        db.mine(baskets_of("2×abc"), min_count=2)
    assert db.tables() == {"lines"}
