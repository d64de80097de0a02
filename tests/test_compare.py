"""compare: exact counts, honest intervals and tests, and what the screen makes of them."""

import csv
import io
from random import Random

import numpy as np
import pyarrow
import pytest
import statsmodels.api as statsmodels
from hypothesis import example, given, settings
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportions_ztest

import sqlmine
from sqlmine import InputError
from sqlmine.results.comparing import counting
from tests.customer_shops import Shop
from tests.helpers import baskets_of

SIDES = {"a": "NOT late", "b": "late"}
MEASURES = ("basket_count", "antecedent_count", "confidence", "lift")
COLUMNS = "basket INTEGER, item TEXT, customer INTEGER, late BOOLEAN, store TEXT, weight INTEGER"


def random_baskets(seed, baskets):
    """(items, customer, late, store, weight). Two customers have most of them."""
    dice = Random(seed)
    customers = [None, *range(30), *[30] * 8, *[31] * 50]
    return [
        (
            {item for item in "abcd" if dice.random() < (0.3 if (customer or 0) % 2 else 0.7)},
            customer,
            dice.choice([True, True, False, False, None]),
            dice.choice(["north", "north", None]),
            dice.choice([0, 1, 1, 1, 2, 5]),
        )
        for customer in dice.choices(customers, k=baskets)
    ]


def put(db, baskets):
    rows = [
        (key, item, *rest) for key, (items, *rest) in enumerate(baskets) for item in items or [None]
    ]
    db.create("lines", COLUMNS, rows)


def check_against_statsmodels(row, baskets, options):
    """Gives the method that the row's interval agrees with, if it has one."""
    units = [
        (items, -1 - key if customer is None else customer, late)
        for key, (items, customer, late, store, weight) in enumerate(baskets)
        for _ in range(weight if "weight" in options else 1)
        if late is not None and getattr(row, "segment", store) == store
    ]
    given = np.array([set(row.antecedent) <= items for items, *_ in units], bool)
    then = np.array([set(row.consequent) <= items for items, *_ in units], bool)
    customer, late = (np.array([unit[place] for unit in units]) for place in (1, 2))
    samples = []
    for side, is_on in (("b", late == 1), ("a", late == 0)):
        both, left, right = (int((is_on & each).sum()) for each in (given & then, given, then))
        lift = both * is_on.sum() / (left * right) if left and right else None
        assert [getattr(row, f"{side}_{name}") for name in MEASURES] == pytest.approx(
            [both, left, both / left if left else None, lift]
        )
        if "customer" in options and left:
            worth = left**2 / (np.unique(customer[is_on & given], return_counts=True)[1] ** 2).sum()
        else:
            worth = left
        samples.append((both, left, worth))
    interval = (row.difference_low, row.difference_high)
    if not all(left for _, left, _ in samples):
        assert (row.difference, *interval, row.q_value, row.changed) == (None,) * 5
        return None
    assert row.difference == pytest.approx(row.b_confidence - row.a_confidence)
    is_large = all(worth >= 10 and 5 <= both <= left - 5 for both, left, worth in samples)
    if "customer" in options and is_large:
        model = statsmodels.OLS(then[given] * 1.0, statsmodels.add_constant(late[given] * 1.0))
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": customer[given] + len(baskets)})
        assert interval == pytest.approx(tuple(fit.conf_int()[1]), abs=1e-9)
        return "cluster"
    counts = [count for both, left, worth in samples for count in (both / left * worth, worth)]
    assert interval == pytest.approx(confint_proportions_2indep(*counts, "newcomb"), abs=1e-7)
    return "newcombe"


