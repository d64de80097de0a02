"""Files give the baskets that they show, or an error that names the cause and the remedy."""

import csv
import gzip
import io
import json
from datetime import date, datetime
from decimal import Decimal

import duckdb
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sqlmine
from sqlmine.engines import Database
from sqlmine.errors import InputError
from sqlmine.mining.source import open_source
from sqlmine.spec.options import Options
from tests.helpers import assert_exact, itemsets_of

BASKETS = [["crème, 30%", "007", "7"], ["007", "7"], ["7"]]
ROWS = [(key, item) for key, items in enumerate(BASKETS, 1) for item in items]
LONG = 'order,product\n1,"crème, 30%"\n1,007\n1,7\n2,007\n2,7\n3,7\n'
RAGGED = '"crème, 30%",007,7\n007,7\n7\n'
BY_ORDER = {"basket": "order", "item": "product"}
BY_LINE = {"layout": "baskets"}


@pytest.fixture
def save(tmp_path):
    def write(content, name="orders.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def mine(path, db=":memory:", **options):
    return sqlmine.mine(db, path, **{"min_count": 1} | options)


def read(path, **options):
    """The rows of a file as the engine gets them."""
    with Database(":memory:").connect() as engine:
        source = open_source(engine, path, Options.parse(options))
        return engine.rows(f"SELECT * FROM {source.sql}")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("ending", ["csv", "tsv", "csv.gz", "parquet", "jsonl", "jsonl.gz", "xlsx"])
def test_every_file_type_reaches_every_engine(db, tmp_path, ending):
    path = tmp_path / f"May [1] it's.{ending}"
    if ending == "xlsx":
        workbook(path, orders=[("order", "product"), *ROWS])
    else:
        how = {"tsv": "csv, DELIMITER '\t'", "jsonl": "json"}.get(
            kind := ending.split(".")[0], kind
        )
        rows = duckdb.sql(f'FROM (VALUES {str(ROWS)[1:-1]}) AS lines("order", product)')
        rows.query("lines", f"COPY lines TO $${path}$$ (FORMAT {how})")
    assert_exact(mine(str(path), db.target, **BY_ORDER), BASKETS)


def test_basket_files_reach_every_engine(db, save):
    assert_exact(mine(save(RAGGED), db.target, **BY_LINE), BASKETS)
    fimi = save(gzip.compress(b"1 10 \n2  9\t10\n"), "small.dat.gz")
    assert_exact(mine(fimi, db.target), [[1, 10], [2, 9, 10]])
    arrays = save("\n".join(map(json.dumps, [*BASKETS, []])), "arrays.jsonl")
    assert_exact(mine(arrays, db.target, **BY_LINE), [*BASKETS, []])


def test_typed_columns_serve_filters_segments_and_weights(db, save):
    text = (
        "id,item,times,price,day\n1,a,2,1.50,2024-01-31\n1,b,2,10,2024-01-31\n2,a,1,NA,2024-02-01"
    )
    result = mine(
        save(text),
        db.target,
        basket="id",
        item="item",
        weight="times",
        by="extract(month FROM day) = 1",
        where="coalesce(price, 0) < 9",
    )
    assert itemsets_of(result, True) == {("a",): 2}
    assert itemsets_of(result, False) == {("a",): 1}


def test_a_parquet_file_of_a_glob_that_lacks_a_column_is_named(duckdb_db, tmp_path):
    for name, column in [("a", "item"), ("b", "product")]:
        duckdb_db.execute(
            f"COPY (SELECT 1 AS basket, 2 AS {column}) TO '{tmp_path}/{name}.parquet'"
        )
    with pytest.raises(InputError, match=r'b\.parquet has no column "item"'):
        duckdb_db.mine(source=tmp_path / "*.parquet")


@pytest.mark.parametrize("kind", ["csv", "parquet", "json", "df", "pl", "to_arrow_table"])
def test_a_misspelt_column_in_sql_gets_a_suggestion(db, tmp_path, kind):
    rows = duckdb.sql("SELECT 1 AS basket, 2 AS item, 3 AS price")
    if kind in ("csv", "parquet", "json"):
        source = tmp_path / f"lines.{kind}"
        rows.query("lines", f"COPY lines TO '{source}'")
    else:
        source = getattr(rows, kind)()
    for options in ({"where": "prize > 1"}, {"value": "2 * prize"}, {"label": "prize"}):
        with pytest.raises(InputError, match='Did you mean "price"'):
            db.mine(source=source, **options)


def test_columns_that_differ_by_case_are_never_taken_for_each_other(save):
    path = save("Size,size\nbig,small\n")
    assert read(path, columns="size") == [("small",)]
    with pytest.raises(InputError, match='"Size" and "size" have one name'):
        read(path, columns="*")


def test_a_cell_may_be_long_or_hold_a_code_fence(save):
    cells = [" ".join(map(str, range(50_000))), "a\n```\nb"]
    path = save("order,product\n" + "".join(f'1,"{cell}"\n' for cell in cells))
    assert read(path, **BY_ORDER) == [(1, cell) for cell in cells]


def test_a_parquet_file_that_breaks_off_midway_is_named(db, tmp_path):
    path = tmp_path / "lines.parquet"
    rows = "SELECT range AS basket, md5(CAST(range % 9 AS TEXT)) AS item FROM range(1000000)"
    duckdb.execute(f"COPY ({rows}) TO '{path}'")
    pages = f"SELECT max(data_page_offset) FROM parquet_metadata('{path}')"
    with path.open("r+b") as file:
        file.seek(duckdb.sql(pages).fetchall()[0][0])
        file.write(b"\xff" * 20)
    with pytest.raises(InputError, match=r"Cannot read lines\.parquet"):
        db.mine(source=path, threads=1)
    with pytest.raises(InputError, match=r"Cannot read lines\.parquet"):
        db.mine(source=path, threads=1, work_in=":memory:")


def test_a_glob_matches_columns_by_name(db, save, tmp_path):
    save("order,product\n1,7\n2,7\n3,7\n", "parts/sales_1.csv")
    save('Product;Order\n007;1\n007;2\n"crème, 30%";1\n', "parts/sales_2.csv")
    assert_exact(mine(f"{tmp_path}/parts/sales_*.csv", db.target, **BY_ORDER), BASKETS)
    assert "sales_rules" in db.tables()
    save("order,other\n4,x\n", "parts/sales_3.csv")
    with pytest.raises(InputError, match=r'sales_3\.csv has no columns named "product"'):
        mine(f"{tmp_path}/parts/*.csv", db.target, **BY_ORDER)


def semicolons(text):
    return text.replace(",", ";").replace('"crème; 30%"', "crème, 30%")


SAVED_AS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2).rstrip(),
    "semicolons": semicolons,
    "declared separator": lambda text: "sep=;\n" + semicolons(text),
    "title": lambda text: "Sales in May,\n,\n" + text,
    "remarks": lambda text: "# Exported: today, at noon\n" + text,
    "blank rows": lambda text: text.replace("7\n", "7\n\n  \n,\n"),
    "stray spaces": lambda text: text.replace(',"', ', "').replace("7", "7 ").replace(",0", ", 0"),
    "aligned quotes": lambda text: text.replace(',"', ',   "'),
    "trailing separators": lambda text: text.replace("7\n", "7,\n"),
    "unseen characters": lambda text: text.replace("è", "e\u0300").replace(" ", "\u00a0") + "\0",
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_the_way_a_file_was_saved_changes_nothing(save, how):
    assert read(save(SAVED_AS[how](LONG)), **BY_ORDER) == ROWS
    assert [items for (items,) in read(save(SAVED_AS[how](RAGGED)), **BY_LINE)] == BASKETS


