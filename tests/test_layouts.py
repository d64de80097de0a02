"""Arrays and wide tables give what the same baskets give as lines."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sqlmine
from sqlmine.engines import Database
from sqlmine.errors import InputError
from sqlmine.mining.baskets import read_lines
from sqlmine.results.pipeline import Job, start_mining
from sqlmine.spec.options import Options
from tests.helpers import assert_exact, itemsets_of, small_baskets


def mine(db, **options):
    return sqlmine.mine(db.target, "records", **{"min_count": 1} | options)


def read(db, stored=None, **options):
    """Each basket's items by its key, and the ranges that were used."""
    parsed = Options.parse(options)
    job = Job("records", parsed, refuses_doubts=False)
    with start_mining(Database(db.target), job) as run:
        reader = job.open(run.engine)
        lines = read_lines(run, reader, stored or {})
        baskets = {}
        for key, item in run.engine.rows(f"SELECT basket_1, item FROM {lines.relation} AS lines"):
            baskets.setdefault(key, set()).update([item] if item else [])
        return baskets, lines.bins


def ranges_of(db, numbers, column_type="INTEGER", **options):
    db.create("records", f"n {column_type}", [(number,) for number in numbers])
    baskets, _ = read(db, columns="n", **options)
    return Counter(item for items in baskets.values() for item in items)


@given(baskets=small_baskets)
def test_arrays_match_the_oracle(db, baskets):
    db.create("records", "things TEXT[]", [(basket,) for basket in baskets])
    assert_exact(mine(db, items="things", min_support=0.2), baskets, min_support=0.2)


def test_empty_and_null_arrays_count_and_items_keep_their_type(db):
    db.create("records", "things INTEGER[]", [([10, 9, 9],), ([],), (None,), ([None, 9],)])
    result = mine(db, items="things")
    assert {tuple(row.items): row.support for row in result.itemsets.rows()} == {
        (9,): 0.5,
        (10,): 0.25,
        (9, 10): 0.25,
    }


def test_rows_with_one_key_are_one_basket(db, cli):
    rows = [(1, ["a"]), (1, ["b"]), (2, ["a"]), (None, ["a", "b", "c"])]
    db.create("records", "id INTEGER, things TEXT[]", rows)
    assert_exact(mine(db, basket="id", items="things"), ["ab", "a"])
    outcome = cli("mine", "records", "--db", db.target, "--basket", "id", "--items", "things")
    assert "1 row was left out" in outcome.out + outcome.err


def test_arrays_take_a_filter_segments_and_weights(db):
    rows = [("n", 2, ["a", "b"]), ("n", 1, []), ("s", 1, ["a"]), ("s", 9, ["z"])]
    db.create("records", "shop TEXT, times INTEGER, things TEXT[]", rows)
    result = mine(db, items="things", by="shop", weight="times", where="times < 9")
    assert_exact(result, ["ab", "ab", ""], segment="n")
    assert_exact(result, ["a"], segment="s")


def test_a_row_keeps_its_number_under_a_filter(db):
    db.create("records", "n INTEGER, things TEXT[]", [(7, ["a"]), (8, ["b"]), (9, ["c"])])
    assert read(db, items="things", where="n > 7")[0] == {2: {"b"}, 3: {"c"}}


@pytest.mark.every_engine
def test_a_list_in_a_text_is_split(db):
    db.create("records", "things TEXT", [("a | b",), ("b||07",), ("",), (None,)])
    assert_exact(mine(db, items="things", split="|"), ["ab", ["b", "07"], [], []])
    with pytest.raises(InputError, match="--split"):
        mine(db, items="things")


@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from(["red", "it's", None]),
            st.sampled_from([True, False, None]),
            st.sampled_from([0, 1, None]),
        ),
        min_size=1,
        max_size=20,
    )
)
def test_wide_tables_match_the_oracle(db, rows):
    db.create("records", 'colour TEXT, "On sale" BOOLEAN, new INTEGER', rows)
    baskets = [
        [f"colour={colour}"] * bool(colour) + ["On sale"] * bool(sale) + ["new"] * bool(new)
        for colour, sale, new in rows
    ]
    assert_exact(mine(db, columns="*", min_support=0.2), baskets, min_support=0.2)


