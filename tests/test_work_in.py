"""--work-in gives the tables of a normal run, and the bulk transfer keeps every value."""

import random
import uuid
from datetime import date, datetime, time, timezone
from decimal import Decimal
from functools import partial

import duckdb
import psycopg
import pyarrow as pa
import pytest
from hypothesis import given, settings

import sqlmine
from sqlmine.engines import Database, Scan
from sqlmine.engines.postgres import transfer as postgres_transfer
from sqlmine.errors import InputError
from sqlmine.queries import Query
from tests.faults import before_statements
from tests.helpers import assert_exact, small_baskets, textbook, tune


def published(db, name, suffixes=("itemsets", "rules")):
    """The column types and rows of a result's tables."""
    tables = {}
    with Database(db.target).connect() as engine, engine.transaction():
        for suffix in suffixes:
            columns = engine.columns(f"SELECT * FROM {name}_{suffix}")
            names = ", ".join(column.name for column in columns if column.name != "rule_id")
            rows = engine.rows(f"SELECT {names} FROM {name}_{suffix}")
            rounded = (
                [f"{value:.10g}" if isinstance(value, float) else value for value in row]
                for row in rows
            )
            tables[suffix] = columns, sorted(map(repr, rounded))
    return tables


def assert_same_as_normal(db, suffixes=("itemsets", "rules"), work_in=":memory:", **options):
    assert db.mine(name="normal", **options).run.rules
    db.mine(name="moved", work_in=work_in, **options)
    assert published(db, "moved", suffixes) == published(db, "normal", suffixes)


@settings(max_examples=5)
@given(baskets=small_baskets)
def test_it_agrees_with_brute_force(postgres_db, baskets):
    assert_exact(postgres_db.mine(baskets, min_count=2, work_in=":memory:"), baskets, 2)


@pytest.mark.parametrize(
    ("item_type", "values"),
    [
        ("size", ["small", "medium", "large"]),
        ("UUID", [str(uuid.UUID(int=number << 126)) for number in (3, 1, 2)]),
        ("DATE", ["9999-01-01", "2024-02-29", "0987-01-01"]),
        ("SMALLINT", ["10", "9", "-1"]),
        ("NUMERIC(6, 2)", ["10.5", "9.25", "-1"]),
        ("DOUBLE PRECISION", ["0.1", "1e300", "-inf"]),
        ("VARCHAR(20)", ['é "a", {b}\\', "NULL", "Z\n"]),
    ],
)
def test_items_and_segments_keep_their_type_and_order(db, item_type, values):
    db.execute("CREATE TYPE size AS ENUM ('small', 'medium', 'large')")
    rows = [(key, item, values[key % 2]) for key in range(6) for item in values[: key + 1]]
    db.create("lines", f"basket INTEGER, item {item_type}, shop {item_type}", rows)
    suffixes = ("itemsets", "rules", "labels")
    assert_same_as_normal(db, suffixes, by="shop", label="shop", min_count=1)


def test_equal_numbers_stay_one_key_and_long_ones_stay_apart(postgres_db):
    keys = ["1.0", "1.00", "9007199254740992", "9007199254740993"]
    postgres_db.create("lines", "basket NUMERIC, item TEXT", zip(keys, "abab", strict=True))
    result = postgres_db.mine(min_count=1, work_in=":memory:")
    assert_exact(result, ["ab", "a", "b"])