@given(
    items=st.lists(st.text('ab ,;"\n|\\=牛', min_size=1).map(lambda text: f"x{text}x"), min_size=1),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_is_read_back(save, items, separator, quoting):
    text = io.StringIO()
    rows = list(enumerate(items))
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("order", "product"), *rows])
    assert read(save(text.getvalue()), **BY_ORDER) == rows


def test_an_irregular_row_deep_in_a_file_loses_and_repeats_nothing(save):
    rows = [(key, f"item {key % 7}") for key in range(200_000)]
    lines = [f"{key},{item}\n" + "\n" * (key % 1000 == 0) for key, item in rows]
    lines[150_000] += " \n"
    assert read(save("order,product\n" + "".join(lines)), **BY_ORDER) == rows


def test_a_late_cell_that_is_no_integer_is_kept_and_totals_are_noted_once(save):
    text = "order,product\n" + "1,7\n" * 2000 + "C2,7\n3,07\nTotal,\n"
    assert read(save(text), **BY_ORDER)[-3:] == [("1", "7"), ("C2", "7"), ("3", "07")]
    assert mine(save(text), **BY_ORDER).summary().count("row of totals") == 1


def test_a_row_like_the_header_is_data_only_if_it_holds_numbers(save):
    path = save("1st,2nd\n" + "1,2\n" * 2000 + "1st,2nd\n\u3000,\n")
    assert read(path, columns="*") == [(1, 2)] * 2000
    path = save("0,1\n0,1\n1,1\n")
    assert read(path, columns="*", skip_rows=0, as_text="*") == [("0", "1"), ("1", "1")]