def test_a_star_leaves_out_the_columns_that_other_options_name(db):
    db.create("records", "id INTEGER, shop TEXT, times INTEGER, size TEXT", [(5, "n", 3, "L")])
    result = mine(db, columns="*", basket="id", by="shop", weight="times")
    assert itemsets_of(result) == {("size=L",): 3}


def test_numbers_are_cut_into_ranges_of_equal_frequency(db):
    assert ranges_of(db, range(100)) == {
        "n=(-inf,25)": 25,
        "n=[25,50)": 25,
        "n=[50,75)": 25,
        "n=[75,inf)": 25,
    }


def test_a_dominant_value_stands_alone(db):
    assert ranges_of(db, [0] * 70 + list(range(1, 31))) == {
        "n=0": 70,
        "n=(0,11)": 10,
        "n=[11,21)": 10,
        "n=[21,inf)": 10,
    }
    assert ranges_of(db, [40] * 50 + list(range(30, 61))) == {
        "n=(-inf,40)": 10,
        "n=40": 51,
        "n=(40,51)": 10,
        "n=[51,inf)": 10,
    }


@pytest.mark.parametrize("column_type", ["REAL", "DOUBLE PRECISION", "DECIMAL(5, 2)"])
def test_fractions_read_as_they_were_written(db, column_type):
    found = ranges_of(db, [0.1, 0.1, 0.7, 2, None], column_type)
    assert found == {"n=0.1": 2, "n=0.7": 1, "n=2": 1}


def test_nan_is_no_item_and_infinity_is_in_the_last_range(db):
    numbers = [1.5, 2.5, 3.5, 4.5, float("nan"), float("inf")]
    assert ranges_of(db, numbers, "DOUBLE PRECISION", bins=2) == {
        "n=(-inf,3.5)": 2,
        "n=[3.5,inf)": 3,
    }


@given(numbers=st.lists(st.integers(2, 12), min_size=1, max_size=40), bins=st.integers(3, 6))
def test_each_number_lies_in_the_range_that_its_item_names(db, numbers, bins):
    db.create("records", "id INTEGER, n INTEGER", list(enumerate(numbers)))
    baskets, _ = read(db, columns="n", basket="id", bins=bins)
    assert len(set.union(*baskets.values())) <= bins
    for key, number in enumerate(numbers):
        (label,) = [item.removeprefix("n=") for item in baskets[key]]
        if "," in label:
            low, high = map(float, label[1:-1].split(","))
            assert low < number < high or (number == low and label[0] == "[")
        else:
            assert int(label) == number


def test_columns_get_the_same_ranges_together_as_alone(db):
    rows = [
        (n, n % 3, max(n, 30), n / 8 if n % 5 else None, 2**60 + n, n * n / 4) for n in range(40)
    ]
    columns = "a INTEGER, b INTEGER, c INTEGER, d DOUBLE PRECISION, e BIGINT, f DECIMAL(8, 2)"
    db.create("records", columns, rows)
    _, together = read(db, columns="*")
    assert together == {name: read(db, columns=name)[1][name] for name in "abcdef"}
    assert together["e"]["edges"] == [2**60 + n for n in (10, 20, 30)]


@pytest.mark.every_engine
def test_stored_ranges_serve_other_rows(db):
    db.create("records", "n INTEGER, f INTEGER", [(number, number % 2) for number in range(100)])
    _, bins = read(db, columns="*")
    db.create("records", "n INTEGER, f INTEGER", [(1, 1), (500, 0)])
    assert read(db, bins, columns="*")[0] == {1: {"n=(-inf,25)", "f"}, 2: {"n=[75,inf)"}}
    db.insert("records", [(1, 2)])
    with pytest.raises(InputError, match='"f" held only 0 and 1'):
        read(db, bins, columns="*")


def test_an_empty_wide_table_gives_empty_results(db):
    db.create("records", "n INTEGER, t TEXT", [])
    assert itemsets_of(mine(db, columns="*")) == {}


def test_the_census_table_gives_its_known_result(db, data):
    columns = "workclass,education,marital_status,occupation,relationship,race,sex,native_country"
    result = sqlmine.mine(
        db.target,
        data / "adult.parquet",
        columns=f"{columns},income",
        min_count=489,
        min_confidence=0.6,
    )
    assert (len(result.itemsets.rows()), len(result.rules.rows())) == (6414, 27907)
