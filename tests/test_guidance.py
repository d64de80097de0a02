"""What the commands refuse, explain and show to someone who is new to them."""

import io
from pathlib import Path

import pytest
from rich.console import Console

import sqlmine
from sqlmine.errors import suggestion
from sqlmine.results.readers.display import Preview, percent

SALES = "id,item,name,shop,price,day\n" + "".join(
    f"{basket},{item}, {item.title()} ,{shop},2,01-02-2014\n"
    for basket, (shop, items) in enumerate(
        [("north", "tea jam"), ("north", "tea jam"), ("north", "egg"), ("south", "egg ham")]
    )
    for item in items.split()
)


@pytest.fixture
def mine(cli):
    Path("b.csv").write_text(SALES)

    def run(*options, source="b.csv"):
        layout = ("--basket", "id", "--item", "item", "--min-count", 1, "--name", "b")
        return cli("mine", source, *layout, *options)

    return run


@pytest.mark.parametrize(
    "source", ["b.csv", "b*.csv", "**/b.csv", "SELECT * /* it's */ FROM read_csv(E'b.csv')"]
)
def test_an_export_spares_the_source(cli, mine, source):
    assert mine(source=source).status == 0
    outcome = cli("rules", "b", "-o", "b.csv")
    assert (outcome.status, Path("b.csv").read_text()) == (2, SALES)
    assert "source" in outcome.err
    assert cli("rules", "b", "-o", "rules.csv").status == 0


def test_an_export_spares_the_other_files_that_are_read(cli, mine):
    files = {"h.csv": "item,kind\ntea,drink\n", "new.csv": SALES}
    for name, text in files.items():
        Path(name).write_text(text)
    mine("--hierarchy", "h.csv")
    assert "is read as" in cli("itemsets", "b", "-o", "h.csv").err
    for command in (["recommend"], ["evaluate"], ["baskets", "--rule", 1]):
        assert "is read as" in cli(*command, "b", "new.csv", "-o", "new.csv").err
    assert {name: Path(name).read_text() for name in files} == files


def test_items_stay_whole_on_a_narrow_terminal():
    columns = {"rule_id": [1234], "antecedent": [["marital_status=never_married", "sex=female"]]}
    columns |= {"consequent": [["relationship=unmarried"]], "basket_count": [12345]}
    measures = ("support", "confidence", "lift", "mined_confidence", "mined_lift")
    screen = io.StringIO()
    Console(file=screen, width=80).print(Preview.of(columns | {name: [0.123] for name in measures}))
    words = screen.getvalue().split()
    assert {"marital_status=", "never_married,", "sex=female", "12,345"} <= set(words)
    assert "also shows support." in screen.getvalue()


def test_no_rows_come_with_a_reason(cli, mine):
    mine("--label", "name")
    for command in (["rules"], ["itemsets"], ["report", "-o", "b.html"]):
        assert 'Did you mean "Tea"?' in cli(*command, "b", "--with", "Teas").err
    outcome = cli("rules", "b", "--with", "tea", "--with", "ham")
    assert (outcome.out, outcome.err) == ("", 'The result has no rules with "tea" and "ham".\n')
    shown = cli("rules", "b", "--with", "Tea").out
    assert "Jam" in shown
    assert "In order of lift_lower_bound" in shown
    assert "--has Toast" in cli("recommend", "b", "Toast").err


def test_an_event_can_be_recommended_again(cli, mine):
    Path("b.csv").write_text("id,item,t\n1,post,1\n1,post,2\n2,post,1\n2,post,2\n3,a,1\n4,b,1\n")
    assert mine("--time", "t", "--within", 5).status == 0
    offers = sqlmine.open("sqlmine.duckdb", "b").recommend(has="post")
    assert [offer.item for offer in offers] == ["post"]


def test_a_suggestion_minds_case_and_then_order():
    assert '"85123A"' in suggestion("85123AA", ["85123a", "85123A"])
    assert '"85123A"' in suggestion("85123", ["85123A", "85123a", "85123B"])


def test_the_date_format_suggested_fits_the_dates(mine):
    where = ("--where", "day > '2013-01-01'")
    assert "Use --date-format %d-%m-%Y," in mine(*where).err
    error = mine(*where, "--date-format", "%d/%m/%Y").err
    assert "does not fit --date-format %d/%m/%Y" in error
    assert "Use --date-format %d-%m-%Y or" in error


def test_one_segment_can_be_shown(cli, mine):
    mine("--by", "shop")
    itemsets = sqlmine.open("sqlmine.duckdb", "b").itemsets(segment="south", with_="egg")
    assert [row.items for row in itemsets] == [["egg"], ["egg", "ham"]]
    shown = cli("rules", "b", "--segment", "north").out
    assert ("tea" in shown, "ham" in shown) == (True, False)
    assert 'Did you mean "north"?' in cli("rules", "b", "--segment", "nort").err


def test_only_all_is_100_percent_and_only_none_is_0():
    assert [percent(share) for share in (3195 / 3196, 1, 0)] == ["99.97%", "100%", "0%"]
    assert percent(1 / 5000, 1, "f") == "0.02%"


def test_an_unknown_name_in_an_expression_gets_advice(mine):
    source = "SELECT * FROM 'b.csv'"
    assert 'Did you mean "price"?' in mine("--value", "2 * pirce", source=source).err
    assert "single quotes: 'north'" in mine("--where", 'shop = "north"').err


def test_a_preview_rounds_measures_but_not_keys():
    row = {
        "account": 1234567,
        "lat\x1b": 51.5074,
        "item": 1.234,
        "basket_count": 1234,
        "lift": 1.234,
    }
    preview = Preview.of({name: [value] for name, value in row.items()})
    assert preview.cells == [["1234567", "51.5074", "1.234", "1,234", "1.23"]]
    assert preview.titles[1] == "lat\\x1b"
