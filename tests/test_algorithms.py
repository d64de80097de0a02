"""Sampling and Partition: their worked examples, their scans, and the same tables as Apriori."""

import random
import re
from importlib import import_module
from math import exp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqlmine.engines import Database
from sqlmine.errors import InputError, LimitError
from sqlmine.mining.baskets import Lines
from sqlmine.queries import Query
from sqlmine.spec.source import SourceSpec
from tests import oracle
from tests.helpers import assert_exact, baskets_of, itemsets_of, small_baskets, textbook, tune

sampling = import_module("sqlmine.mining.algorithms.sampling")

ALGORITHMS = {
    "sampling": {"algorithm": "sampling", "sample": 0.3},
    "partition": {"algorithm": "partition", "partitions": 2},
    "partition-by": {"algorithm": "partition", "partition_by": "day % 2"},
}


def random_baskets(count, items="abcdefg", seed=0):
    rng = random.Random(seed)
    return [rng.sample(items, rng.randint(1, 5)) for _ in range(count)]


def drawn(db, baskets, share, seed):
    """The numbers of the baskets that a seed draws."""
    keys = ", ".join(f"({key})" for key in range(baskets))
    lines = Lines(f"(SELECT * FROM (VALUES {keys}) AS keys (basket_1))", ["basket_1"], SourceSpec())
    with Database(db.target).connect() as engine:
        lots = engine.rows(engine.sql.lines_with_lots(lines, seed, sampling.LOTS))
    return {key for key, lot in lots if lot < share * sampling.LOTS}


def statements_of(capsys):
    return capsys.readouterr().err.split(";\n\n")


def made_from(statements, source):
    """The labels of the work tables that were made straight from those whose names match."""
    return [
        made[1]
        for statement in statements
        if (made := re.match(r'CREATE \w+ TABLE \S*sqlmine_\w{12}_\d+_(\w+)"? AS', statement))
        and re.search(rf"FROM \S*{source}\b", statement)
    ]


def counting_scans(statements, table=r"sqlmine_\w+_baskets"):
    """How often bitmaps were built from a table: what counting larger itemsets starts with."""
    return sum(label in ("positions", "bitmaps") for label in made_from(statements, table))


def test_sampling_the_first_two_of_five_baskets(db, capsys):
    seed = next(seed for seed in range(500) if drawn(db, 5, 0.4, seed) == {0, 1})
    options = {"sample": 0.4, "sample_support": 0.1, "seed": seed, "show_sql": True}
    result = db.mine(textbook("five"), algorithm="sampling", min_support=0.2, **options)
    assert_exact(result, textbook("five"), min_support=0.2)
    sample = result.run.details["sample"]
    assert (sample["baskets"], sample["potentially_large"], sample["border"]) == (2, 7, 2)
    assert result.run.details["scans"] == counting_scans(statements_of(capsys)) == 2


def test_a_derived_sample_meets_its_bound_and_needs_one_scan(db, capsys, monkeypatch):
    tune(monkeypatch, merge_to_share=0)
    baskets = random_baskets(6000, "abcde")
    result = db.mine(baskets, algorithm="sampling", min_count=1500, show_sql=True)
    assert_exact(result, baskets, 1500)
    sample = result.run.details["sample"]
    slack = (1 - 1500 / 6000) / 4
    assert exp(-(slack**2) * sample["share"] * 1500 / 2) == pytest.approx(1e-4)
    assert sample["baskets"] == pytest.approx(sample["share"] * 6000, rel=0.1)
    assert sample["missed"] == 0
    assert result.run.details["scans"] == counting_scans(statements_of(capsys)) == 1


def test_a_sample_that_misses_everything_needs_two_scans(db, capsys):
    baskets = baskets_of("3×abcdef, 2×abcg, g")
    result = db.mine(baskets, algorithm="sampling", sample=1e-9, min_count=2, show_sql=True)
    assert_exact(result, baskets, 2)
    assert result.run.details["sample"]["missed"] == result.run.itemsets
    assert counting_scans(statements_of(capsys)) <= result.run.details["scans"] == 2


def test_the_seed_decides_which_whole_baskets_are_drawn(db):
    samples = [drawn(db, 400, 0.5, seed) for seed in (0, 1, 2, 1)]
    assert samples[1] == samples[3]
    assert all(70 < len(samples[a] & samples[b]) < 130 for a, b in [(0, 1), (0, 2), (1, 2)])
    baskets = random_baskets(400)
    options = {"sample": 0.5, "sample_support": 0.1, "seed": 1}
    sample = db.mine(baskets, algorithm="sampling", min_count=50, **options).run.details["sample"]
    assert sample["baskets"] == len(samples[1])
    in_sample = oracle.itemsets([baskets[key] for key in samples[1]], 20)
    assert sample["potentially_large"] == len(in_sample)


