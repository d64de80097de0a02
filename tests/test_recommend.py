import json
import random
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sqlmine
from sqlmine.results.readers import offers
from tests import use_oracle
from tests.helpers import baskets_of, small_baskets

SHOP = baskets_of("4×abc, 3×ab, 2×bd, 3×cde, 2×e, af")


def offered(rows):
    assert [row.rank for row in rows] == list(range(1, len(rows) + 1))
    return [(row.item, tuple(row.antecedent), row.score) for row in rows]


def assert_recommends(rows, mined, baskets, **options):
    for key, basket in enumerate(baskets):
        found = offered([row for row in rows if row.basket == key])
        assert found == use_oracle.recommend(mined, basket, **options)


@settings(max_examples=6)
@given(small_baskets, small_baskets, st.integers(1, 4), st.sampled_from(["confidence", "lift"]))
def test_recommendations_are_those_of_brute_force(db, mined, new, limit, score):
    result = db.mine(mined, min_count=2)
    db.put(new, "carts")
    options = {"limit": limit, "score": score}
    assert_recommends(
        result.recommend("carts", **options).rows(), mined, new, min_count=2, **options
    )
    one = result.recommend(has=new[0], **options).rows()
    assert offered(one) == use_oracle.recommend(mined, new[0], min_count=2, **options)


def test_batches_give_the_same_table_and_name_the_rule(db, monkeypatch):
    monkeypatch.setattr(offers, "OFFERS_PER_BATCH", 40)
    result = db.mine(SHOP, min_count=1)
    assert_recommends(result.recommend("lines", into="next_best").rows(), SHOP, SHOP)
    stored = db.execute(
        "SELECT r.antecedent = n.antecedent AND r.consequent[1] = n.item AND r.lift = n.lift"
        " FROM next_best AS n LEFT JOIN lines_rules AS r ON r.rule_id = n.rule_id"
    )
    assert set(stored) == {(True,)}


def test_offers_are_cut_only_where_a_basket_has_enough(db, monkeypatch):
    monkeypatch.setattr(offers, "OFFERS_TO_CUT", 0)
    dice = random.Random(1)
    # With this many items, some share a bit.
    baskets = [[f"i{n}" for n in dice.sample(range(90), dice.randint(1, 9))] for _ in range(120)]
    rows = db.mine(baskets, min_count=2).recommend("lines", limit=3).rows()
    assert_recommends(rows, baskets, baskets, min_count=2, limit=3)


def test_an_unknown_item_is_ignored_and_reported(db, cli):
    result = db.mine(SHOP, min_count=2)
    assert result.recommend(has=["a", "f", "zebra"]).unknown == ["f", "zebra"]
    arguments = ("--db", db.target, "--has", "a", "--has", "zebra", "--format", "json")
    outcome = cli("recommend", "lines", *arguments)
    assert 'Ignored "zebra"' in outcome.err
    assert [row["item"] for row in json.loads(outcome.out)] == ["b", "c"]


def test_a_basket_may_be_given_by_label_or_by_item(db):
    names = {1: "tea", 2: "O'Neil's jam", 3: "salt"}
    lines = [(1, 1), (1, 2), (2, 1), (2, 2), (3, 3)]
    db.create("lines", "basket INT, item INT, name TEXT", [(*it, names[it[1]]) for it in lines])
    result = db.mine(min_count=1, label="name")
    for has in (2, "2", "O'Neil's jam"):
        assert [row.item for row in result.recommend(has=has)] == [1]
    assert "tea" in repr(result.recommend(has=2))


def test_each_basket_gets_the_rules_of_its_own_segment(db):
    stores = {"north": baskets_of("2×ab, c"), None: baskets_of("2×ac, b")}
    columns = "basket INTEGER, item TEXT, store TEXT"
    rows = [(k, i, s) for s, baskets in stores.items() for k, b in enumerate(baskets) for i in b]
    db.create("lines", columns, rows)
    db.create("carts", columns, [(1, "a", "north"), (2, "a", None), (3, "a", "south")])
    result = db.mine(by="store", min_count=1)
    found = [(row.basket, row.segment, row.item) for row in result.recommend("carts").rows()]
    assert found == [(1, "north", "b"), (2, None, "c")]
    assert [row.item for row in result.recommend(has="a", segment="north")] == ["b"]
    assert [row.item for row in result.recommend(has="a", segment="NULL")] == ["c"]
    with pytest.raises(sqlmine.InputError, match=r'--segment.*"north"'):
        result.recommend(has="a")
    with pytest.raises(sqlmine.InputError, match='Did you mean "north"'):
        result.recommend(has="a", segment="nort")


