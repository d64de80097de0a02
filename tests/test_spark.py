"""Spark gives the tables that the oracle and DuckDB give, and leaves its session as it was."""

import math
import random
import re
import socket
import threading
from datetime import datetime, timedelta, timezone

import pyarrow as pa
import pytest

import sqlmine
from sqlmine import DatabaseError, InputError, LimitError
from sqlmine.engines import Database, Engine
from sqlmine.queries import Query
from tests.databases import ON_SPARK
from tests.helpers import assert_exact, baskets_of, itemsets_of, rules_of, textbook, tune

pytestmark = ON_SPARK

AWKWARD = ["${spark.app.name}", "O'Neil", 'a"b\\', "牛奶", "{x} %s", "", "a", "A"]
SALES = (
    "basket INTEGER, item TEXT, name TEXT, store TEXT, copies INTEGER, price DOUBLE,"
    " sold TIMESTAMP, x DOUBLE, y DOUBLE"
)


def sales(baskets=range(60)):
    rows = []
    for key in baskets:
        dice = random.Random(key)
        items = dice.sample("abcde", dice.randint(1, 3)) + (["a", "f"] if key % 3 == 0 else [])
        for item in items:
            sold = datetime(2026, 3, 8) + timedelta(minutes=dice.randrange(300))
            about = (item.upper(), ["north", None][key % 2], key % 4, dice.randint(1, 8) / 4, sold)
            rows.append((key, item, *about, dice.uniform(0, 30), dice.uniform(0, 30)))
    return rows


def comparable(rows):
    """Rows without what may differ between engines: their order, ids and last digits."""

    def rounded(value):
        return round(value, 8) + 0 if isinstance(value, float) and math.isfinite(value) else value

    found = [
        {name: rounded(value) for name, value in row.items() if name != "rule_id"}
        for row in rows.arrow().to_pylist()
    ]
    assert found
    return sorted(found, key=repr)


@pytest.fixture
def both(spark_db, duckdb_db):
    """Spark and DuckDB, with the same table."""
    for db in (spark_db, duckdb_db):
        db.create("lines", SALES, sales())
    return spark_db, duckdb_db


def test_the_worked_example_and_its_levels(spark_db):
    baskets = textbook("clothing")
    result = spark_db.mine(baskets, min_support=0.2)
    assert_exact(result, baskets, min_support=0.2)
    assert [row[:3] for row in result.levels] == [(1, 6, 5), (2, 10, 7), (3, 4, 4), (4, 1, 1)]
    assert result.run.source_scans == 1
    assert abs(result.runs.rows()[0].started_at - datetime.now(timezone.utc)) < timedelta(minutes=5)
    assert spark_db.execute("SELECT count(*) FROM lines_measures") == [(result.run.rules,)]


def test_tables_of_several_partitions_agree_with_the_oracle(spark_db, monkeypatch):
    monkeypatch.setattr("sqlmine.engines.spark.settings.ONE_TASK_BYTES", 4000)
    monkeypatch.setattr("sqlmine.engines.spark.connection._MOST_FACTORS", 5)
    monkeypatch.setattr("sqlmine.engines.spark.arrow.PAGE_ROWS", 40)
    dice = random.Random(1)
    # Enough baskets for bitmaps of several blocks.
    baskets = [dice.choices(range(8), k=dice.randint(0, 7)) for _ in range(2500)]
    tune(monkeypatch, merge_from_density=1, few_candidate_blocks=0)
    result = spark_db.mine(baskets, min_count=60, min_confidence=0.3)
    assert_exact(result, baskets, 60, min_confidence=0.3)
    counts = [row.basket_count for row in result.itemsets]
    assert len(counts) > 80
    assert counts == sorted(counts, reverse=True)


