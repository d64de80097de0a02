"""Choosing among stored rules, their keys, and handing them over as frames and workbooks."""

import json
import shutil
from contextlib import closing
from datetime import date, datetime
from hashlib import md5
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sqlmine
from sqlmine.results.readers import workbook
from tests import oracle
from tests.helpers import baskets_of

SHOP = baskets_of("4×abc, 3×ab, 2×bd, 3×cde, 2×e, ad")
RULES = oracle.rules(oracle.itemsets(SHOP), SHOP)
some_items = st.lists(st.sampled_from("abcde"), max_size=2)


def sides(rows):
    return [(tuple(row.antecedent), tuple(row.consequent)) for row in rows.rows()]


def key_of(antecedent, consequent, segment=None):
    """From the texts that every engine must give the values."""

    def hashed(text):
        return md5(text.encode()).hexdigest()

    joined = ">".join("".join(sorted(map(hashed, side))) for side in (antecedent, consequent))
    return "r" + hashed(joined if segment is None else f"{hashed(segment)}:{joined}")[:16]


def test_filters_agree_with_brute_force(db):
    result = db.mine(SHOP, min_count=1)

    @given(
        some_items, some_items, st.lists(st.sampled_from("abcde"), max_size=1), st.integers(1, 4)
    )
    def check(antecedent, consequent, exclude, least):
        chosen = result.rules(
            antecedent=antecedent,
            consequent=consequent,
            exclude=exclude,
            where=f"basket_count >= {least} OR jaccard = 2",
        )
        assert sorted(sides(chosen)) == sorted(
            (left, right)
            for (left, right), (count, _, _) in RULES.items()
            if set(left) <= set(antecedent or left)
            and set(right) <= set(consequent or right)
            and not {*left, *right} & set(exclude)
            and count >= least
        )

    check()


def test_one_rule_per_itemset_is_the_first_that_passes_in_each_segment(db):
    db.put_by_store({"north": SHOP, None: baskets_of("2×ab, a")}, "TEXT")
    result = db.mine(min_count=1, by="store")
    choice = {"sort": "confidence asc", "consequent": list("abc"), "exclude": "e"}
    every, first = result.rules(**choice).rows(), {}
    assert [row.confidence for row in every] == sorted(row.confidence for row in every)
    for row in every:
        first.setdefault((row.segment, frozenset(row.antecedent + row.consequent)), row.confidence)
    chosen = result.rules(one_per_itemset=True, **choice).rows()
    assert len(chosen) == len(first) < len(every)
    assert first == {
        (r.segment, frozenset(r.antecedent + r.consequent)): r.confidence for r in chosen
    }