def test_a_source_may_have_other_columns_types_and_layout(db, tmp_path):
    result = db.mine([[7, 8], [7, 8], [9]], min_count=1, where="basket < 10")
    (tmp_path / "carts.csv").write_text("cart,sku\nA,7\nB,07\nC,tea\n")
    rows = result.recommend(tmp_path / "carts.csv", basket="cart", item="sku").rows()
    assert [(row.cart, row.item) for row in rows] == [("A", 8)]
    frame = pa.table({"rank": [50], "skus": [[8.0]]})
    rows = result.recommend(frame, basket="rank", items="skus").rows()
    assert [(row.basket_rank, row.item) for row in rows] == [(50, 7)]


def test_a_wide_table_keeps_the_ranges_that_it_was_mined_with(db):
    columns = "id INTEGER, age INTEGER, plan TEXT"
    db.create("people", columns, [(n, n, "young" if n < 10 else "old") for n in range(20)])
    db.create("joiners", columns, [(1, 15, None), (2, 90, None), (3, 2, None), (4, 95, None)])
    result = sqlmine.mine(db.target, "people", basket="id", columns="age,plan", bins=2, min_count=5)
    found = [row.item for row in result.recommend("joiners").rows()]
    assert found == ["plan=old", "plan=old", "plan=young", "plan=old"]
    for age, plan in [("9.5", "young"), ("10", "old"), ("-3", "young"), ("[10,inf)", "old")]:
        assert [row.item for row in result.recommend(has=f"age={age}")] == [f"plan={plan}"]
    assert result.recommend(has="age=many").unknown == ["age=many"]


def test_a_basket_holds_the_ancestors_of_its_items(db):
    db.create("family", "item TEXT, kind TEXT", [(item, "tea") for item in "abr"])
    result = db.mine(baskets_of("2×ax, 2×bx, 3×y"), hierarchy="family", min_count=3)
    db.put([["r"]], "carts")
    one = result.recommend(has="r")
    assert offered(one.rows()) == offered(result.recommend("carts").rows())
    assert (offered(one.rows()), one.unknown) == ([("x", ("kind=tea",), 1)], [])


def test_temporal_rules_recommend_for_some_events_but_refuse_a_source(db):
    events = [(1, "a", 0), (1, "b", 5), (2, "a", 0), (2, "b", 5), (3, "c", 0)]
    db.create("lines", "basket INTEGER, item TEXT, second INTEGER", events)
    result = db.mine(time="second", within=10, min_count=2)
    assert [row.item for row in result.recommend(has="a")] == ["b"]
    for use in (result.recommend("lines").rows, result.baskets(1).rows):
        with pytest.raises(sqlmine.InputError, match="mined with --time"):
            use()
    with pytest.raises(sqlmine.InputError, match="mined with --time"):
        result.evaluate("lines")


def test_a_second_run_replaces_its_own_table_and_keeps_views_on_it(db, cli):
    result = db.mine(SHOP, min_count=1)
    command = ("recommend", "lines", "lines", "--db", db.target, "--into", "offers")
    assert cli(*command).status == 0
    db.execute("CREATE VIEW ranks AS SELECT max(rank) FROM offers")
    assert cli(*command, "--limit", 1).status == 0
    assert db.execute("SELECT * FROM ranks") == [(1,)]
    renamed = "SELECT basket AS cart, item FROM lines"
    with pytest.raises(sqlmine.InputError, match='view "ranks"'):
        result.recommend(renamed, basket="cart", into="offers")
    db.execute("DROP VIEW ranks")
    assert result.recommend(renamed, basket="cart", into="offers").rows()[0].cart == 0
    assert not any(name.startswith("sqlmine_") for name in db.tables())