@pytest.mark.parametrize(
    ("seed", "items", "size", "min_count"),
    [(1, 5, 1500, 20), (2, 30, 200, 2), (3, 6000, 9000, 2)],
    ids=["dense", "sparse", "thousands of items"],
)
def test_random_baskets_agree_with_the_oracle(spark_db, seed, items, size, min_count):
    dice = random.Random(seed)
    baskets = [dice.choices(range(items), k=dice.randint(0, 4)) for _ in range(size)]
    baskets += baskets[: size // 10]
    confidence = dice.choice([0.25, 0.5, 0.6])
    result = spark_db.mine(baskets, min_count=min_count, min_confidence=confidence)
    assert_exact(result, baskets, min_count, min_confidence=confidence)
    assert max(row.size for row in result.itemsets) > 2


def test_text_stays_exact_whatever_the_session_and_the_collation(spark_db):
    session = spark_db.target
    session.sql("CREATE TABLE lines (basket INT, item STRING COLLATE UTF8_LCASE)")
    baskets = [AWKWARD[place : place + 2] for place in range(len(AWKWARD))]
    rows = [(key, item) for key, items in enumerate(baskets) for item in items]
    spark_db.insert("lines", [*rows, (None, "a"), (0, None), rows[0]])
    session.conf.set("spark.sql.parser.escapedStringLiterals", "true")
    try:
        settings = session.conf.getAll
        result = spark_db.mine(min_count=1)
        assert_exact(result, baskets)
        for item in AWKWARD[:3]:
            assert [item] in [row.items for row in result.itemsets(with_=item)]
        assert session.conf.getAll == settings
    finally:
        session.conf.unset("spark.sql.parser.escapedStringLiterals")
    assert "1 row was left out" in result.summary()


@pytest.mark.parametrize(
    "options",
    [
        {"by": "store", "weight": "copies", "value": "price", "label": "name", "keep": "closed"},
        {"top": 6, "consequent": "f", "non_redundant": True, "control_for": "store"},
        {"algorithm": "sampling", "sample": 0.5, "max_size": 2, "significant": 0.05},
        {"algorithm": "partition", "partitions": 2, "max_size": 2},
        {"basket": "store", "time": "sold", "within": "30m", "min_count": 3, "max_size": 2},
        {"basket": None, "near": "x,y", "radius": 2, "max_size": 2},
        {"basket": None, "item": None, "columns": "item,store,price", "max_size": 2},
        {"hierarchy": pa.table({"item": [*"abcdef"], "kind": [*"xxyyzz"]}), "max_size": 2},
    ],
    ids=lambda options: ",".join(options),
)
def test_options_give_the_tables_of_duckdb(both, options):
    threshold = {} if "top" in options else {"min_count": 5}
    on_spark, on_duckdb = (db.mine(**threshold | options) for db in both)
    assert comparable(on_spark.itemsets) == comparable(on_duckdb.itemsets)
    assert comparable(on_spark.measures) == comparable(on_duckdb.measures)


def test_the_readers_give_what_they_give_on_duckdb(both, tmp_path):
    def read(db):
        result = db.mine(min_count=8, max_size=2, label="name")
        (rule,) = result.rules(with_=["A", "f"], sort="phi", limit=1)
        evaluation = result.evaluate("lines", where="basket < 30")
        assert "<html" in result.report(tmp_path / f"{db.engine}.html").read_text()
        tables = [
            result.recommend(has=["f"]),
            result.recommend("lines", into="offers"),
            result.baskets(rule.rule_id),
            evaluation.rules,
        ]
        return [*map(comparable, tables), evaluation.hits, evaluation.popular_hits]

    assert read(both[0]) == read(both[1])


def test_a_frame_of_the_session_is_mined_where_it_is_and_nothing_is_left(spark_db, monkeypatch):
    session = spark_db.target
    frame = session.range(6000).selectExpr("array(id % 2, 2 + id % 3) AS basket").cache()
    fetched, plans = [], []
    to_arrow, scratch = type(frame).toArrow, Database(session)._engine_class.scratch

    def fetch(self):
        fetched.append(to_arrow(self))
        return fetched[-1]

    def make(engine, *arguments, **named):
        table = scratch(engine, *arguments, **named)
        plans.append(session.sql(f"EXPLAIN COST SELECT * FROM {table}").first()[0])
        return table

    monkeypatch.setattr(type(frame), "toArrow", fetch)
    monkeypatch.setattr("sqlmine.engines.spark.Spark.scratch", make)
    monkeypatch.setattr("sqlmine.engines.spark.settings.ONE_TASK_BYTES", 100_000)
    monkeypatch.setattr("sqlmine.engines.spark.connection._MOST_FACTORS", 1)
    result = sqlmine.mine(session, frame, items="basket", min_count=1000)
    assert max(table.num_rows for table in fetched) < 100
    # No work table remembers how it was made, or the planner's guess at its size.
    assert not any(re.search("Join|Aggregate|Range", plan) for plan in plans)
    assert all(re.search(r"sizeInBytes=[\d.]+ (B|KiB|MiB)", plan.split("\n")[1]) for plan in plans)
    assert itemsets_of(result)[1, 4] == 1000
    assert frame.storageLevel.useMemory
    frame.unpersist()
    assert session._jsparkSession.sharedState().cacheManager().isEmpty()
    sqlmine.drop(session, "frame")
    assert spark_db.stored() == set()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"name": "a b"}, InputError, "letters, digits and underscores"),
        ({"threads": 2}, InputError, "spark.executor.cores"),
        ({"where": "nope > 1"}, InputError, "Cannot use --where: .*nope"),
        ({"source": "line"}, InputError, 'Did you mean "lines"'),
        ({"source": "INSERT INTO lines VALUES (1, 'a')"}, InputError, "must only read"),
        ({"source": "SELECT basket, CAST(item AS INT) AS item FROM lines"}, InputError, "cast"),
        ({"name": "mine"}, InputError, '"mine_rules" exists'),
        ({"max_itemsets": 2}, LimitError, "--max-itemsets"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(spark_db, options, error, message):
    spark_db.put(baskets_of("ab, ac"))
    spark_db.execute("CREATE VIEW mine_rules AS SELECT 1 AS one")
    with pytest.raises(error, match=message) as raised:
        spark_db.mine(min_count=1, **options)
    assert "\n" not in str(raised.value)
    assert spark_db.stored() == {"lines", "mine_rules"}


def test_a_refresh_is_exact_even_after_one_that_failed(both, monkeypatch):
    spark, duckdb = both
    options = {"min_count": 8, "max_size": 3, "max_consequent": 1}
    before = rules_of(spark.mine(incremental=True, **options))
    spark.execute("CREATE VIEW strong AS SELECT * FROM lines_rules WHERE lift > 0")
    for db in both:
        db.insert("lines", sales(range(60, 63)))
    stored, execute = spark.stored(), Engine.execute

    def fail_to_switch(engine, statement):
        if statement.startswith("ALTER VIEW"):
            raise DatabaseError("lost")
        return execute(engine, statement)

    with monkeypatch.context() as patch:
        patch.setattr(Engine, "execute", fail_to_switch)
        with pytest.raises(DatabaseError, match="lost"):
            sqlmine.refresh(spark.target, "lines")
    assert spark.stored() == stored
    assert rules_of(sqlmine.open(spark.target, "lines")) == before

    refreshed = sqlmine.refresh(spark.target, "lines")
    assert "in full" not in refreshed.summary()
    assert rules_of(refreshed) == rules_of(duckdb.mine(**options)) != before
    assert spark.execute("SELECT count(*) FROM strong") == [(refreshed.run.rules,)]
    assert rules_of(sqlmine.refresh(spark.target, "lines")) == rules_of(refreshed)
    with pytest.raises(InputError, match='break the view "strong"'):
        sqlmine.drop(spark.target, "lines")


def test_a_running_statement_can_be_cancelled(spark_db):
    with Database(spark_db.target).connect() as engine, engine.transaction():
        stopped = threading.Event()

        def cancel():
            while not stopped.wait(0.3):
                engine.cancel()

        threading.Thread(target=cancel).start()
        try:
            with pytest.raises(DatabaseError, match="cancelled"):
                engine.scratch(
                    "endless", Query.table("SELECT max(hash(id)) FROM range(1000000000000)")
                )
        finally:
            stopped.set()


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_command_line_mines_through_spark_connect(spark_db, spark_server, cli, tmp_path):
    (tmp_path / "lines.csv").write_text("basket,item\n1,7\n1,07\n1,x\n2,7\n2,07\n2,x\n3,7\n")
    name, db = f"{spark_db.schema}.shop", ("--db", spark_server.url)
    columns = ("--basket", "basket", "--item", "item")
    mined = cli("mine", "lines.csv", *db, *columns, "--min-count", 2, "--name", name)
    assert "7 itemsets and 12 rules from 3 baskets" in mined.out, mined.err
    assert_exact(sqlmine.open(spark_server.url, name), [["7", "07", "x"]] * 2 + [["7"]], 2)
    wrong = cli("mine", "SELECT * FROM nowhere", *db, *columns)
    assert (wrong.status, wrong.err.count("\n")) == (2, 1), wrong.err
    assert "`nowhere` cannot be found" in wrong.err
    assert cli("drop", name, *db).status == 0
    assert spark_db.stored() == set()


def test_a_duckdb_can_work_in_spark(duckdb_db, spark_server):
    baskets = [AWKWARD[place : place + 2] for place in range(len(AWKWARD))]
    assert_exact(duckdb_db.mine(baskets, min_count=1, work_in=spark_server.url), baskets)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_connect_server_that_is_down_is_named_without_its_token(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"sc://127.0.0.1:{unused.getsockname()[1]}"
        outcome = cli("list", "--db", f"{address}/;token=hunter2")
    assert outcome.status == 1
    assert f"Cannot connect to {address}" in outcome.err
    assert "hunter2" not in outcome.err