def test_a_clean_file_is_read_without_a_copy(save, capsys):
    save("order,product\n9,other\n", "May 1.csv")
    assert_exact(mine(save(LONG, "May [1].csv"), show_sql=True, **BY_ORDER), BASKETS)
    assert "May [[]1].csv" in capsys.readouterr().err


def test_totals_and_repeated_headers_are_no_baskets(save, cli):
    path = save(LONG + "order,product\nTotal,\n")
    assert read(path, **BY_ORDER) == ROWS
    assert "row of totals" in cli("mine", path, "--basket", "ORDER", "--item", "product").out


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("7 -8 NA", [7, -8, None]),
        ("7 07", ["7", "07"]),
        ("7 1.10", [7, Decimal("1.10")]),
        ("1e3 0.1234567891", [1000.0, 0.1234567891]),
        ("1 12345678901234567890123", ["1", "12345678901234567890123"]),
        ("1e3 NaN", [1000.0, None]),
        ("TRUE false", [True, False]),
        ("NA US", ["NA", "US"]),
        ("2024-01-31 null", [date(2024, 1, 31), None]),
        ("2024-01-31 2024-01-31T09:30", [datetime(2024, 1, 31), datetime(2024, 1, 31, 9, 30)]),
    ],
)
def test_a_column_gets_the_type_that_all_its_cells_have(save, cells, values):
    assert [
        value for (value,) in read(save("\n".join(["a", *cells.split()])), columns="a")
    ] == values


def test_keys_and_items_are_never_merged_by_a_type(save):
    path = save("order,product\n" + "1.1,7\n" * 30_000 + "1.10,07\n")
    assert set(read(path, **BY_ORDER)) == {("1.1", "7"), ("1.10", "07")}


def test_json_strings_stay_as_they_are(save):
    records = [{"order": "01-02-2024", "product": 7}, {"order": "03-02-2024", "product": "07"}]
    path = save("\n".join(map(json.dumps, records)), "orders.jsonl")
    assert read(path, **BY_ORDER) == [("01-02-2024", "7"), ("03-02-2024", "07")]
    with pytest.raises(InputError, match="--date-format"):
        read(path, where="\"order\" > '2024-02-02'", **BY_ORDER)


