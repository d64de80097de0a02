"""Baskets as shops, spreadsheets and pandas save them: read, or refused with a remedy."""

import json
import shlex
import shutil
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pytest

import sqlmine
from sqlmine.errors import InputError
from tests.databases import DuckDb
from tests.helpers import assert_exact, baskets_of, itemsets_of
from tests.test_files import BY_ORDER, mine, read, workbook

L, C, B = "--layout baskets", "--columns '*'", "--basket order --item product"
THREE = "ab, ab, c"


@pytest.fixture
def run(cli, tmp_path):
    """Mines a text from the command line. Gives the outcome and, if there is one, the result."""

    def run(text, options, name="in.csv"):
        (tmp_path / name).write_text(text)
        outcome = cli("mine", name, "--min-count", 1, "--name", "it", *shlex.split(options))
        return outcome, None if outcome.status else sqlmine.open("sqlmine.duckdb", "it")

    return run


def lists(*cells):
    return "id\ttags\n" + "".join(f"{place}\t{cell}\n" for place, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("text", "options", "baskets"),
    [
        (lists("['a', 'b']", "['b','a']", "['c']"), "--items tags --split ,", THREE),
        (lists('["a", "b"]', '["\\u0061", "b", null]', "[]"), "--items tags", "ab, ab, "),
        (lists("{a,b}", '{"a",b,NULL}', "{c}"), "--items tags", THREE),
        (lists("('a', 'b')", "frozenset({'a', 'b'})", "('c',)"), "--items tags", THREE),
        (lists("['a' 'b']", 'c("a", "b")', "NA"), "--items tags", "ab, ab, "),
        (lists("[a;b]", "[a; b]", "[c]"), "--items tags --split ';'", THREE),
        (lists("['x, y', \"it's\"]", "['a\\'b']"), "--items tags", [["x, y", "it's"], ["a'b"]]),
        (lists("(x) a,b (y)", "(z) c"), "--items tags --split ,", [["(x) a", "b (y)"], ["(z) c"]]),
        (lists('[{"sku": "a"}, {"sku": "b"}]', "[]"), "--items tags.sku", "ab, "),
        (",a,b\n0,True,True\n1,True,False\n2,False,False\n", C, "ab, a, "),
        ("Unnamed: 0,a,b\n5,1,1\n2,1,0\n", C, "ab, a"),
        ("# one, two\na,b\n# more\na,b\nc\n", L, THREE),
        ("a,b,c\nYES,2,No\nx,-1,F\n?,0.0,n\n,,t\n", "--layout matrix", "ab, ab, , c"),
        (
            "k,a,b,z\n1,1,0,1\n1,0,1,1\n2,1,0,1\n",
            "--layout matrix --basket k --columns a,b",
            "ab, a",
        ),
        ("order,product\n1,a\n1,b\n,c\n2,a\n2,b\n", B, "ab, ab"),
        (
            "order,product,day\n1,a,01/02/2025\n2,b,02/02/2025\n",
            f"{B} --where \"product <> 'day'\"",
            "a, b",
        ),
        ("a,b\na,f\nb,f\n", L, "ab, af, bf"),
    ],
)
def test_a_shape_that_can_mean_only_one_thing_is_read(run, text, options, baskets):
    outcome, result = run(text, options)
    assert not outcome.status, outcome.err
    assert_exact(result, baskets_of(baskets) if isinstance(baskets, str) else baskets)
    assert result.run.baskets == len(baskets_of(baskets) if isinstance(baskets, str) else baskets)


