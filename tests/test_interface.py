"""The command line and the Python API, as a user meets them."""

import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import sqlmine
from tests.conftest import ROOT
from tests.helpers import assert_exact, baskets_of

BASKETS = baskets_of("3×ab, 2×bc, a")
COLUMNS = {
    "basket": [key for key, basket in enumerate(BASKETS) for _ in basket],
    "item": [item for basket in BASKETS for item in basket],
}
LINES = ("--basket", "basket", "--item", "item")


def test_without_findings_mine_says_so_and_suggests_a_query_of_the_rules(db, cli):
    db.put(BASKETS)
    outcome = cli("mine", "lines", "--db", db.target, *LINES, "--min-support", "30%")
    assert outcome.status == 0
    assert outcome.out.startswith("5 itemsets and 4 rules from 6 baskets")
    assert "Nothing stands out" in outcome.out
    assert "sqlmine rules lines" in outcome.out
    assert "Level 2: 3 candidates, 2 frequent" in outcome.err
    assert len(db.execute(outcome.out.splitlines()[-1])) == 4


def test_rules_itemsets_list_and_drop(db, cli, monkeypatch):
    monkeypatch.setenv("SQLMINE_DB", db.target)
    db.mine([["milk", "tea"]] * 3 + [["tea", "cake"]] * 2 + [["jam"]], min_count=1, name="shop")
    rows = cli("rules", "shop", "--with", "cake", "--sort", "confidence", "--limit", 1).out
    assert rows.splitlines()[-1].split()[1:] == ["cake", "tea", "2", "33.3%", "100%", "1.20"]
    assert "jam" in cli("itemsets", "shop").out
    assert "shop" in cli("list").out
    assert cli("drop", "shop").status == 0
    assert "no results" in cli("list").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("mine", "line", *LINES), 'No table, view or file "line". Did you mean "lines"?'),
        (("mine", "lines", *LINES[:3], "itme"), 'No column "itme" in lines. Did you mean "item"?'),
        (("mine", "lines"), "--basket"),
        (("mine", "gone.csv", *LINES), "gone.csv"),
        (("mine", "lines", *LINES, "--min-support", "5"), "--min-count"),
        (("mine", "lines", *LINES, "--min-confidence", "50"), "from 0 to 1"),
        (("mine", "lines", *LINES, "--memory-limit", "lots"), "such as 4GB"),
        (("mine", "lines", *LINES, "--where", "price > 1"), "price"),
        (("mine", "lines", *LINES, "--where", "item = "), "not valid SQL"),
        (("mine", "lines", *LINES, "--where", "CAST(item AS INTEGER) > 1"), "Cannot read lines"),
        (("mine", "lines", *LINES, "--where", "true; DROP TABLE lines"), "without a semicolon"),
        (("mine", "lines", *LINES, "--where", "true) OR (true"), "not valid SQL"),
        (("mine", "DELETE FROM lines RETURNING *", *LINES), "must only read"),
        (
            ("mine", "WITH d AS (DELETE FROM lines RETURNING *) SELECT * FROM d", *LINES),
            "only read",
        ),
        (("mine", "lines", *LINES, "--name", "nowhere.shop"), 'no schema "nowhere"'),
        (("mine", "lines", *LINES, "--within", "1 day"), "--within needs --time"),
        (("mine", "lines", *LINES, "--no-rules", "--non-redundant"), "cannot be combined"),
        (("rules", "linse"), 'Did you mean "lines"?'),
        (("rules", "lines", "--sort", "lfit"), 'Did you mean "lift"?'),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(db, cli, arguments, message):
    result = db.mine(BASKETS, min_count=2)
    outcome = cli(*arguments, "--db", db.target)
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.splitlines()[-1].startswith("Error: ")
    assert message in outcome.err.splitlines()[-1]
    assert_exact(result, BASKETS, min_count=2)


@pytest.mark.parametrize(
    ("address", "message"),
    [("typo.duckdb", "There is no database"), ("mysql://me:hunter2@localhost/x", "Cannot use")],
)
def test_a_wrong_database_is_named_and_not_created(cli, tmp_path, address, message):
    outcome = cli("mine", "lines", *LINES, "--db", address)
    assert outcome.status == 2
    assert message in outcome.err
    assert "hunter2" not in outcome.err
    assert list(tmp_path.iterdir()) == []