@pytest.mark.parametrize(
    ("content", "options", "remedy", "rows"),
    [
        (LONG.encode("cp1252"), BY_ORDER, {"encoding": "cp1252"}, ROWS),
        (LONG.encode("utf-16"), BY_ORDER, {"encoding": "utf-16"}, ROWS),
        ("Who,,What\na,b,c\nx,y,z\n", {"columns": "*"}, {"skip_rows": 1}, [("x", "y", "z")]),
        ("5,x\n6,y\n", {"columns": "*"}, {"no_header": True}, [(5, "x"), (6, "y")]),
        ("a;b\n1,500;x\n", {"columns": "*"}, {"decimal_comma": True}, [(Decimal("1.5"), "x")]),
        ("a;b\n1,500;x\n", {"columns": "*"}, {"decimal_point": True}, [(1500, "x")]),
        ("a\n2\n3\n4+\n", {"columns": "a"}, {"as_text": "a"}, [("2",), ("3",), ("4+",)]),
        (
            "a,day\nx,01/02/2024\n",
            {"columns": "a", "where": "day > '2024-01-15'"},
            {"date_format": "%d/%m/%Y"},
            [("x", date(2024, 2, 1))],
        ),
        ("a b\nc\n", BY_LINE, {"separator": "space"}, [(["a", "b"],), (["c"],)]),
        ("n,what\n1,a\n2,a,b\n", BY_LINE, {"skip_rows": 1}, [(["a"],), (["a", "b"],)]),
        (
            "a,1\na,b,2\na,b,c,3\n",
            BY_LINE,
            {"skip_columns": 0},
            [([*"a1"],), ([*"ab2"],), ([*"abc3"],)],
        ),
        ("5,a\n5,b\n", BY_LINE, {"skip_columns": 1}, [(["a"],), (["b"],)]),
    ],
)
def test_a_doubtful_file_is_refused_with_the_option_that_reads_it(
    save, content, options, remedy, rows
):
    with pytest.raises(InputError, match="--" + next(iter(remedy)).replace("_", "-")):
        mine(save(content), **options)
    assert read(save(content), **options | remedy) == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "order,product\n1,a\n\n2,salt, fine\n", "Row 4 of a.csv does not have 2 cells"),
        ("a.csv", 'order,product\n1,"12 inch\n2,b\n3,14" pan\n', "quote on line 2"),
        ("a.csv", "order,product,product\n1,a,b\n", '2 columns named "product"'),
        ("a.csv", "order,products\n1,a\n", 'Did you mean "products"'),
        ("a.csv", "", "is empty"),
        ("a.csv.gz", gzip.compress(LONG.encode(), mtime=0)[:-12], "Cannot read a.csv.gz"),
        ("a.xlsx", LONG, "Cannot read a.xlsx"),
        ("a.parquet", LONG, "Cannot read a.parquet"),
        ("a.jsonl", '{"order": 1, "product": "a"}\n{"order"\n', "Cannot read a.jsonl"),
        ("a.pdf", LONG, "Cannot tell how to read a.pdf"),
    ],
)
def test_a_broken_file_is_named_with_its_fault(save, name, content, message):
    with pytest.raises(InputError, match=message):
        mine(save(content, name), **BY_ORDER)


@pytest.mark.parametrize(
    ("text", "baskets"),
    [
        ("Item(s),Item 1,Item 2\n2,a,b\n1,a,\n0,,\n", [["a", "b"], ["a"], []]),
        ("2,a,b\n1,a\n", [["a", "b"], ["a"]]),
        ("2,5,6\n1,5\n3,5,6,7\n", [[5, 6], [5], [5, 6, 7]]),
        ("100,a,b\n101,a\n", [["a", "b"], ["a"]]),
        (",0,1\n0,a,b\n1,a,\n", [["a", "b"], ["a"]]),
        ("p1,p2\np7,p9\n", [["p1", "p2"], ["p7", "p9"]]),
        ("1,2\n1,5\n", [[1, 2], [1, 5]]),
        ("007,a\n008,b\n", [["007", "a"], ["008", "b"]]),
        ("a\nb\nc,d\n", [["a"], ["b"], ["c", "d"]]),
        ("a\nb\n\n", [["a"], ["b"]]),
    ],
)
def test_headers_counts_and_keys_of_basket_files_are_no_items(save, text, baskets):
    assert [items for (items,) in read(save(text), **BY_LINE)] == baskets