FIRST_KEYS = "order,product\nA,a\n,b\nB,a\n,b\nC,c\n"
STATUSES = "order,status,product\nA,paid,a\nA,,b\nB,paid,a\nB,,b\nC,,c\n"
PAID = f"{B} --where \"status = 'paid'\""
YES_NO = "a,b\nyes,yes\nyes,no\n"
NUMBERED = "1,7,8\n2,7,8\n3,9\n4,9\n"
WITH_KEY = "id,a,b\n1,x,u\n2,x,u\n3,y,u\n4,y,v\n"
AMOUNTS = "a:1,b:2\na:1\nb:2\n"
LINE_LISTS = "['a', 'b']\n['a', 'b']\n['c']\n"
JOINED = "order,product\n1,a|b\n2,a|b\n3,c\n"
# A file, the options that are refused, the remedy, the options that it joins, and the baskets.
REMEDIES = [
    (FIRST_KEYS, B, "--fill-down order", B, THREE),
    (FIRST_KEYS, B, "--where '\"order\" IS NOT NULL'", B, "a, a, c"),
    (STATUSES, PAID, "--fill-down status", PAID, "ab, ab"),
    (
        STATUSES.replace("A,,", ",,").replace("B,,", ",,"),
        PAID,
        "--fill-down order,status",
        PAID,
        "ab, ab",
    ),
    ("a,b,c\n1,2,0\n3,1,0\n0,0,1\n", C, "--layout matrix", C, THREE),
    ("a,b,c\n1.0,2.0,\n3.0,1.0,\n,,1.0\n", C, "--layout matrix", "", THREE),
    ("a,b,c\nt,t,?\nt,t,?\n?,?,t\n", C, "--layout matrix", "", THREE),
    ("id,a,b\nk,y,y\nl,y,n\nm,n,n\no,n,y\n", C, "--layout matrix --basket id", "", "ab, a, , b"),
    (YES_NO, C, "--as-text '*'", C, [["a=yes", "b=yes"], ["a=yes", "b=no"]]),
    ("a,b\n0,2\n2,0\n", C, "--bins 4", C, [["a=0", "b=2"], ["a=2", "b=0"]]),
    (WITH_KEY, C, "--basket id", C, [["a=x", "b=u"]] * 2 + [["a=y", "b=u"], ["a=y", "b=v"]]),
    ("id,a\nk,1\nl,1\nm,0\no,0\n", "--layout matrix", "--basket id", "--layout matrix", "a, a, , "),
    ("first,next\na,b\nb,a\nc,\n", C, "--layout baskets", "--skip-rows 1", THREE),
    ("a,b,c\n1,1,0\n1,1,0\n0,0,1\n", L, "--layout matrix", "", THREE),
    ("1,1\n1,1\n0,0\n", L, "--no-header", "--layout matrix", [["column1", "column2"]] * 2 + [[]]),
    ("1,1\n1,1\n0,0\n", L, "--skip-columns 0", L, [[1], [1], [0]]),
    (NUMBERED, L, "--skip-columns 1", L, [[7, 8], [7, 8], [9], [9]]),
    (NUMBERED, L, "--skip-columns 0", L, [[1, 7, 8], [2, 7, 8], [3, 9], [4, 9]]),
    ("T10,a,b\nT20,a,b\nT30,c\nT40,c\n", L, "--skip-columns 1", L, "ab, ab, c, c"),
    (
        "1 10 2 a b\n1 20 2 a b\n2 10 1 c\n2 30 1 c\n",
        f"{L} --separator space",
        "--skip-columns 3",
        f"{L} --separator space",
        "ab, ab, c, c",
    ),
    ("# one, a line\na b\na b\nc\n", L, "--separator space", L, THREE),
    ("1\ta,b\n2\ta,b\n3\tc\n", L, "--no-header --items column2 --split ,", "", THREE),
    (
        "k: a,b\nl: a,b\nm: c\n",
        L,
        "--no-header --items column2 --separator : --split ','",
        "",
        THREE,
    ),
    ("a:b\na:b\nc\n", L, "--separator :", L, THREE),
    (AMOUNTS, L, "--as-text items", L, [["a:1", "b:2"], ["a:1"], ["b:2"]]),
    ("7 -1 8 -2\n7 -2\n", L, "--as-text items", L, [[7, -1, 8, -2], [7, -2]]),
    (LINE_LISTS, L, "--no-header --items column1 --separator tab", "", THREE),
    ("'a','b'\n'a','b'\n'c'\n", L, "--no-header --items column1 --separator tab", "", THREE),
    ("(a, b)\n(b, a)\n(c)\n", L, "--no-header --items column1 --separator tab", "", THREE),
    (JOINED, B, "--items product --split '|'", "--basket order", THREE),
    (JOINED, B, "--as-text product", B, [["a|b"], ["a|b"], ["c"]]),
    (
        "order;product\n1;['a']\n1;['b']\n2;['a', 'c']\n",
        B,
        "--items product",
        "--basket order",
        "ab, ac",
    ),
    (lists("a;b", "a;b", "c"), "--items tags --split ,", "--split ';'", "--items tags", THREE),
    (lists("[1 2]", "[1 2]", "[3]"), "--items tags", "--split space", "--items tags", "12, 12, 3"),
    (lists('[{"sku": "a", "n": 1}]'), "--items tags", "--items tags.sku", "", "a"),
    (
        lists("['a']", "['a']"),
        "--columns tags",
        "--as-text '*'",
        "--columns tags",
        [["tags=['a']"]] * 2,
    ),
    ('"a,b"\n"a,b"\nc\n', L, "--no-header --items column1 --split ','", "", THREE),
    ("a,b,c\nx,x,\nx,x,\n,,x\n", L, "--layout matrix", "", THREE),
    ("order,product\n#REF!,a\n7,b\n", B, "--as-text order", B, "a, b"),
    ("a,#REF!\nb,c\n", L, "--as-text items", L, [["#REF!", "a"], ["b", "c"]]),
    (
        "i\na b\n#REF!\n",
        "--items i --split ' '",
        "--as-text i",
        "--items i --split ' '",
        [["a", "b"], ["#REF!"]],
    ),
    ("order,product\n1.2E+18,a\n1.2E+18,b\n", B, "--as-text order", B, "ab"),
]