@pytest.fixture
def shop(postgres_db):
    draw = random.Random(1)
    rows = [
        (key, item, key % 2, key % 3, Decimal(draw.randrange(7, 13)) / 4, key // 10, key % 10)
        for key in range(120)
        for item in draw.sample("abcde", draw.randint(1, 4))
    ]
    columns = "basket INT, item TEXT, shop INT, times NUMERIC, price NUMERIC, x INT, y INT"
    postgres_db.create("lines", columns, rows)
    postgres_db.create("kinds", "item TEXT, kind TEXT", zip("abcde", "ppqqr", strict=True))
    return postgres_db


OPTIONS = [
    {"top": 8},
    {"min_support": 0.1, "weight": "times", "by": "shop", "where": "price::int > 2"},
    {"min_count": 3, "consequent": "a", "exclude": "e"},
    {"min_count": 3, "hierarchy": "kinds", "value": "price", "keep": "closed"},
    {"min_count": 3, "control_for": "shop", "algorithm": "partition", "partition_by": "x"},
    {"min_count": 3, "basket": "x", "time": "y", "within": 2, "item": "price"},
    {"min_count": 3, "basket": None, "near": "x,y", "radius": 1, "max_size": 2},
    {"min_count": 3, "item": None, "basket": None, "columns": "item,shop,price"},
]


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: " ".join(options))
def test_it_combines_with_other_options(shop, options):
    assert_same_as_normal(shop, **options)


def test_the_work_can_be_done_in_postgres(duckdb_db, postgres_db):
    duckdb_db.put(textbook("clothing"))
    assert_same_as_normal(duckdb_db, work_in=postgres_db.target, min_support=0.2)
    assert postgres_db.tables() == set()


def test_the_server_reads_a_source_of_another_role_once_and_counts_nothing(postgres_db, cli):
    baskets, source = textbook("clothing"), f"{postgres_db.schema}.lines"
    postgres_db.put(baskets)
    postgres_db.server.as_admin(
        f"ALTER TABLE {source} OWNER TO admin; GRANT SELECT ON {source} TO analyst"
    )
    arguments = "lines --basket basket --item item --min-count 4 --work-in work.duckdb --show-sql"
    outcome = cli("mine", *arguments.split(), "--db", postgres_db.target, "--where", "basket > -1")
    result = sqlmine.open(postgres_db.target, "lines")
    assert_exact(result, baskets, 4)
    assert result.run.source_scans == 1
    lines = sum(map(len, baskets))
    found = sum(len(result.table(suffix).rows()) for suffix in ("findings", "related"))
    assert result.run.details["rows_moved"] == (
        lines + result.run.itemsets + result.run.rules + found
    )
    made_on_server = [line for line in outcome.err.splitlines() if "CREATE UNLOGGED" in line]
    assert len(made_on_server) == 4  # itemsets, rules, findings and related items on their way in
    with duckdb.connect("work.duckdb") as work:
        assert work.execute("SHOW ALL TABLES").fetchall() == []


def test_an_empty_source_gives_empty_tables(postgres_db):
    result = postgres_db.mine(["ab"], where="false", work_in=":memory:")
    assert (result.run.baskets, result.rules.rows()) == (0, [])


def test_a_workplace_that_cannot_be_opened_is_named(duckdb_db, tmp_path):
    with pytest.raises(InputError, match=r"Cannot use --work-in: .* Check --work-in"):
        duckdb_db.mine(["ab"], work_in=tmp_path / "no" / "such.duckdb")


def test_values_survive_the_trip_through_postgres(postgres_db, monkeypatch):
    monkeypatch.setattr(postgres_transfer, "_BATCH_ROWS", 2)
    monkeypatch.setattr(postgres_transfer, "_COPY_IN_ROWS", 2)
    instant = datetime(2024, 2, 29, 1, 2, 3, 456, timezone.utc)
    values = {
        "place": [0, 1, 2],
        "a text": ['"é",\\\n\t', "", None],
        "big": [2**63 - 1, -(2**63), None],
        "real": [0.1 + 0.2, float("-inf"), None],
        "exact": [Decimal("12345678901234567890.01"), Decimal("-0.10"), None],
        "flag": [True, False, None],
        "day": [date(1, 1, 1), date(2024, 2, 29), None],
        "clock": [time(1, 2, 3, 4), time(0), None],
        "instant": [instant, instant, None],
        "texts": [["NULL", None, '{"},', ""], None, ["last"]],
        "days": [[], [date(2024, 2, 29)], None],
    }
    table = pa.table(values)
    with Database(postgres_db.target).connect() as engine, engine.transaction():
        engine.work_schema = postgres_db.schema
        engine.execute("SET LOCAL DateStyle = 'German'; SET LOCAL TimeZone = 'Asia/Kolkata'")
        loaded = engine.transfer.load("values", table.to_reader())
        in_order = Query.of("SELECT * FROM {} ORDER BY 1", loaded)
        assert engine.transfer.stream(in_order).read_all().to_pydict() == values


