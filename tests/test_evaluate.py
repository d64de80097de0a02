"""baskets and evaluate: a result, set against baskets."""

import json

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sqlmine
from sqlmine.results.readers import offers
from tests import use_oracle
from tests.helpers import baskets_of, small_baskets
from tests.postgres_server import PASSWORD
from tests.use_oracle import holding, with_ancestors

SHOP = baskets_of("4×abc, 3×ab, 2×bd, 3×cde, 2×e, af")


def rule_id(result, antecedent, consequent):
    sides = (list(antecedent), list(consequent))
    return next(row.rule_id for row in result.rules if (row.antecedent, row.consequent) == sides)


def hits_of(evaluation):
    return evaluation.trials, evaluation.covered, evaluation.hits, evaluation.popular_hits


def assert_recounted(rows, baskets):
    for row in rows:
        left, right = holding(baskets, row.antecedent), holding(baskets, row.consequent)
        both = holding(baskets, row.antecedent + row.consequent)
        assert (row.basket_count, row.antecedent_count, row.consequent_count) == (both, left, right)
        assert row.confidence == (both / left if left else None)
        assert row.lift == (both * len(baskets) / (left * right) if left * right else None)


@settings(max_examples=5)
@given(small_baskets, small_baskets, st.integers(1, 3))
def test_evaluation_is_that_of_brute_force(db, mined, new, limit):
    result = db.mine(mined, min_count=2)
    db.put(new, "later")
    evaluation = result.evaluate("later", limit=limit)
    rows = evaluation.rules.rows()
    assert [(row.rule_id, row.mined_confidence, row.mined_lift) for row in rows] == [
        (row.rule_id, row.confidence, row.lift) for row in result.rules
    ]
    assert_recounted(rows, new)
    assert hits_of(evaluation) == use_oracle.hit_counts(mined, enumerate(new), limit, min_count=2)


def test_trials_in_batches_add_up(db, monkeypatch):
    monkeypatch.setattr(offers, "OFFERS_PER_BATCH", 40)
    evaluation = db.mine(SHOP, min_count=1).evaluate("lines", limit=1)
    assert hits_of(evaluation) == use_oracle.hit_counts(SHOP, enumerate(SHOP), 1)


def test_segments_and_weights_carry_over_but_not_the_filter(db):
    mined = {"north": SHOP, None: baskets_of("3×ae, 2×bc, d"), "gone": baskets_of("ab, c")}
    later = {"north": baskets_of("abc, ab, cde, bd, ae"), None: baskets_of("ae, bc, ab, abc")}
    later["new"] = baskets_of("ab, ab")
    columns = "basket INTEGER, item TEXT, store TEXT, n INTEGER"
    rows = [(k, i, s, 1) for s, baskets in mined.items() for k, b in enumerate(baskets) for i in b]
    db.create("lines", columns, rows)
    rows = [(k, i, s, k) for s, baskets in later.items() for k, b in enumerate(baskets) for i in b]
    db.create("later", columns, rows)
    result = db.mine(by="store", weight="n", where="n = 1", min_count=1)

    evaluation = result.evaluate("later", limit=2)
    expected = []
    for store in {*mined, *later}:
        repeated = [(k, b) for k, b in enumerate(later.get(store, [])) for _ in range(k)]
        rules = [row for row in evaluation.rules if row.segment == store]
        assert bool(rules) == (store in mined)
        assert_recounted(rules, [basket for _, basket in repeated])
        expected.append(use_oracle.hit_counts(mined.get(store, []), repeated, 2))
    assert hits_of(evaluation) == tuple(map(sum, zip(*expected, strict=True)))

    rule = next(row for row in result.rules(with_=["a", "e"]) if row.segment is None)
    behind = result.baskets(rule.rule_id).rows()
    assert behind == [(key, None, 1, ["a", "e"]) for key in range(3)]


def test_a_hidden_item_takes_its_ancestors_with_it(db):
    kinds = {"a": "kind=x", "d": "kind=x", "c": "kind=y", "e": "kind=y"}
    db.create("family", "item TEXT, kind TEXT", [(item, kind[-1]) for item, kind in kinds.items()])
    later = baskets_of("2×abc, 2×ad, 3×ce, 3×bd, 2×ae, 2×cd, 2×ab, b")
    db.put(later, "later")
    evaluation = db.mine(SHOP, hierarchy="family", min_count=2).evaluate("later", limit=1)
    assert_recounted(evaluation.rules.rows(), [with_ancestors(basket, kinds) for basket in later])
    assert hits_of(evaluation) == use_oracle.hit_counts(SHOP, enumerate(later), 1, 2, kinds)


def test_the_baskets_of_a_spatial_rule_are_named_by_their_points(db):
    points = [(0, 0, "a"), (1, 0, "b"), (50, 0, "a"), (90, 0, "c")]
    db.create("points", "x INTEGER, y INTEGER, item TEXT", points)
    result = sqlmine.mine(db.target, "points", near="x,y", radius=2, item="item", min_count=1)
    (row,) = result.baskets(rule_id(result, "a", "b"), missing=True).rows()
    assert (row.x, row.y, row.items) == (50, 0, ["a"])
    assert all(row.lift == row.mined_lift for row in result.evaluate("points").rules)


def test_evaluate_prints_both_hit_rates_and_keeps_a_pipe_clean(db, cli):
    db.mine(SHOP, min_count=2)
    trials, _, hits, popular = use_oracle.hit_counts(SHOP, enumerate(SHOP), 1, min_count=2)
    command = ("evaluate", "lines", "lines", "--db", db.target, "--limit", 1)
    line = f"{hits / trials:.1%} for the rules, {popular / trials:.1%} for the most popular"
    assert line in cli(*command).out
    piped = cli(*command, "--format", "json")
    assert line in piped.err
    assert all(row["lift"] == row["mined_lift"] for row in json.loads(piped.out))