@pytest.mark.parametrize(("text", "options", "remedy", "kept", "baskets"), REMEDIES)
def test_the_remedy_for_a_doubtful_shape_works(run, text, options, remedy, kept, baskets):
    outcome, _ = run(text, options)
    assert outcome.status == 2
    assert remedy in " ".join(outcome.err.split())
    outcome, result = run(text, f"{kept} {remedy}")
    assert not outcome.status, outcome.err
    assert_exact(result, baskets_of(baskets) if isinstance(baskets, str) else baskets)


@pytest.mark.parametrize(
    ("name", "options", "remedy", "pairs"),
    [
        ("list_in_cell.csv", "--items tags --split ,", None, 4),
        ("line_items.jsonl", "--items lines", "--items lines.sku", 4),
        ("comments.dat", "", None, 3),
        ("comment_comma.txt", L, "--separator space", 3),
        ("key_first_row.csv", B, "--fill-down order", 3),
        ("status_first_row.csv", PAID, "--fill-down status", 3),
        ("status_first_row.csv", f"{B} --by status", "--fill-down status", 3),
        ("quantities.csv", C, "--layout matrix", 4),
        ("t_question.csv", C, "--layout matrix", 3),
        ("yes_no.csv", C, "--layout matrix", 3),
        ("one_hot.csv", L, "--layout matrix", 3),
        ("pandas_index.csv", C, None, 4),
        ("sequences.txt", f"{L} --separator space", "--skip-columns 3", 3),
        ("lines.data", f"{L} --separator ,", None, 3),
        ("currency.csv", f"{B} --value qty*price", "--decimal-comma", 2),
    ],
)
def test_typed_files_give_their_pairs(db, cli, data, name, options, remedy, pairs):
    shutil.copy(data / "as-typed" / name, name)
    command = ["mine", name, "--db", db.target, "--min-count", 1, "--name", "it"]
    outcome = cli(*command, *shlex.split(options))
    if remedy:
        assert outcome.status == 2
        assert remedy in " ".join(outcome.err.split())
        outcome = cli(*command, *shlex.split(f"{options} {remedy}"))
    assert not outcome.status, outcome.err
    found = itemsets_of(sqlmine.open(db.target, "it"), "paid" if "--by" in options else ...)
    assert found["fig", "oat"] == pairs
    assert {item for items in found for item in items} <= {"fig", "oat", "rye"}


@pytest.mark.parametrize("incremental", [False, True])
@pytest.mark.parametrize(
    ("good", "doubtful", "options"),
    [
        ("order,product\nA,a\nA,b\n", FIRST_KEYS, BY_ORDER),
        ("a,b\nyes,some\n", YES_NO, {"columns": "*"}),
        ("a,b\n", AMOUNTS, {"layout": "baskets"}),
        ("a,b\n", "# one, two\na b\nc\n", {"layout": "baskets"}),
    ],
)
def test_a_doubt_never_stops_a_refresh(
    duckdb_db, tmp_path, caplog, good, doubtful, options, incremental
):
    path = tmp_path / "in.csv"
    path.write_text(good)
    mine(path, duckdb_db.target, incremental=incremental, **options)
    path.write_text(doubtful)
    assert sqlmine.refresh(duckdb_db.target, "in").run.baskets > 1
    with pytest.raises(InputError) as refusal:
        mine(path, duckdb_db.target, **options)
    assert str(refusal.value) in "\n".join(caplog.messages)