def test_no_other_table_is_replaced(db):
    result = db.mine(SHOP, min_count=1)
    result.recommend("lines", into="offers")
    db.execute("ALTER TABLE offers RENAME TO kept")
    for table in ("lines", "LINES", "lines_rules", "lines_measures", "kept"):
        before = sorted(map(str, db.execute(f"SELECT * FROM {table}")))
        with pytest.raises(sqlmine.InputError, match="left as it is"):
            result.recommend("lines", into=table, limit=1)
        assert sorted(map(str, db.execute(f"SELECT * FROM {table}"))) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either"),
        (["lines", "--has", "a"], "either"),
        (["--has", "a", "--into", "x"], "--into needs a SOURCE"),
        (["--has", "a", "--segment", "x"], "mined with --by"),
        (["--has", "a", "--score", "lfit"], 'Did you mean "lift"'),
        (["--has", "a", "--where", "true"], "--where needs a SOURCE"),
        (["lines", "--by", "item"], "without --by"),
        (["lines", "--item", "sku"], 'No column "sku"'),
        (["lines", "--into", "x", "-o", "x.txt"], "Cannot tell the format"),
    ],
)
def test_bad_usage_is_named(duckdb_db, cli, arguments, message):
    duckdb_db.mine(SHOP, min_count=1)
    outcome = cli("recommend", "lines", "--db", duckdb_db.target, *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert "x" not in duckdb_db.tables()


def test_any_measure_can_be_the_score(db, cli):
    result = db.mine(SHOP, min_count=1)
    jaccard = {row.rule_id: row.jaccard for row in result.measures}
    cli("recommend", "lines", "lines", "--db", db.target, "--score", "jaccard", "-o", "r.json")
    rows = json.loads(Path("r.json").read_text())
    assert rows
    assert [row["score"] for row in rows] == [jaccard[row["rule_id"]] for row in rows]


@pytest.mark.parametrize("kind", ["UUID", "DATE", "mood"])
def test_items_of_any_type_are_recommended_and_traced(db, kind):
    a, b, c = {
        "UUID": [f"00000000-0000-0000-0000-00000000000{n}" for n in (1, 2, 3)],
        "DATE": ["2026-01-01", "2026-01-02", "2026-01-03"],
        "mood": ["calm", "glad", "sad"],
    }[kind]
    db.execute("CREATE TYPE mood AS ENUM ('calm', 'glad', 'sad')")
    db.create("lines", f"basket INTEGER, item {kind}", zip([1, 1, 2, 3], [a, b, a, c], strict=True))
    result = db.mine(min_count=1)
    (offer,) = result.recommend("lines").rows()
    assert (offer.basket, str(offer.item)) == (2, b)
    assert result.recommend(has=offer.antecedent).rows() == [offer[1:]]
    assert result.baskets(offer.rule_id, missing=True).rows() == [(2, offer.antecedent)]
    assert result.evaluate("lines").hits == 1


def test_a_column_with_a_value_gets_no_second_one(db):
    columns = "id INTEGER, size TEXT, aisle TEXT"
    rows = [("big", "produce")] * 4 + [("small", "drinks")] * 4 + [("big", "rare")]
    db.create("shop", columns, [(key, *row) for key, row in enumerate(rows)])
    db.create("later", columns, [(7, "big", "drinks"), (8, "big", "rare"), (9, "big", None)])
    result = sqlmine.mine(db.target, "shop", basket="id", columns="size,aisle", min_count=2)
    assert [(row.id, row.item) for row in result.recommend("later")] == [(9, "aisle=produce")]
    assert result.recommend(has=["size=big", "aisle=drinks"]).rows() == []
    for rows in (
        result.recommend("SELECT id, size FROM later"),
        result.recommend("later", columns="size"),
    ):
        assert [(row.id, row.item) for row in rows] == [(key, "aisle=produce") for key in (7, 8, 9)]


def test_a_shared_label_is_refused_and_its_items_are_told_apart(db):
    lines = [(1, 1, "milk"), (1, 3, "tea"), (2, 2, "milk"), (2, 4, "jam")]
    db.create("lines", "basket INTEGER, item INTEGER, name TEXT", lines)
    result = db.mine(min_count=1, label="name")
    with pytest.raises(sqlmine.InputError, match='2 items have the label "milk": 1, 2'):
        result.recommend(has="milk")
    assert "milk (2)" in repr(result.recommend(has="jam"))
    assert [row.item for row in result.recommend(has="milk (2)")] == [4]


def test_a_list_of_baskets_is_a_source(db):
    result = db.mine(baskets_of("2×ab, 2×cd"), min_count=1)
    assert [row[:3] for row in result.recommend([["a"], [], {"d"}])] == [(1, 1, "b"), (3, 1, "c")]
    with pytest.raises(sqlmine.InputError, match="--has"):
        result.recommend(["a", "b"])