def test_a_source_with_nothing_in_common_is_reported(db, cli):
    db.mine(SHOP, min_count=2)
    db.put([[1], [2]], "later")
    outcome = cli("evaluate", "lines", "later", "--db", db.target)
    assert "None of the rules' items occur in later" in outcome.err
    assert "no hit rate" in outcome.out
    outcome = cli("evaluate", "lines", "later", "--db", db.target, "--where", "basket < 0")
    assert "no baskets in later" in outcome.err


@settings(max_examples=5)
@given(small_baskets)
def test_the_baskets_of_a_rule_are_those_of_brute_force(db, baskets):
    result = db.mine(baskets, min_count=1, max_size=4)
    rules = result.rules.rows()
    for rule in rules[:: len(rules) // 3 + 1]:
        for missing in (False, True):
            assert result.baskets(rule.rule_id, missing=missing).rows() == [
                (key, sorted(set(basket)))
                for key, basket in enumerate(baskets)
                if set(rule.antecedent) <= set(basket)
                and (set(rule.consequent) <= set(basket)) != missing
            ]


def test_the_stored_filter_applies_only_to_the_source_that_was_mined(db, cli):
    result = db.mine(SHOP, min_count=1, where="basket > 2")
    command = ("baskets", "lines", "--db", db.target, "--rule", rule_id(result, "a", "b"))
    keys = [row["basket"] for row in json.loads(cli(*command, "--format", "json").out)]
    assert keys == [3, 4, 5, 6]
    assert "Baskets: 7." in cli(*command, "lines").out
    assert cli(*command, "--missing", "--format", "csv").out.splitlines()[1] == (
        '14,"[""a"", ""f""]"'
    )


def test_baskets_says_what_it_cannot_find(db):
    frame = pa.table({"day": [1, 1], "till": ["x", "x"], "item": ["a", "b"]})
    result = sqlmine.mine(db.target, frame, basket="day,till", item="item", min_count=1)
    rule = rule_id(result, "a", "b")
    with pytest.raises(sqlmine.InputError, match="data frame"):
        result.baskets(rule).rows()
    with pytest.raises(sqlmine.InputError, match="no rule 99"):
        result.baskets(99, source=frame).rows()
    (row,) = result.baskets(rule, source=frame).rows()
    assert row._asdict() == {"day": 1, "till": "x", "items": ["a", "b"]}


def test_every_reader_works_on_a_file_opened_read_only(duckdb_db):
    duckdb_db.mine(SHOP, min_count=2)
    with duckdb.connect(duckdb_db.target, read_only=True) as connection:
        result = sqlmine.open(connection, "lines")
        assert result.recommend(has="a").rows()[0].item == "b"
        assert result.recommend("lines").rows()
        assert len(result.baskets(rule_id(result, "a", "b"))) == 7
        assert result.evaluate("lines").trials == 13
        with pytest.raises(sqlmine.DatabaseError, match="read-only"):
            result.recommend("lines", into="offers")


def test_one_basket_and_one_rule_need_no_right_to_write(postgres_db):
    postgres_db.mine(SHOP, min_count=2, where="basket > 0")
    with postgres_db.connect() as connection:
        connection.execute("SET default_transaction_read_only = on")
        result = sqlmine.open(connection, "lines")
        assert result.recommend(has="a").rows()[0].item == "b"
        assert len(result.baskets(rule_id(result, "a", "b")).rows()) == 6
        with pytest.raises(sqlmine.DatabaseError, match="primary server"):
            result.evaluate("lines")


def test_a_role_that_may_only_select_works_in_temporary_tables(postgres_db):
    db, role = postgres_db, f"reader_{postgres_db.schema}"
    db.mine(SHOP, min_count=2)
    db.server.as_admin(
        f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}';"
        f"GRANT USAGE ON SCHEMA {db.schema} TO {role};"
        f"GRANT SELECT ON ALL TABLES IN SCHEMA {db.schema} TO {role}"
    )
    result = sqlmine.open(db.server.url(db.schema, role), "lines")
    with pytest.raises(sqlmine.DatabaseError, match="temporary tables"):
        result.evaluate("lines")
    db.server.as_admin(f"GRANT TEMPORARY ON DATABASE postgres TO {role}")
    assert hits_of(result.evaluate("lines")) == use_oracle.hit_counts(SHOP, enumerate(SHOP), 5, 2)


@pytest.mark.parametrize("less", [{"antecedent": "c", "consequent": "d"}, {"keep": "maximal"}])
def test_the_popular_baseline_is_from_all_items(db, less):
    db.put_by_store({"north": SHOP, None: baskets_of("3×cd, 4×de, a")}, "TEXT")
    later = "SELECT * FROM lines WHERE basket % 3 <> 0"
    hits = [
        db.mine(min_count=2, by="store", **options).evaluate(later, limit=1).popular_hits
        for options in ({}, less)
    ]
    assert hits[0] == hits[1] > 0


def test_the_baseline_is_from_the_tested_baskets_if_the_mined_ones_are_gone(db, caplog):
    db.put(SHOP, "gone")
    db.put(SHOP, "later")
    result = db.mine(source="SELECT * FROM gone", min_count=2, antecedent="c", consequent="d")
    assert (
        result.evaluate("later", limit=6).popular_hits
        == use_oracle.hit_counts(SHOP, enumerate(SHOP), 6, 2)[3]
    )
    db.execute("DROP TABLE gone")
    assert result.evaluate("later", limit=6).popular_hits >= 12
    assert "cannot be read again" in caplog.text