def test_comments_and_names_of_a_dat_file_are_no_baskets(db, tmp_path):
    path = tmp_path / "in.dat"
    path.write_text('@CONVERTED\n@ITEM=7=fig, dried\n% a "note\n7 8\n#more\n7\n')
    result = mine(path, db.target, incremental=True)
    assert_exact(result, [[7, 8], [7]])
    assert sorted(db.execute("SELECT * FROM in_labels")) == [(7, "fig, dried"), (8, "8")]
    path.write_text("@ITEM=8=oat\n7 8\n8\n")
    assert_exact(sqlmine.refresh(db.target, "in"), [[7, 8], [8]])
    assert sorted(db.execute("SELECT * FROM in_labels")) == [(7, "7"), (8, "oat")]
    path.write_text("#a #b\nc #a\n")
    assert_exact(mine(path), [["#a", "#b"], ["c", "#a"]])


def test_a_path_that_exists_is_a_file_unless_a_table_has_its_name(duckdb_db, cli, tmp_path):
    (tmp_path / "pantry").write_text("a,b\n")
    assert_exact(mine("pantry", "new.duckdb", layout="baskets"), ["ab"])
    duckdb_db.create("pantry", "things TEXT[]", [(["c"],)])
    assert_exact(mine("pantry", duckdb_db.target, items="things"), ["c"])
    (tmp_path / "in.arff").write_text("@relation pantry\n")
    assert "ARFF, which is not read" in cli("mine", "in.arff", "--columns", "*").err


def test_lines_of_json_in_a_text_file_are_read_under_the_ending_that_is_named(run):
    text = '["a","b"]\n["a"]\n'
    assert "the ending .jsonl" in run(text, L, "in.txt")[0].err
    assert_exact(run(text, L, "in.jsonl")[1], ["ab", "a"])


def test_plain_baskets_serve_a_result_of_any_layout(tmp_path):
    (tmp_path / "in.csv").write_text(FIRST_KEYS)
    result = mine(tmp_path / "in.csv", fill_down="order", **BY_ORDER)
    offers = result.recommend(pd.Series([["c"], ["a"]])).rows()
    assert [(row.basket, row.item) for row in offers] == [(2, "b")]


def column(tmp_path, cells, **options):
    path = tmp_path / "in.tsv"
    path.write_text(
        "order\tproduct\tit\n" + "".join(f"1\ta\t{cell}\n" for cell in cells.split("|"))
    )
    return [value for *_, value in read(path, **BY_ORDER, **options)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("2025/03/01|NA", [date(2025, 3, 1), None]),
        ("1 Mar 2025|2 April 2025", [date(2025, 3, 1), date(2025, 4, 2)]),
        ("Mar 1, 2025", [date(2025, 3, 1)]),
        ("01-Mar-25", [date(2025, 3, 1)]),
        ("01.03.2025|25.03.2025", [date(2025, 3, 1), date(2025, 3, 25)]),
        ("3/1/2025|3/25/25 2:30 PM", [datetime(2025, 3, 1), datetime(2025, 3, 25, 14, 30)]),
    ],
)
def test_dates_that_only_one_order_fits_are_read(tmp_path, cells, values):
    assert column(tmp_path, cells, where="it > '2025-01-01'") == values


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("$1,202.00|-$5|($2.50)|NA", [1202, -5, Decimal("-2.5"), None]),
        ("1.202,50 €|4,5 €", [Decimal("1202.5"), Decimal("4.5")]),
        ("1,202|1,202,000", [1202, 1202000]),
        ("1 202|1'202|12-", [1202, 1202, -12]),
        ("Rs. 1,02,000|Rs. 5", [102000, 5]),
        ("0,125", [Decimal("0.125")]),
    ],
)
def test_amounts_that_can_be_read_in_one_way_are_read(tmp_path, cells, values):
    assert column(tmp_path, cells, value="2 * it") == values
    assert column(tmp_path, cells, where="it > 0") == values
    assert column(tmp_path, cells, where="it <> ''") == cells.split("|")