@pytest.mark.parametrize("customer", [{}, {"customer": "customer"}], ids=["baskets", "customers"])
@settings(max_examples=max(settings().max_examples // 15, 1))
@example(seed=1, size=300, more=True)
@given(seed=st.integers(0, 10**6), size=st.sampled_from([25, 300]), more=st.booleans())
def test_every_rule_is_counted_on_both_sides(db, customer, seed, size, more):
    baskets = random_baskets(seed, size)
    options = customer | ({"by": "store", "weight": "weight"} if more else {})
    put(db, baskets)
    result = db.mine(min_count=2, **options)
    rows = result.compare(**SIDES).rows()
    assert len(rows) == result.run.rules
    for row in rows:
        check_against_statsmodels(row, baskets, options)


def test_intervals_allow_for_customers_on_both_sides(db, monkeypatch):
    monkeypatch.setattr(counting, "_WIDTHS", (1, 2))
    monkeypatch.setattr(counting, "_OCCURRENCES_PER_BATCH", 10_000)
    baskets = random_baskets(1, 700)
    baskets += [
        (items, Random(key).randrange(32, 200), *rest)
        for key, (items, _, *rest) in enumerate(baskets * 2)
    ]
    put(db, baskets)
    rows = db.mine(min_count=2, customer="customer").compare(**SIDES).rows()
    methods = {check_against_statsmodels(row, baskets, ["customer"]) for row in rows}
    assert "cluster" in methods


def test_q_values_are_those_of_benjamini_and_hochberg(duckdb_db):
    # With each antecedent equally common on both sides, the test is the usual one of two shares.
    early = baskets_of("90×ab, 10×a, 50×cd, 50×c, 30×ef, 70×e, 100×gh, 500×ij, 500×i")
    late = baskets_of("40×ab, 60×a, 60×cd, 40×c, 45×ef, 55×e, 100×gh, 100×ij, 900×i")
    result = duckdb_db.mine(early + late, min_count=5, consequent=list("bdfhj"))
    rows = result.compare(a=f"basket < {len(early)}", b=f"basket >= {len(early)}").rows()
    assert ["".join(row.antecedent + row.consequent) for row in rows] == [
        "ij",
        "ab",
        "ef",
        "cd",
        "gh",
    ]
    tails = [
        proportions_ztest([row.a_basket_count, row.b_basket_count], [row.a_antecedent_count] * 2)[1]
        for row in rows[:-1]
    ]
    expected = multipletests([*tails, 1], method="fdr_bh")[1]
    assert [row.q_value for row in rows] == pytest.approx(expected, rel=1e-6, abs=0)
    assert [row.changed for row in rows] == ["rule", "rule", "rule", None, None]


def test_random_halves_of_the_customers_rarely_differ():
    alarms = naive_alarms = 0
    for seed in range(2):
        shop = Shop.seeded(seed, items=12, fussiness=1 + 3 * seed)
        result = shop.mine()
        for share in (0.5, 0.5, 0.5, 0.5, 0.1):
            lines = shop.lines(late=shop.some_customers(share))
            alarms += result.compare(lines, **SIDES, limit=1).rows()[0].q_value <= 0.05
        lines = shop.lines(late=shop.some_customers(0.5), customer=np.arange(len(shop.late)))
        naive_alarms += result.compare(lines, **SIDES, limit=1).rows()[0].q_value <= 0.05
    assert alarms <= 1
    assert naive_alarms == 2


def test_planted_changes_come_first_and_each_only_once():
    shop = Shop.seeded(5, customers=800, items=12)
    holds, late = shop.holds, shop.late
    holds["tea"], holds["gin"] = shop.sometimes(0.1), shop.sometimes(0.1)
    holds["lemon"] = shop.sometimes(np.where(holds["tea"], np.where(late, 0.7, 0.2), 0.03))
    holds["tonic"] = shop.sometimes(np.where(holds["gin"], np.where(late, 0.4, 0.7), 0.03))
    holds["ice"] = shop.sometimes(np.where(late, 0.3, 0.1))
    answer = shop.mine(max_consequent=1).compare(shop.lines(), **SIDES)
    titles = [text.title for _, text in answer.digest.findings]
    assert titles[:2] == ["Stronger in b: tea → lemon", "Weaker in b: gin → tonic"]
    assert titles[2] == "Commoner in b: ice"
    for _, (title, body) in answer.digest.findings[3:]:
        assert " → " not in title or body.endswith("may be chance.")
    to_ice = [row.changed for row in answer.rows() if row.consequent == ["ice"] and row.changed]
    assert len(to_ice) > 20 and set(to_ice) == {"consequent"}


def test_a_kit_is_one_change_and_two_ways_to_one_item_are_two():
    shop = Shop.seeded(6, customers=500, items=3)
    holds, late = shop.holds, shop.late
    grilling = late & shop.sometimes(0.15)
    for item in ("beer", "buns", "coal", "steak"):
        holds[item] = shop.sometimes(np.where(grilling, 0.8, 0.04))
    holds["tea"], holds["oats"] = shop.sometimes(0.06), shop.sometimes(0.06)
    holds["milk"] = shop.sometimes(np.where(late & (holds["tea"] | holds["oats"]), 0.8, 0.3))
    answer = shop.mine(max_size=2, min_confidence=0.2).compare(shop.lines(), **SIDES)
    titles = [title for _, (title, body) in answer.digest.findings if "may be chance" not in body]
    (kit,) = [title for title in titles if "→" in title and "coal" in title]
    assert all(item in kit for item in ("beer", "buns", "steak"))
    others = {title for title in titles if "→" in title} - {kit}
    assert others == {"Stronger in b: tea → milk", "Stronger in b: oats → milk"}


@pytest.fixture
def changed(db):
    """Tea came with lemon in a quarter of the early baskets, and in three quarters of the late."""
    early, late = baskets_of("20×tl, 60×t, 80×m"), baskets_of("60×tl, 20×t, 80×m")
    put(db, [(items, key, key >= 160, "north", 1) for key, items in enumerate(early + late)])
    return db


@pytest.mark.parametrize("db", ["duckdb"], indirect=True)
def test_sides_that_cannot_be_compared_are_refused(changed):
    result = changed.mine(min_count=5)
    for sides, message in [
        ({"a": "basket <= 7", "b": "basket >= 7"}, "share baskets, such as 7,"),
        ({"a": "item = 't'", "b": "item = 'l'"}, "share baskets, such as 0,"),
        ({"a": "late", "b": "basket < 0"}, "No basket meets --b"),
        ({"a": "basket", "b": "late"}, "--a must be true or false"),
        ({"a": "late", "b": "NOT lat"}, 'Cannot use --b: no column "lat"'),
        ({"a": "late; DROP TABLE lines", "b": "late"}, "--a must be one piece of SQL"),
    ]:
        with pytest.raises(InputError, match=message):
            result.compare(**sides)


@pytest.mark.parametrize("db", ["duckdb"], indirect=True)
def test_it_says_when_the_rules_were_mined_on_one_side(changed):
    assert "were mined" not in changed.mine(min_count=5).compare(**SIDES).summary()
    answer = changed.mine(min_count=5, where="basket < 150").compare(**SIDES)
    assert "mined on side a alone" in answer.summary()
    assert (answer.rows()[0].a_basket_count, answer.rows()[0].b_basket_count) == (20, 60)
    result = changed.mine(source="SELECT * FROM lines WHERE late", min_count=5, name="late")
    assert "mined on side b alone" in result.compare("lines", **SIDES).summary()


def test_into_replaces_only_a_table_of_its_own(changed):
    result = changed.mine(min_count=5)
    result.compare(**SIDES, into="differences")
    result.compare(a="late", b="NOT late", into="differences", limit=1)
    assert changed.execute("SELECT difference, changed FROM differences") == [(-0.5, "rule")]
    with pytest.raises(InputError, match="is no table of compared rules"):
        result.compare(**SIDES, into="lines")
    with pytest.raises(InputError, match="is no table of substitutes"):
        result.substitutes(into="differences")


@pytest.mark.parametrize("command", ["compare", "recommend"])
def test_into_shows_nothing_that_the_rules_hid(postgres_db, command):
    db = postgres_db
    db.execute(f"ALTER DEFAULT PRIVILEGES IN SCHEMA {db.schema} GRANT SELECT ON TABLES TO PUBLIC")
    result = db.mine(baskets_of("9×ab"), min_count=1)
    sides = {"a": "basket < 4", "b": "basket >= 4"}
    asked = sides if command == "compare" else {"source": "lines"}
    getattr(result, command)(**asked, into="shown")
    db.execute("REVOKE ALL ON lines_rules FROM PUBLIC")
    getattr(result, command)(**asked, into="hidden")
    select = "SELECT has_table_privilege('public', %s, 'SELECT')"
    assert [db.execute(select, [name]) for name in ("shown", "hidden")] == [[(True,)], [(False,)]]


def test_the_command_reads_a_file_with_labels_and_segments(cli, tmp_path):
    early, late = baskets_of("20×12, 60×1, 80×3"), baskets_of("60×12, 20×1, 80×3")
    names = {"1": "tea", "2": "lemon", "3": "milk"}
    lines = [
        f"{key},{item},{names[item]},{store},{2025 + (key >= 160)}-03-01,{key % 50}"
        for store in ("north", "south")
        for key, basket in enumerate(early + (late if store == "north" else early))
        for item in basket
    ]
    (tmp_path / "till.csv").write_text("\n".join(["bill,sku,title,store,day,card", *lines]))
    options = ["--basket", "bill", "--item", "sku", "--label", "title", "--by", "store"]
    assert cli("mine", "till.csv", *options).status == 0
    command = ["compare", "till", "--a", "day < '2026-01-01'", "--b", "day >= '2026-01-01'"]
    shown = cli(*command).out
    assert "Of 4 rules, 1 differs clearly between 320 baskets in a and 320 in b" in shown
    assert "assume that baskets are independent" in shown
    assert " 1. [north] Stronger in b: tea → lemon" in shown
    assert "habits of each card" in cli(*command, "--customer", "card").out
    assert "none differs" in cli(*command, "--segment", "south").out
    by_store = cli("compare", "till", "--a", "store = 'north'", "--b", "store = 'south'").out
    assert "None of 4 rules could be tested" in by_store
    rows = list(csv.DictReader(io.StringIO(cli(*command, "--format", "csv").out)))
    assert len(rows) == 4
    assert (rows[0]["segment"], rows[0]["difference"]) == ("north", "0.5")
    assert "lemon" in rows[0]["consequent_labels"]
    assert cli(*command, "-o", "till.csv").status == 2


def test_the_rows_of_a_wide_table_are_compared():
    rows = {"plan": ["gold"] * 200, "left": [True] * 60 + [False] * 130 + [True] * 10}
    frame = pyarrow.table(rows | {"Is New": [True] * 100 + [False] * 100})
    result = sqlmine.mine(":memory:", frame, columns=["plan", "left"], min_count=5, name="plans")
    first = result.compare(frame, a='NOT "Is New"', b="Is New").rows()[0]
    assert (first.consequent, first.a_confidence, first.b_confidence) == (["left"], 0.1, 0.6)
    assert first.changed == "consequent"  # every row has the antecedent


def test_results_whose_baskets_overlap_are_refused(duckdb_db):
    duckdb_db.create(
        "lines", "item TEXT, x INTEGER, y INTEGER", [("a", 0, 0), ("b", 0, 1), ("a", 9, 9)]
    )
    result = duckdb_db.mine(basket=None, near=["x", "y"], radius=2, min_count=1)
    for ask in (result.substitutes, lambda: result.compare(a="y = 0", b="y = 1")):
        with pytest.raises(InputError, match="mined with --near"):
            ask()