def test_the_commands_choose_by_label_and_by_any_column(db, cli):
    rows = [(k, ord(i), i) for k, basket in enumerate(SHOP) for i in basket]
    db.create("lines", "basket INTEGER, item INTEGER, name TEXT", rows)
    result = db.mine(min_count=1, label="name")

    def shown(*arguments):
        return json.loads(cli(*arguments, "--db", db.target, "--format", "json").out)

    found = shown("rules", "lines", "--antecedent", "a", "--consequent", 98, "--sort", "phi ASC")
    assert [(row["antecedent"], row["consequent"], "phi" in row) for row in found] == [
        ([97], [98], True)
    ]
    found = shown("itemsets", "lines", "--where", "size = 3", "--exclude", "a")
    assert [row["labels"] for row in found] == [["c", "d", "e"]]
    assert len(result.rules("a", "lift", 2).rows()) == 2


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--where", "lfit > 2"], 2, 'Did you mean "lift"?'),
        (["--where", "lift"], 2, "true or false"),
        (["--where", "true; DROP TABLE lines"], 2, "one piece of SQL"),
        (["--sort", "lift up"], 2, '"lift asc"'),
        (["--where", "lift > 99"], 0, "no rules that pass --where"),
        (["--consequent", "aa"], 0, 'Did you mean "a"?'),
    ],
)
def test_a_choice_that_gives_nothing_says_why(db, cli, arguments, status, message):
    db.mine(baskets_of("ab, c"), min_count=1)
    outcome = cli("rules", "lines", "--db", db.target, *arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err


def test_a_misspelt_exclusion_and_an_option_of_rules_are_reported(duckdb_db, caplog):
    result = duckdb_db.mine(SHOP, min_count=1)
    assert len(result.rules(exclude="aa")) == len(RULES)
    assert '"aa" is in no itemset' in "\n".join(caplog.messages)
    with pytest.raises(sqlmine.InputError, match="does not apply to itemsets"):
        result.itemsets(consequent="a")


def test_a_key_names_the_same_rule_after_a_refresh(db):
    result = db.mine(baskets_of("2×xy, z"), min_count=1)
    key = key_of("x", "y")
    assert [row.rule_key for row in result.recommend(has="x")] == [key]
    db.insert("lines", [(10, "a"), (10, "b"), (11, "x")])
    result = sqlmine.refresh(db.target, "lines")
    assert db.execute(f"SELECT basket_count FROM lines_measures WHERE rule_key = '{key}'") == [(2,)]
    assert [(row.basket, row.rule_key) for row in result.recommend("lines")] == [(11, key)]
    assert result.baskets(key, missing=True).rows() == [(11, ["x"])]
    with pytest.raises(sqlmine.InputError, match="There is no rule r"):
        result.baskets(key_of("x", "z")).rows()


KEY_TEXTS = {
    "INTEGER": {"-7": "-7", "100": "100"},
    "DECIMAL(20, 10)": {"0.00000015": "15e-6", "100": "100"},
    "DOUBLE PRECISION": {"-0.00001": "-1e-4", "1e20": "1" + "0" * 20, "0": "0", "NaN": "nan"},
    "DATE": {"1970-01-02": "86400000000", "1970-02-01": "2678400000000"},
    "TIMESTAMPTZ": {"1970-01-01 02:00:00.000001+02": "1", "1970-01-02 00:00:00+00": "86400000000"},
}
ODD_SETTINGS = {
    "duckdb": "SET TimeZone = 'Asia/Kolkata'; SET default_order = 'DESC'",
    "postgres": "SET TimeZone = 'Asia/Kolkata'; SET DateStyle = 'SQL, DMY'",
}


@pytest.mark.every_engine
@pytest.mark.parametrize("kind", KEY_TEXTS)
def test_a_key_is_the_same_on_every_engine_under_any_settings(db, kind):
    first, *others = (f"CAST('{text}' AS {kind})" for text in KEY_TEXTS[kind])
    selects = (f"SELECT 1 AS basket, {item} AS item, {first} AS store" for item in (first, *others))
    db.execute(f"CREATE TABLE lines AS {' UNION ALL '.join(selects)}")
    db.mine(min_count=1, by="store")
    texts = list(KEY_TEXTS[kind].values())
    expected = {
        (key_of(*rule, texts[0]),) for rule in oracle.rules(oracle.itemsets([texts]), [texts])
    }
    select = "SELECT rule_key FROM lines_measures"
    assert set(db.execute(select)) == expected
    if db.engine in ODD_SETTINGS:
        with closing(db.connect()) as connection:
            connection.execute(ODD_SETTINGS[db.engine])
            assert set(connection.execute(select).fetchall()) == expected


def test_a_view_without_keys_gains_them_under_a_view_of_the_user(db):
    result = db.mine(SHOP, min_count=1)
    with result.snapshot() as tables:
        columns = list(tables.columns("rules"))
        select = tables.engine.sql.measures_view("lines_rules", columns)
        kept = ", ".join(name for name in tables.columns("measures") if name != "rule_key")
    db.execute(
        f"DROP VIEW lines_measures; CREATE VIEW lines_measures AS SELECT {kept} FROM ({select}) m;"
        """COMMENT ON VIEW lines_measures IS 'sqlmine: measures of "lines" 00000000';"""
        "CREATE VIEW mine AS SELECT * FROM lines_measures"
    )
    key = key_of("a", "b")
    assert sides(result.measures(where=f"rule_key = '{key}'")) == [(("a",), ("b",))]
    sqlmine.refresh(db.target, "lines")
    assert db.execute("SELECT count(*) FROM mine") == [(len(RULES),)]
    assert (key,) in db.execute("SELECT rule_key FROM lines_measures")


def test_a_result_of_the_first_format_serves_keys(tmp_path):
    file = shutil.copy(Path(__file__).parent.parent / "fixtures/format_1.duckdb", tmp_path)
    for result in sqlmine.list_results(file):
        (rule,) = result.rules(sort="rule_key", limit=1)
        assert len(result.baskets(rule.rule_key)) == len(result.baskets(rule.rule_id))


def test_frames_have_labels_and_a_text_to_group_by(db):
    lines = [(1, 1, "milk"), (1, 3, "salt, fine"), (2, 2, "milk"), (2, 3, "salt, fine")]
    db.create("lines", "basket INTEGER, item INTEGER, name TEXT", lines)
    rules = db.mine(min_count=1, label="name").rules
    frame = rules.df()
    assert frame.groupby("antecedent_text").size().to_dict() == {
        '"salt, fine"': 2,
        "milk (1)": 1,
        "milk (2)": 1,
    }
    assert frame["consequent_labels"].tolist() == rules.pl()["consequent_labels"].to_list()
    assert sorted(frame["consequent_labels"])[0] == ["milk"]


def read_sheet(file):
    header, *rows = openpyxl.load_workbook(file).active.iter_rows()
    return [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]


def test_a_workbook_has_typed_cells_and_text_that_stays_text(db, cli):
    names = {"007": "=1+1", "8": "<r>&</r>", "9": "http://example.com"}
    rows = [(2**60, item, name, date(2026, 1, 2)) for item, name in names.items()]
    db.create("lines", "basket BIGINT, item TEXT, name TEXT, day DATE", rows)
    db.mine(min_count=1, label="name", by="day")
    assert cli("rules", "lines", "--db", db.target, "-o", "r.xlsx").status == 0
    sheet = read_sheet("r.xlsx")
    assert len(sheet) == 12
    assert {
        row[name].data_type for row in sheet for name in ("antecedent", "antecedent_labels")
    } == {"s"}
    found = {row["antecedent"].value: row["antecedent_labels"].value for row in sheet}
    assert found.items() >= (names | {"007, 9": "=1+1, http://example.com"}).items()
    first = sheet[0]
    assert (first["segment"].value, first["confidence"].value) == (datetime(2026, 1, 2), 1)
    cli("baskets", "lines", "--rule", first["rule_id"].value, "--db", db.target, "-o", "b.xlsx")
    assert read_sheet("b.xlsx")[0]["basket"].value == str(2**60)


def test_what_a_sheet_cannot_hold_is_refused(duckdb_db, tmp_path, monkeypatch):
    (file := tmp_path / "r.xlsx").write_text("earlier")
    result = duckdb_db.mine([["a", "b", "c" * 40_000]], min_count=1)
    with pytest.raises(sqlmine.LimitError, match="32,767 characters"):
        result.rules.export(file)
    monkeypatch.setattr(workbook, "MOST_ROWS", 1)
    with pytest.raises(sqlmine.LimitError, match="at most 1 rows"):
        result.rules(exclude="c" * 40_000).export(file)
    assert file.read_text() == "earlier"
    result.rules(limit=0).export(file)
    assert read_sheet(file) == []


def test_recommendations_without_keys_gain_them_under_a_view_of_the_user(db):
    result = db.mine(baskets_of("2×xy, x, z"), min_count=1)
    result.recommend("lines", into="offers")
    db.execute("ALTER TABLE offers DROP COLUMN rule_key; CREATE VIEW mine AS SELECT * FROM offers")
    assert [row.rule_key for row in result.recommend("lines", into="offers")] == [key_of("x", "y")]
    assert db.execute("SELECT item FROM mine") == [("y",)]