@pytest.mark.parametrize(
    ("cells", "use", "remedy", "value"),
    [
        ("01/02/2025", "where", {"date_format": "%d/%m/%Y"}, date(2025, 2, 1)),
        ("01/02/2025", "where", {"date_format": "%m/%d/%Y"}, date(2025, 1, 2)),
        ("25.03.24", "where", {"date_format": "%y.%m.%d"}, date(2025, 3, 24)),
        ("13/01/2025|01/13/2025", "where", {"as_text": "it"}, "13/01/2025"),
        ("Rp 10.000|4000", "value", {"decimal_comma": True}, 10000),
        ("Rp 10.000|4000", "value", {"decimal_point": True}, 10),
    ],
)
def test_the_remedy_for_an_ambiguous_column_works(tmp_path, cells, use, remedy, value):
    options = {use: "it" if use == "value" else "it IS NOT NULL"}
    ((name, given),) = remedy.items()
    flag = "--" + name.replace("_", "-") + (f" {given}" if name == "date_format" else "")
    with pytest.raises(InputError, match=flag):
        column(tmp_path, cells, **options)
    assert column(tmp_path, cells, **options, **remedy)[0] == value


@pytest.mark.parametrize("cells", ["$5|€5", "5%|7%", "1,5|1.5", "1|2|#DIV/0!"])
def test_amounts_that_disagree_are_refused_without_a_remedy_that_would_fail(tmp_path, cells):
    with pytest.raises(InputError, match=r"holds numbers, but also .* empty\.$"):
        column(tmp_path, cells, value="it")


def test_a_formula_that_failed_is_no_amount(tmp_path):
    rows = [("order", "product", "price", "other"), (1, "a", "#N/A", "#REF!"), (1, "b", "#DIV/0!")]
    path = workbook(tmp_path / "in.xlsx", sales=rows)
    with pytest.raises(InputError, match='"#DIV/0!" in the cell C3'):
        mine(path, value="price", **BY_ORDER)
    assert_exact(mine(path, **BY_ORDER), ["ab"])


def test_a_refresh_takes_a_failed_formula_for_an_empty_cell(tmp_path):
    rows, db = [("order", "product"), (1, "a"), (1, "b")], tmp_path / "shop.duckdb"
    path = workbook(tmp_path / "in.xlsx", sales=rows)
    sqlmine.mine(db, path, name="shop", min_count=1, **BY_ORDER)
    workbook(path, sales=[*rows, ("#REF!", "x"), ("#REF!", "y")])
    assert_exact(sqlmine.refresh(db, "shop"), ["ab"])


def parquet(path, select):
    path.parent.mkdir(parents=True, exist_ok=True)
    duckdb.execute(f"COPY (FROM (VALUES {select}) AS lines(\"order\", product)) TO '{path}'")
    return path


def test_a_parquet_folder_has_its_linked_parts_and_no_unfinished_ones(tmp_path):
    folder = tmp_path / "product=all" / "sales"
    file = parquet(folder / "store=1/a.parquet", "(1, 'a')")
    parquet(folder / "_temporary/0/b.parquet", "(2, 'stale')")
    (folder / "store=2").symlink_to(parquet(tmp_path / "far/c.parquet", "(3, 'c')").parent)
    assert read(folder, by="store", **BY_ORDER) == [(1, "a", 1), (3, "c", 2)]
    assert read(file, **BY_ORDER) == [(1, "a")]
    (folder / "_delta_log").mkdir()
    with pytest.raises(InputError, match="table in the format Delta"):
        mine(folder, **BY_ORDER)