@pytest.mark.parametrize("options", [{}, {"consequent": "a"}])
def test_an_exploding_border_is_counted_level_by_level(db, monkeypatch, options):
    tune(monkeypatch, border_limit=25)
    baskets = random_baskets(60)
    expected = itemsets_of(db.mine(baskets, min_count=2, **options))
    result = db.mine(algorithm="sampling", sample=1e-9, min_count=2, **options)
    assert itemsets_of(result) == expected
    assert "border exploded" in result.summary()


def test_a_sample_with_too_many_itemsets_is_given_up(db):
    baskets = [[f"i{n}" for n in range(start, start + 40) if n % 20 != start] for start in (0, 39)]
    baskets += [[f"i{n}"] for n in range(80)] * 2
    options = {"sample": 0.999, "sample_support": 0.001}
    result = db.mine(baskets, algorithm="sampling", min_count=3, **options)
    assert {len(items) for items in itemsets_of(result)} == {1}
    assert "sample has too many itemsets" in result.summary()


def test_a_small_sample_of_clothing(db):
    result = db.mine(textbook("clothing"), algorithm="sampling", sample=0.2, min_count=4)
    assert_exact(result, textbook("clothing"), 4)
    assert result.run.details["scans"] <= 2


def test_a_low_count_is_not_worth_sampling(db):
    result = db.mine(textbook("clothing"), algorithm="sampling", min_count=4)
    assert_exact(result, textbook("clothing"), 4)
    assert "a safe sample would hold most" in result.summary()


def test_partition_of_five_baskets_into_two_and_three(db, capsys):
    options = {"partition_by": "basket >= 2", "min_support": 0.1, "show_sql": True}
    result = db.mine(textbook("five"), algorithm="partition", **options)
    assert_exact(result, textbook("five"), min_support=0.1)
    assert result.run.details["partitions"] == [
        {"baskets": 2, "itemsets": 7},
        {"baskets": 3, "itemsets": 10},
    ]
    assert result.run.details["candidates"] == result.run.itemsets == 14


def test_each_partition_is_scanned_twice_and_never_with_another(db, capsys):
    baskets = random_baskets(300)
    result = db.mine(baskets, algorithm="partition", partitions=3, min_count=30, show_sql=True)
    assert_exact(result, baskets, 30)
    statements = statements_of(capsys)
    named = [set(re.findall(r"sqlmine_\w+_partition\b", each)) for each in statements]
    partitions = set().union(*named)
    assert [counting_scans(statements, each) for each in partitions] == [2, 2, 2]
    assert max(map(len, named)) == 1
    assert set(made_from(statements, r"sqlmine_\w+_baskets")) == {"weights", "partition"}
    assert result.run.details["scans"] == 2


def test_the_memory_limit_sets_the_number_of_partitions(duckdb_db):
    duckdb_db.execute(
        "CREATE TABLE lines AS SELECT range // 4 AS basket, range % 10 AS item FROM range(900000)"
    )
    options = {"algorithm": "partition", "min_support": 0.1, "threads": 1}
    roomy, tight = (duckdb_db.mine(memory_limit=size, **options).run for size in ("2GB", "100MB"))
    assert "partitions" not in roomy.details
    assert len(tight.details["partitions"]) == 3
    assert tight.itemsets == roomy.itemsets == 60


def test_a_basket_with_lines_in_two_partitions_stays_whole(db):
    rows = [(key, item, day) for key in range(6) for item, day in [("a", key % 3), ("b", 2)]]
    db.create("lines", "basket INTEGER, item TEXT, day INTEGER", [*rows, (6, "a", None)])
    result = db.mine(algorithm="partition", partition_by="day", min_count=6)
    assert itemsets_of(result) == {("a",): 7, ("b",): 6, ("a", "b"): 6}
    assert [each["baskets"] for each in result.run.details["partitions"]] == [1, 2, 2, 2]


@pytest.mark.parametrize("copies", [1, 4], ids=["tiny", "skewed"])
def test_a_partition_with_too_many_itemsets_joins_another(db, copies):
    items = [f"i{n}" for n in range(40)]
    baskets = [items] * copies + [[item, "x"] for item in items] * 20
    part = f"CASE WHEN basket < {copies} THEN 2 ELSE basket % 2 END"
    result = db.mine(baskets, algorithm="partition", partition_by=part, min_count=20)
    assert itemsets_of(result) == oracle.itemsets(baskets, 20, max_size=3)
    assert "The 3 partitions were merged into 2" in result.summary()