def test_a_misspelt_keyword_gets_a_suggestion():
    with pytest.raises(sqlmine.InputError, match='Did you mean "min_support"'):
        sqlmine.mine(":memory:", "lines", minsupport=0.1)


def test_views_queries_and_filters(db):
    db.put([*BASKETS, "xy"])
    db.execute("CREATE VIEW few AS SELECT * FROM lines WHERE basket < 6")
    for source, where in [
        ("few", None),
        ("SELECT * FROM lines WHERE basket < 6; ", None),
        ("LINES", "item NOT LIKE 'x%' AND item <> 'y' -- a comment"),
    ]:
        assert_exact(db.mine(source=source, where=where, min_count=1), BASKETS)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_data_frames(db, frame):
    assert_exact(db.mine(source=frame(COLUMNS), min_count=1), BASKETS)


def test_a_parquet_file_names_the_result(db, tmp_path):
    pyarrow.parquet.write_table(pa.table(COLUMNS), tmp_path / "it's.parquet")
    assert_exact(db.mine(source=tmp_path / "it's.parquet", min_count=1), BASKETS)
    assert sqlmine.open(db.target, "it's").run.rules == 4


def test_rows_come_in_every_form(db):
    rules = db.mine(BASKETS, min_count=2).rules
    expected = [row._asdict() for row in rules.rows()]
    assert len(expected) == len(rules) == 4
    assert rules.arrow().to_pylist() == expected
    for row in expected:
        row |= {f"{side}_text": ", ".join(row[side]) for side in ("antecedent", "consequent")}
    assert rules.df().to_dict("records") == rules.pl().to_dicts() == expected


def test_a_result_in_memory_stays_readable():
    result = sqlmine.mine(":memory:", pa.table(COLUMNS), basket="basket", item="item", min_count=1)
    assert_exact(result, BASKETS)


def test_items_stay_text_in_a_notebook_and_a_terminal(duckdb_db, cli):
    result = duckdb_db.mine([["<i>", "[red]x", "\x1b[2J"], [*"abc"], [*"def"]] * 40, min_count=1)
    for page in (result._repr_html_(), result.rules(with_="<i>")._repr_html_()):
        assert "&lt;i&gt;" in page
        assert "<i>" not in page
    for command in ("rules", "findings", "related"):
        shown = cli(command, "lines", "--db", duckdb_db.target).out
        assert "[red]x" in shown
        assert "\x1b" not in shown


def test_show_sql_prints_the_statements(duckdb_db, cli):
    duckdb_db.put(BASKETS)
    outcome = cli("mine", "lines", "--db", duckdb_db.target, *LINES, "--show-sql")
    assert "GROUP BY" in outcome.err
    assert "GROUP BY" not in outcome.out


def test_the_example_runs_twice_and_spares_a_users_table(db, cli):
    for _ in range(2):
        assert "charcoal" in cli("example", "--db", db.target).out
    db.create("grocery_orders", "note TEXT", [("mine",)])
    assert cli("example", "--db", db.target).status == 2


def test_help_loads_no_engine():
    loaded = "import sys, sqlmine.cli; print({'duckdb', 'sqlglot', 'jinja2'} & set(sys.modules))"
    printed = subprocess.check_output([sys.executable, "-c", loaded], cwd=ROOT, text=True)
    assert printed == "set()\n"


def test_mining_a_table_and_printing_its_findings_loads_no_frame_library(duckdb_db):
    duckdb_db.put([["a", "b"]] * 40 + [["c", "d"]] * 40 + [["e", "f"]] * 40)
    script = f"""
import sys, sqlmine, sqlmine.cli
db = {duckdb_db.target!r}
sqlmine.mine(db, "lines", basket="basket", item="item")
sqlmine.cli.run_command([*"mine lines --basket basket --item item --label item --db".split(), db])
print({{"pyarrow", "pandas", "numpy"}} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert "a + b" in printed and printed.endswith("\nset()\n")


def test_megabytes_of_rules_come_back_whole(db):
    basket = [f"{letter * 40}\n" for letter in "abcdefgh"]
    assert_exact(db.mine([basket], min_count=1), [basket])