def test_long_keys_are_never_rounded_into_one(tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text("".join(f'{{"order": {9 * 10**19 + n}, "product": "a"}}\n' for n in range(9)))
    with pytest.raises(InputError, match="--as-text order"):
        mine(path, **BY_ORDER)
    assert mine(path, as_text="order", **BY_ORDER).run.baskets == 9
    parquet(tmp_path / "a.parquet", f"({2**60}, 'a'), ({2**60 + 1}, 'a')")
    parquet(tmp_path / "b.parquet", "(CAST(1 AS DOUBLE), 'a')")
    with pytest.raises(InputError, match="too long for a float"):
        mine(tmp_path / "*.parquet", **BY_ORDER)


def test_a_hierarchy_may_have_the_encoding_of_the_source(tmp_path):
    (tmp_path / "in.csv").write_text("order,product\n1,米\n", "gbk")
    for encoding in ("gbk", "utf-8"):
        (tmp_path / "kinds.csv").write_text("product,kind\n米,粮\n", encoding)
        result = mine(
            tmp_path / "in.csv", encoding="gbk", hierarchy=tmp_path / "kinds.csv", **BY_ORDER
        )
        assert itemsets_of(result) == {("米",): 1, ("kind=粮",): 1}


def test_frames_of_padded_cells_and_series_of_lists_are_baskets(db):
    baskets = [[1, 2], [2, 1, 3], [3]]
    padded = pd.DataFrame([[1, 2, None], [2, 1, 3], [3, None, None]])
    assert_exact(mine(padded, db.target, layout="baskets"), baskets)
    for series in (pd.Series(baskets), pl.Series(baskets), pl.Series(baskets).to_pandas()):
        assert_exact(mine(series, db.target), baskets)
    with pytest.raises(InputError, match="--layout matrix"):
        mine(pd.DataFrame([[1, 1, 0], [1, 1, 0], [0, 0, 1]]), db.target, layout="baskets")
    with pytest.raises(InputError, match="--layout baskets"):
        mine(pd.DataFrame([["a", "b"], ["b", "a"], ["c", None]]), db.target, columns="*")


@pytest.mark.every_engine
def test_a_matrix_and_the_field_of_objects_can_be_in_a_table(db):
    db.create("records", "a TEXT, b INTEGER, c BOOLEAN", [(" Yes", 2, False), ("NO", 0, True)])
    assert_exact(mine("records", db.target, layout="matrix"), ["ab", "c"])
    objects = [json.dumps([{"sku": sku} for sku in basket]) for basket in ("ab", "a", "")]
    db.create("records", "lines TEXT", [(each,) for each in objects])
    assert_exact(mine("records", db.target, items="lines.sku"), ["ab", "a", ""])


def test_an_array_of_a_composite_type_gives_its_field(db):
    fields = "(sku TEXT, n INTEGER)"
    db.execute(f"CREATE TYPE sale AS {'STRUCT' * isinstance(db, DuckDb)}{fields}")
    db.execute(
        "CREATE TABLE records AS SELECT CAST(ARRAY[ROW('a', 1), ROW('b', 2)] AS sale[]) AS lines"
    )
    assert_exact(mine("records", db.target, items="lines.sku"), ["ab"])


def test_long_names_and_many_columns_reach_every_engine(db, tmp_path):
    path, long = tmp_path / "in.csv", "é" * 40
    names = [f"{long}{place}" for place in range(1100)]
    rows = [["shop", *names], ["n", *"1" * 2, *"0" * 1098], ["s", *"0" * 1099, "1"]]
    path.write_text("\n".join(",".join(row) for row in [*rows, ["closed", *"1" * 1100]]))
    result = mine(path, db.target, columns="*", by="shop", where="shop <> 'closed'")
    assert_exact(result, [names[:2]], segment="n")
    assert_exact(result, [names[-1:]], segment="s")
    path.write_text(f"{long}1,{long}2,n{long}\n1,a,5\n1,b,5\n2,a,0\n")
    assert_exact(
        mine(path, db.target, basket=names[1], item=names[2], weight=f"n{long}"), ["ab"] * 5
    )


def test_the_summary_shows_a_basket_that_is_never_stored_and_counts_returns(db):
    rows = [(1, "rare", 2), (1, "odd", -1), (2, "a", -1), (3, "a", -1), (3, "b", -2)]
    db.create("records", "basket INTEGER, item TEXT, amount INTEGER", rows)
    result = mine(
        "records", db.target, basket="basket", item="item", value="amount", where="basket <> 2"
    )
    assert "As read, basket " in result.summary()
    assert "1 basket has only negative amounts" in result.summary()
    assert "As read" not in str(db.execute("SELECT * FROM records_runs"))
    assert 'basket 1 holds "a\\nb", "c".' in mine([["a\nb", "c"]]).summary()
