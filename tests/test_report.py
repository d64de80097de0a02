"""The report, opened in a real browser."""

import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

import sqlmine
from sqlmine.report import write_report
from tests import oracle
from tests.conftest import missing
from tests.helpers import baskets_of

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
BASKETS = baskets_of("9×ab, 4×abc, 2×ac, 3×b, 12×de, 2×ad, 6×f")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        missing("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def view(browser, tmp_path):
    """Writes a report and opens it. Whatever a test does, the page must not fail or fetch."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    page, file, trouble = context.new_page(), tmp_path / "report.html", []
    page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
    page.on("pageerror", trouble.append)
    # A request that the page's security policy stops is reported here.
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))

    def open_report(result, **options):
        page.goto(write_report(result, file, **options).as_uri())
        return page

    yield open_report
    context.close()
    assert trouble == []


def column(page, title):
    titles = page.locator("th").all_text_contents()
    return page.locator(f"td:nth-child({titles.index(title) + 1})").all_text_contents()


def shown_rules(page):
    """The rules in the table, as ("ab", "c") for one-letter items."""
    return list(zip(column(page, "If"), column(page, "Then"), strict=True))


def true_rules(baskets):
    rules = oracle.rules(oracle.itemsets(baskets, 1, 0), baskets, 0.1)
    return {tuple(map("".join, rule)): counts for rule, counts in rules.items()}


def drawn(page, selector):
    page.wait_for_selector("#charts[aria-busy=false]")
    return page.locator(selector)


def graph_items(page):
    return set(drawn(page, "#graph .textpoint").all_text_contents())


def point_at(page, mark):
    box = mark.bounding_box()
    place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*place)
    page.wait_for_selector(".hovertext")
    return place


def test_the_table_and_the_charts_show_every_rule_with_its_measures(db, view):
    page = view(db.mine(BASKETS, min_count=1))
    expected, total = true_rules(BASKETS), len(BASKETS)
    assert sorted(shown_rules(page)) == sorted(expected)
    counts = [expected[rule] for rule in shown_rules(page)]
    assert column(page, "Baskets") == [str(both) for both, _, _ in counts]
    lifts = [both * total / (left * right) for both, left, right in counts]
    assert list(map(float, column(page, "Lift"))) == pytest.approx(lifts, abs=0.0051)
    assert f"{total} baskets" in page.text_content("#summary")
    assert "This page holds" not in page.text_content("#notes")
    assert page.text_content("#reading") == (
        "Of the 12 baskets with e, 100% also have d: 2.71 times the usual share."
    )
    assert drawn(page, "#scatter .point").count() == len(expected)
    dots = page.evaluate(
        "() => { const [{x, y}] = scatter.data; return x.map((v, i) => [v, y[i]]) }"
    )
    assert sorted(dots) == sorted([both / total, both / left] for both, left, _ in counts)


def test_filters_narrow_the_table_and_both_charts(duckdb_db, view):
    page, expected = view(duckdb_db.mine(BASKETS, min_count=1)), true_rules(BASKETS)
    assert graph_items(page) == set("abcde")

    page.select_option("#item", label="c")
    with_c = {rule for rule in expected if "c" in "".join(rule)}
    assert set(shown_rules(page)) == with_c
    assert drawn(page, "#scatter .point").count() == len(with_c)
    assert {"a", "c"} <= graph_items(page) <= set("abc")

    page.select_option("#side", label="in “Then”")
    assert set(shown_rules(page)) == {rule for rule in expected if "c" in rule[1]}

    page.click("#clear")
    page.fill("#search", "D a")
    assert set(shown_rules(page)) == {("a", "d"), ("d", "a")}
    page.fill("#search", "nothing")
    assert (shown_rules(page), graph_items(page)) == ([], set())
    assert page.text_content("#range") == "Nothing matches."


def test_a_click_in_the_graph_the_plot_or_the_table_filters(duckdb_db, view):
    page = view(duckdb_db.mine(BASKETS, min_count=1))
    place = drawn(page, "#graph .textpoint").all_text_contents().index("e")
    page.mouse.click(*point_at(page, page.locator("#graph .trace:last-child .point").nth(place)))
    expect(page.locator("#chosen .item")).to_have_text(["e"])
    assert set(shown_rules(page)) == {("d", "e"), ("e", "d")}

    page.click("#chosen .item")
    page.mouse.click(*point_at(page, drawn(page, "#scatter .point").last))
    expect(page.locator("#chosen .item")).to_have_text(["e", "d"])

    page.click("#clear")
    page.click("td >> text='b'")
    assert set(shown_rules(page)) == {rule for rule in true_rules(BASKETS) if "b" in "".join(rule)}


def test_sorting_covers_all_pages(duckdb_db, view):
    baskets = baskets_of("100×ab, 20×abcd, 3×bcd, 9×d")
    page = view(duckdb_db.mine(baskets, min_count=1))
    page.click("th >> text=Baskets")
    counts = column(page, "Baskets")
    while page.is_enabled("#next"):
        page.click("#next")
        counts += column(page, "Baskets")
    expected = sorted((both for both, _, _ in true_rules(baskets).values()), reverse=True)
    assert list(map(int, counts)) == expected
    assert len(counts) > 25
    page.click("th >> text=Baskets")
    assert column(page, "Baskets")[0] == "20"
    page.click("th >> text=If")
    assert column(page, "If")[0] == "a"


def test_users_text_stays_text(duckdb_db, view):
    items = ["<b>x</b>", "</script>", "{{ x }}", "%{y} &lt;", "$a$ 牛奶", "<!--", "O'Neil & co"]
    rows = [(n, item, "<i>s</i>") for n, pair in enumerate(combinations(items, 2)) for item in pair]
    duckdb_db.create("lines", "basket INTEGER, item TEXT, store TEXT", rows)
    result = duckdb_db.mine(min_count=1, by="store", name='"<u>n"', where="item <> '<s>'")
    page = view(result)
    assert page.text_content("h1") == "<u>n"
    assert "item <> '<s>'" in page.text_content("#settings")
    assert set(page.locator("#item option").all_text_contents()[1:]) == set(items)
    assert set(column(page, "If") + column(page, "Then")) == set(items)
    assert set(column(page, "Segment")) == {"<i>s</i>"}
    assert graph_items(page) == set(items)
    page.fill("#search", "<b> %{y}")
    point_at(page, drawn(page, "#scatter .point").last)
    hover = page.text_content("#scatter .hovertext")
    assert all(text in hover for text in ("<i>s</i>", "<b>x</b>", "%{y} &lt;"))


def test_labels_and_segments_are_shown(db, view):
    names = {1: "Crème", 2: "Tea", 3: "Tea"}
    stores = [("north", [1, 2]), ("north", [1, 2]), (None, [1, 3])]
    rows = [(n, item, names[item], store) for n, (store, two) in enumerate(stores) for item in two]
    db.create("lines", "basket INTEGER, item INTEGER, title TEXT, store TEXT", rows)
    page = view(db.mine(min_count=1, label="title", by="store"))
    assert set(column(page, "If")) == graph_items(page) == {"Crème", "Tea (2)", "Tea (3)"}
    page.fill("#search", "creme")
    page.select_option("#segment", label="(no value)")
    assert set(shown_rules(page)) == {("Crème", "Tea (3)"), ("Tea (3)", "Crème")}


def test_further_columns_and_temporal_rules_read_rightly(duckdb_db, view):
    rows = [(1, "a", 1, 2.5), (1, "b", 2, 4), (2, "a", 1, 1), (2, "b", 2, 0)]
    duckdb_db.create("lines", "basket INTEGER, item TEXT, second INTEGER, paid DECIMAL(4, 1)", rows)
    assert column(view(duckdb_db.mine(value="paid")), "Value") == ["7.50", "7.50"]
    page = view(duckdb_db.mine(time="second", within=5))
    assert "baskets with a, 100% are followed by b" in page.text_content("#reading")


def test_a_large_result_keeps_the_strongest_and_each_item_and_says_so(db, view):
    result = db.mine(baskets_of("10×abcde, 40×xy, 20×x, 20×y"), min_count=1)
    page = view(result, limit=16)
    assert f"holds 16 of the {result.run.rules} rules" in page.text_content("#notes")
    assert {str(rule.rule_id) for rule in result.rules(limit=8)} < set(column(page, "Id"))
    assert set("abcdexy") <= set(column(page, "Then"))

    page = view(result, with_="x")
    assert set(shown_rules(page)) == {("x", "y"), ("y", "x")}
    assert "only the rules with x." in page.text_content("#notes")
    assert "there are none" in view(result, with_=["x", "a"]).text_content("#notes")


def test_a_strong_segment_does_not_crowd_out_a_weak_one(db, view):
    stores = {"strong": baskets_of("9×abcd, 50×e"), "weak": baskets_of("5×ab")}
    db.put_by_store(stores, "TEXT")
    page = view(db.mine(min_count=1, by="store"), limit=8)
    assert sorted(column(page, "Segment")) == ["strong"] * 6 + ["weak"] * 2


def test_a_result_without_rules_shows_its_itemsets(db, view):
    page = view(db.mine(baskets_of("3×ab, a"), min_count=1, no_rules=True))
    assert "no rules" in page.text_content("#notes")
    assert (column(page, "Items"), column(page, "Baskets")) == (["a", "b", "ab"], ["4", "3", "3"])

    page = view(db.mine(baskets_of("a, b"), min_count=2))
    assert "no rules" in page.text_content("#notes")
    assert page.locator("table").count() == 0


def test_the_command_writes_a_page_that_names_no_folder(cli, tmp_path):
    (tmp_path / "shop.csv").write_text("basket,item\n1,a\n1,b\n2,a\n2,b\n")
    sqlmine.mine(None, "shop.csv", basket="basket", item="item")
    assert cli("report", "shop", "-o", "shop.html").status == 0
    page = (tmp_path / "shop.html").read_text(encoding="utf-8")
    assert "<dd>shop.csv</dd>" in page
    assert tmp_path.name not in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "test.duckdb"], "must end in .html"),
        (["-o", "nowhere/r.html"], "Cannot write"),
        (["-o", "r.html", "--limit", "0"], "--limit must be"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(cli, duckdb_db, arguments, message):
    duckdb_db.mine(BASKETS)
    outcome = cli("report", "lines", "--db", duckdb_db.target, *arguments)
    assert outcome.status == 2
    assert message in outcome.err
    assert "lines_rules" in duckdb_db.tables()