def test_a_stream_keeps_its_order_when_the_server_spills(postgres_db):
    with Database(postgres_db.target).connect() as engine, engine.transaction(memory_limit=600_000):
        select = "SELECT n FROM generate_series(1, 200000) AS n ORDER BY n DESC"
        assert engine.transfer.stream(select).read_all()["n"].to_pylist() == list(
            range(200_000, 0, -1)
        )


@pytest.mark.parametrize(
    ("change", "is_paged"),
    [
        ("DELETE FROM lines WHERE basket BETWEEN 100 AND 400", True),
        ("CREATE TABLE child () INHERITS (lines); INSERT INTO child VALUES (-1, 'a')", False),
        ("ALTER TABLE lines ENABLE ROW LEVEL SECURITY", False),
        (
            "REVOKE SELECT ON lines FROM analyst; GRANT SELECT (basket, item) ON lines TO analyst",
            False,
        ),
    ],
    ids=["empty pages", "inherited", "row security", "column grants"],
)
def test_a_table_is_read_whole_by_pages_or_by_rows(postgres_db, monkeypatch, change, is_paged):
    monkeypatch.setattr(postgres_transfer, "_BATCH_PAGES", 2)
    postgres_db.put(["abc", "ab", "c"] * 300)
    postgres_db.execute(change)
    with Database(postgres_db.target).connect() as engine:
        select = "SELECT basket, item FROM lines AS source"
        scan = Scan(
            Query.table("lines"), partial(Query.of, "SELECT basket, item FROM {} AS source")
        )
        with before_statements(lambda *_: None) as seen:
            rows = engine.transfer.fetch(select, scan)
        assert ("ctid" in seen[-1]) == is_paged
        assert sorted(zip(*rows.to_pydict().values(), strict=True)) == sorted(engine.rows(select))


@pytest.mark.parametrize(("server", "client"), [("UTF8", "LATIN1"), ("WIN1252", "UTF8")])
def test_text_survives_other_encodings(postgres_db, server, client):
    name, baskets = postgres_db.schema, [["café", "ÿ"], ["café", "þý"], ["ÿ", "þý", "café"]]
    postgres_db.server.as_admin(
        f"CREATE DATABASE {name} OWNER analyst ENCODING '{server}' TEMPLATE template0"
    )
    with psycopg.connect(postgres_db.target, dbname=name, client_encoding=client) as connection:
        connection.execute(f"CREATE SCHEMA {name} CREATE TABLE orders (items TEXT[])")
        connection.cursor().executemany("INSERT INTO orders VALUES (%s)", zip(baskets))
        for work_in in (None, ":memory:"):
            result = sqlmine.mine(connection, "orders", items="items", min_count=2, work_in=work_in)
            assert_exact(result, baskets, 2)
        rules = connection.execute("SELECT rule FROM orders_measures").fetchall()
        assert ("{ÿ} -> {café}",) in rules


def test_a_long_run_inside_postgres_mentions_working_elsewhere(db, monkeypatch):
    assert "--work-in" not in db.mine(textbook("five")).summary()
    tune(monkeypatch, long_run_seconds=0)
    assert ("--work-in :memory:" in db.mine().summary()) == (db.engine == "postgres")
    assert "--work-in" not in db.mine(work_in=":memory:").summary()