def test_partitions_that_all_have_too_many_itemsets_are_mined_as_one(db):
    baskets = baskets_of("8×abcde")
    result = db.mine(baskets, algorithm="partition", partitions=3, min_count=4, max_itemsets=31)
    assert_exact(result, baskets, 4)
    assert result.run.details["level_by_level"]


@pytest.mark.parametrize("name", ["sampling", "partition"])
def test_limits_and_empty_sources_are_as_in_apriori(db, name):
    with pytest.raises(LimitError, match="--max-itemsets is 20"):
        db.mine(baskets_of("8×abcde"), min_count=4, max_itemsets=20, **ALGORITHMS[name])
    assert db.mine([], **ALGORITHMS[name]).run.itemsets == 0


def test_moments_cannot_be_partitioned_by_a_column(duckdb_db):
    options = {"algorithm": "partition", "partition_by": "item", "time": "basket", "within": 1}
    with pytest.raises(InputError, match="--time cannot be combined with --partition-by"):
        duckdb_db.mine(["ab"], **options)


@settings(max_examples=settings().max_examples // 2)
@given(small_baskets, st.integers(1, 4), st.sampled_from([0.1, 0.5, 0.9]), st.integers(0, 9))
def test_sampling_agrees_with_the_oracle(db, baskets, min_count, sample, seed):
    result = db.mine(baskets, algorithm="sampling", sample=sample, seed=seed, min_count=min_count)
    assert_exact(result, baskets, min_count)
    details = result.run.details
    assert details["scans"] <= (2 if details["sample"]["missed"] else 1)


@settings(max_examples=settings().max_examples // 2)
@given(small_baskets, st.integers(1, 6), st.integers(2, 4))
def test_partition_agrees_with_the_oracle(db, baskets, min_count, partitions):
    result = db.mine(baskets, algorithm="partition", partitions=partitions, min_count=min_count)
    assert_exact(result, baskets, min_count)


@pytest.mark.parametrize(
    "options",
    [
        {"top": 25, "by": "store", "max_size": 3},
        {"min_support": 0.12, "by": "store", "weight": "copies", "value": "day"},
        {"min_count": 6, "consequent": ["a", "b"], "exclude": "g", "keep": "closed"},
        {"min_count": 12, "hierarchy": "kinds"},
        {"min_count": 8, "basket": "store", "time": "moment", "within": "2 seconds", "max_size": 3},
        {"min_count": 8, "basket": None, "near": "basket,day", "radius": 1},
        {"min_count": 8, "work_in": ":memory:"},
    ],
    ids=lambda options: "-".join(list(options)[1:]),
)
def test_other_options_give_the_tables_of_apriori(db, options):
    rows = [
        (key, item, key % 2, key % 5, key + place, f"2024-01-01 10:{key // 60:02}:{key % 60:02}")
        for key, items in enumerate(random_baskets(90))
        for place, item in enumerate(items)
    ]
    columns = "basket INTEGER, item TEXT, store INTEGER, copies INTEGER, day INTEGER"
    db.create("lines", f"{columns}, moment TIMESTAMP", rows)
    db.create("kinds", "item TEXT, kind TEXT", zip("abcd", "xxyy", strict=True))

    def tables(**algorithm):
        result = db.mine(**options, **algorithm)
        assert "level_by_level" not in result.run.details
        return (
            sorted(map(repr, result.itemsets.rows())),
            sorted(re.sub(r"rule_id=\d+", "", repr(row)) for row in result.rules.rows()),
            [row[:3] for row in result.levels.rows()],
        )

    expected = tables()
    assert expected[1]
    for algorithm in ALGORITHMS.values():
        if not ("time" in options and "partition_by" in algorithm):
            assert tables(**algorithm) == expected


def test_a_finished_work_table_gives_its_memory_back(duckdb_db):
    used = "SELECT sum(memory_usage_bytes) FROM duckdb_memory()"
    with Database(duckdb_db.target).connect() as engine, engine.transaction():
        table = engine.scratch(
            "large", Query.table("SELECT hash(range) AS a, [range] AS b FROM range(1000000)")
        )
        (before,) = engine.row(used)
        engine.discard(table)
        assert engine.row(used)[0] < before / 4