@pytest.mark.parametrize("above", [1, 1500])
def test_a_quote_left_open_in_a_basket_loses_no_lines_silently(save, above):
    with pytest.raises(InputError, match=f"quote on line {above + 1:,} "):
        read(save('a,"b"\n' * above + 'a,"b\nc,d\n'), **BY_LINE)


def test_a_table_may_have_spaces_between_cells_or_no_rows_or_many_lines_in_a_cell(save):
    path = save('order product\n1  "a b"\n')
    assert read(path, separator="space", **BY_ORDER) == [(1, "a b")]
    path = save('order product\n1 "a  b"\n')
    assert read(path, separator="space", **BY_ORDER) == [(1, "a  b")]
    assert read(save("order,product\n"), **BY_ORDER) == []
    path = save("order,product\n" + '1,"a\nb\nc\nd"\n' * 400)
    assert read(path, **BY_ORDER) == [(1, "a\nb\nc\nd")] * 400


def test_a_line_may_be_of_any_length_but_not_a_value_of_many_lines(save):
    long = "b" * 9_000_000
    assert read(save(f"order,product\n1,a\n1,{long}\n"), **BY_ORDER) == [(1, "a"), (1, long)]
    lines = "bbbbbbbb\n" * 1_000_000
    with pytest.raises(InputError, match=r"Row 3 .* megabytes of lines"):
        read(save(f'order,product\n1,a\n1,"{lines}"\n2,a\n'), **BY_ORDER)


def test_a_workbook_gives_the_sheet_that_has_the_columns(tmp_path):
    rows = [["Sales"], [], [None, "order", "product"], [None, date(2024, 1, 31), 7]]
    path = workbook(tmp_path / "book.xlsx", notes=[["a", "b"], ["c"]], sales=rows)
    assert read(path, **BY_ORDER) == [(date(2024, 1, 31), 7)]
    with pytest.raises(InputError, match=r"notes, sales\. Choose one with --sheet"):
        read(path, **BY_LINE)
    assert read(path, sheet="notes", **BY_LINE) == [(["a", "b"],), (["c"],)]


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [("order", "product"), (1, "a"), (None, "b"), (2, "a")]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "merged.xlsx")
    assert read(tmp_path / "merged.xlsx", **BY_ORDER) == [(1, "a"), (1, "b"), (2, "a")]


def test_items_that_look_alike_are_pointed_out(save, cli):
    path = save("order,product\nA,Milk.\nB,\uff4dilk\n")
    for layout in (["--basket", "order", "--item", "product"], ["--layout", "baskets"]):
        assert '"Milk." and "\uff4dilk" look alike' in cli("mine", path, *layout).out


def test_a_folder_of_parquet_files_keeps_the_values_in_its_names(tmp_path):
    rows = f'FROM (VALUES {str(ROWS[1:])[1:-1]}) AS lines("order", product)'
    duckdb.execute(f"COPY ({rows}) TO '{tmp_path}/parts' (FORMAT parquet, PARTITION_BY product)")
    assert sorted(read(tmp_path / "parts", **BY_ORDER)) == ROWS[1:]


GROCERIES = BY_LINE | {"min_support": 0.001, "min_confidence": 0.5}
BAKERY = {"basket": "Transaction", "item": "Item", "min_support": 0.01, "min_confidence": 0.5}
MEMBERS = {"basket": "Member_number,Date", "item": "itemDescription", "min_support": 0.001}


@pytest.mark.parametrize(
    ("name", "options", "known"),
    [
        ("groceries_ragged.csv", GROCERIES, (9835, 13492, 5829)),
        ("groceries_padded.csv", GROCERIES, (9835, 13492, 5829)),
        ("chess.dat", {"min_count": 2557, "no_rules": True}, (3196, 8227, 0)),
        ("bakery.csv", BAKERY, (9531, 63, 12)),
        ("members.csv", MEMBERS, (14963, 750, 131)),
    ],
)
def test_published_files_give_their_known_results(db, data, name, options, known):
    mine(data / "as-saved" / name, db.target, name="known", **options)
    assert db.execute("SELECT baskets, itemsets, rules FROM known_runs") == [known]
