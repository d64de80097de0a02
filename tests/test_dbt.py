"""Real `dbt deps` and `dbt build`. dbt starts slowly, so one build per engine holds every case."""

import random
import re
from dataclasses import asdict, dataclass
from types import SimpleNamespace

import jinja2
import pytest

import sqlmine
from sqlmine import groceries
from sqlmine.mining.findings.method import Method
from sqlmine.spec.source import SourceSpec
from tests import oracle
from tests.databases import Db, DuckDb, PostgresDb
from tests.dbt_project import ROOT, DbtProject

pytestmark = pytest.mark.xdist_group("dbt")

LINES = {"basket": "basket", "item": "item"}
ORDERS = {"basket": "order_id", "item": "product"}
ODD_COLUMN = 'It\'s "odd"; {{ 1 }} %s'
ODD_ITEMS = ["a'; DROP TABLE odd; --", "{{ this }}", "Z", "z", "é", "007", "7", "%s\\", ""]

_dice = random.Random(1)
BASKETS = {
    # 0.07 * 100 is above 7 in floating point, and 5 of 6 baskets with x hold y.
    "edges": [list("ab")] * 7 + [list("xy")] * 5 + [["x"]] + [["c"]] * 86 + [[]],
    "dense": [[item for item in range(7) if _dice.random() < 0.8] for _ in range(1200)],
    "long": [list(range(600))] + [_dice.sample(range(600), 60) for _ in range(30)],
    "ties": [list(range(40))] * 2 + [[0, 1, 2]] * 3,
    "huge": [list(range(60))],
    "alike": [list(range(250)), list(range(251))],
    "wide": [_dice.sample(range(600), 150) for _ in range(120)],
    "empty": [],
}

# By name: the table, the options of its itemsets, and those of its rules.
AGREEING = {
    "automatic": ("grocery_orders", ORDERS, {}),
    "limited": (
        "grocery_orders",
        {
            "basket": ["customer_id", "ORDERED_ON"],
            "item": "product",
            "min_count": 30,
            "max_size": 4,
        },
        {"min_confidence": "20%", "min_lift": 1.5, "max_antecedent": 2, "max_consequent": 2},
    ),
    "edges": ("edges", LINES | {"min_support": 0.07}, {}),
    "sixths": ("edges", LINES | {"min_support": 1e-05}, {"min_confidence": 5 / 6}),
    "dense": ("dense", LINES | {"min_support": "25%"}, {"min_confidence": 0.5}),
    "long": ("long", LINES | {"min_count": 4, "max_size": 2}, None),
    "ties": ("ties", LINES | {"top": 3, "max_itemsets": 5000}, None),
    "empty": ("empty", LINES, {}),
    "stores": (
        "grocery_orders",
        ORDERS
        | {"by": "nullif(store, 'Station')", "label": "department", "value": "quantity * price"}
        | {"exclude": ["whole milk", "caviar"], "top": 60, "fall_back": True},
        {"min_lift": 1.2},
    ),
    "target": (
        "grocery_orders",
        ORDERS | {"consequent": ["parmesan", "limes"], "value": "price", "top": 80},
        {},
    ),
    "prices": (
        "grocery_orders",
        {"basket": "order_id", "item": "price", "antecedent": ["1.50", 0.9], "by": "store"},
        {},
    ),
    "odd": ("odd", {"basket": "Basket", "item": ODD_COLUMN, "min_count": 2}, {}),
}

_OF_DENSE = "SELECT * FROM {{ ref('dense_itemsets') }}"
# By name: what is mined, the options, the model's SELECT, and part of the message.
REFUSED = {
    "weight": ("itemsets", LINES | {"weight": "n"}, "TABLE edges", 'no option "weight"'),
    "value": ("itemsets", LINES | {"value": "item"}, "TABLE edges", "value needs numbers"),
    "side": ("itemsets", LINES | {"consequent": "o'"}, "TABLE edges", 'the item "o\'" that'),
    "misplaced": ("itemsets", LINES | {"min_lift": 2}, "TABLE edges", "as sqlmine_rules"),
    "support": ("itemsets", LINES | {"min_support": 5}, "TABLE edges", "use min_count"),
    "count": ("itemsets", LINES | {"min_count": "1; --"}, "TABLE edges", "a whole number"),
    "column": ("itemsets", LINES | {"item": "itme"}, "TABLE edges", 'No column "itme"'),
    "huge": ("itemsets", LINES | {"min_count": 1}, "TABLE huge", "One basket of 60 items"),
    "alike": ("itemsets", LINES | {"min_count": 2}, "TABLE alike", "max_size 2 would work"),
    "wide": ("itemsets", LINES | {"min_count": 2}, "TABLE wide", "candidates of 3 items"),
    "many": ("itemsets", LINES | {"min_count": 1, "max_itemsets": 6}, "TABLE edges", "is 6."),
    "certain": ("rules", {"max_rules": 100}, _OF_DENSE, "model, max_size 2 would work"),
    "counted": ("rules", {"max_rules": 5, "min_confidence": 0.8}, _OF_DENSE, "max_rules is 5"),
    "subsets": ("rules", {}, f"{_OF_DENSE} WHERE size <> 2", "with all its subsets"),
    "singles": ("rules", {}, f"{_OF_DENSE} WHERE size > 1", "with all its subsets"),
}
SETTING = {"duckdb": "disabled_optimizers", "postgres": "enable_nestloop"}


@dataclass
class Built:
    db: Db
    nodes: dict

    def rows(self, name):
        """A table's rows in a fixed order, without rule_id."""
        rows = self.db.execute(f"SELECT * FROM {name}")
        return comparable(row[1:] if name.endswith(("rules", "measures")) else row for row in rows)

    def columns(self, name):
        return self.db.execute(
            "SELECT column_name, data_type FROM information_schema.columns WHERE table_schema ="
            f" current_schema() AND table_name = '{name}' ORDER BY ordinal_position"
        )

    def assert_built(self, *names):
        for name in names:
            assert self.nodes[name]["status"] in ("success", "pass"), self.nodes[name]["message"]


def comparable(rows):
    """Sums of fractions differ in their last digits with the order of their terms."""
    rounded = (
        tuple(float(f"{v:.11g}") if isinstance(v, float) else v for v in row) for row in rows
    )
    return sorted(rounded, key=repr)


def documented_files():
    """The code blocks of the manual whose first line names a file."""
    page = (ROOT / "docs" / "guides" / "dbt.md").read_text()
    return dict(re.findall(r"```\w+\n(?:--|#) ([\w/]+\.\w+)\n(.*?)```", page, re.DOTALL))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = DbtProject(tmp_path_factory.mktemp("dbt"))
    for path, text in documented_files().items():
        project.write(path, text)
    for name, (table, of_itemsets, of_rules) in AGREEING.items():
        select = f"SELECT * FROM {{{{ target.schema }}}}.{table} -- a last comment"
        project.model(f"{name}_itemsets", "sqlmine_itemsets", of_itemsets, select)
        if of_rules is not None:
            select = f"SELECT * FROM {{{{ ref('{name}_itemsets') }}}}"
            project.model(f"{name}_rules", "sqlmine_rules", of_rules, select)
    for name, (kind, options, select, _) in REFUSED.items():
        select = select.replace("TABLE ", "SELECT * FROM {{ target.schema }}.")
        project.model(f"refused_{name}", f"sqlmine_{kind}", options, select)
    setting = f"{{{{ {SETTING}[target.type] }}}}"
    project.model(
        "hooked",
        "sqlmine_itemsets",
        LINES | {"min_count": 7},
        "SELECT * FROM {{ target.schema }}.edges",
        grants={"select": ["admin"]},
        persist_docs={"relation": True, "columns": True},
        pre_hook=f"CREATE TABLE {{{{ this.schema }}}}.seen AS SELECT current_setting('{setting}')",
        post_hook=f"INSERT INTO {{{{ this.schema }}}}.seen SELECT current_setting('{setting}')",
    )
    project.write(
        "models/hooked.yml",
        "models: [{name: hooked, description: Described, columns: [{name: size, description: Own}],"
        " data_tests: [sqlmine.at_least: {name: too_few, arguments: {rules: 5}}]},"
        " {name: empty_rules, data_tests: [sqlmine.not_empty: {name: no_rules}]}]",
    )
    for macro, model in (("measures", "rules"), ("findings", "rules"), ("related", "itemsets")):
        project.write(
            f"models/stores_{macro}.sql", f"{{{{ sqlmine.{macro}(ref('stores_{model}')) }}}}"
        )
    return project


def fill(db):
    groceries.example(db.target)
    for table, baskets in BASKETS.items():
        db.put(baskets, table)
    db.insert("edges", [(None, "a")])
    quoted = ODD_COLUMN.replace('"', '""')
    rows = [(key, item) for key in range(6) for item in ODD_ITEMS[key : key + 4] * 2]
    db.create("odd", f'"Basket" INTEGER, "{quoted}" VARCHAR(40)', rows)

    # What an earlier build left.
    for table in ("dense_itemsets", "refused_huge"):
        columns = "items INTEGER[], size INTEGER, basket_count BIGINT, support FLOAT8"
        db.create(table, columns, [([99], 1, 1, 1.0)])
    db.execute("CREATE VIEW analysts_view AS SELECT * FROM dense_itemsets")
    db.create("edges_itemsets", "other_columns INTEGER", [(1,)])


@pytest.fixture(scope="module")
def on_duckdb(project):
    db = DuckDb(project.folder)
    db.target = str(project.folder / "sqlmine.duckdb")
    fill(db)
    return Built(db, project.build(db.target, "--exclude", "source:mined+"))


@pytest.fixture(scope="module")
def on_postgres(project, postgres_server):
    db = PostgresDb(postgres_server)
    fill(db)
    yield Built(db, project.build(db.target, "--exclude", "source:mined+", "rules_by_store"))
    db.close()


@pytest.fixture(params=["duckdb", "postgres"])
def built(request):
    return request.getfixturevalue(f"on_{request.param}")


def test_the_example_project_builds_and_gives_the_tables_of_the_command_line(built, cli):
    built.assert_built("order_itemsets", "order_rules", "pair_counts_match_the_orders")
    outcome = cli(
        *("mine", "grocery_orders", "--db", built.db.target, "--name", "cli"),
        *("--basket", "order_id", "--item", "product"),
        *("--min-support", "0.5%", "--min-confidence", "0.3"),
    )
    assert outcome.status == 0
    assert built.rows("best_partners")
    for suffix in ("itemsets", "rules"):
        ours, theirs = f"order_{suffix}", f"cli_{suffix}"
        assert built.rows(ours) == built.rows(theirs)
        assert built.columns(ours) == built.columns(theirs)


@pytest.mark.parametrize("name", AGREEING)
def test_options_mean_what_they_mean_to_mine(built, name):
    table, of_itemsets, of_rules = AGREEING[name]
    options = of_itemsets | ({"no_rules": True} if of_rules is None else of_rules)
    result = sqlmine.mine(built.db.target, table, name="mined", **options)
    assert bool(built.rows("mined_itemsets")) == (name != "empty")
    for suffix in ["itemsets"] if of_rules is None else ["itemsets", "rules"]:
        built.assert_built(f"{name}_{suffix}")
        assert built.rows(f"{name}_{suffix}") == built.rows(f"mined_{suffix}")
    if of_rules is not None:
        assert built.rows(f"{name}_itemsets__sqlmine_related") == built.rows("mined_related")
        assert built.rows(f"{name}_rules__sqlmine_findings") == built.rows("mined_findings")
    for suffix in ("measures", "findings", "related") if name == "stores" else ():
        assert built.rows(f"stores_{suffix}") == built.rows(f"mined_{suffix}") != []
        assert built.columns(f"stores_{suffix}") == built.columns(f"mined_{suffix}")

    sqlmine.drop(built.db.target, result.name)


def test_the_generic_tests_fail_for_too_few_rows(built):
    built.assert_built("sqlmine_not_empty_best_partners_", "sqlmine_at_least_order_rules_100")
    assert [built.nodes[name]["status"] for name in ("too_few", "no_rules")] == ["fail"] * 2


def test_thresholds_are_exact(built):
    found = {tuple(items): count for items, _, count, _ in built.rows("edges_itemsets")}
    assert found == oracle.itemsets(BASKETS["edges"], 7, 0)
    assert (["x"], ["y"]) in [row[:2] for row in built.rows("sixths_rules")]


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(built, name):
    node = built.nodes[f"refused_{name}"]
    assert node["status"] == "error"
    assert REFUSED[name][-1] in node["message"]


def test_a_refused_model_keeps_its_earlier_table(built):
    assert built.rows("refused_huge") == [([99], 1, 1, 1.0)]


def test_a_rebuild_replaces_the_rows_under_a_users_view(built):
    found = {tuple(items): count for items, _, count, _ in built.rows("analysts_view")}
    assert found == oracle.itemsets(BASKETS["dense"], 300, 0)


def test_no_work_table_and_no_setting_is_left(built):
    assert not [name for name in built.db.tables() if name.startswith("sqlmine_")]
    default = built.db.execute(f"SELECT current_setting('{SETTING[built.db.engine]}')")
    assert built.rows("seen") == default * 2


def test_grants_and_descriptions_are_applied(on_postgres):
    select = (
        "SELECT obj_description(oid), CAST(relacl AS TEXT) FROM pg_class"
        " WHERE oid = CAST('hooked' AS regclass)"
    )
    ((description, privileges),) = on_postgres.db.execute(select)
    assert description == "Described"
    assert "admin=r/" in privileges
    described = (
        "SELECT col_description('hooked'::regclass, 1), col_description('hooked'::regclass, 2),"
        " col_description('best_partners'::regclass, 5)"
    )
    assert on_postgres.db.execute(described) == [
        ("The items, in ascending order.", "Own", "The partner.")
    ]


@pytest.mark.parametrize("consequent", [(), ("milk",)])
def test_findings_have_the_constants_of_mine(consequent):
    """dbt cannot import them, so its macro repeats them."""
    given = []
    macros = jinja2.Environment(extensions=["jinja2.ext.do"]).from_string(
        (ROOT / "sql/macros/dbt/findings.sql").read_text(), {"return": given.append}
    )
    macros.module.dbt_method(1, bool(consequent))
    segments = SimpleNamespace(table=SimpleNamespace(rows=1))
    assert given == [asdict(Method.of(SourceSpec(consequent=consequent), segments, 1))]


def test_the_manual_shows_the_models_of_the_example_project():
    for name in ("order_itemsets", "order_rules", "store_itemsets", "best_partners"):
        path = f"models/{name}.sql"
        assert documented_files()[path] == (ROOT / "fixtures/dbt_project" / path).read_text()


def test_a_python_model_has_the_other_options(on_duckdb):
    on_duckdb.assert_built("rules_by_store")
    result = sqlmine.mine(
        on_duckdb.db.target,
        "grocery_orders",
        by="store",
        min_support=0.02,
        customer="customer_id",
        name="each",
        **ORDERS,
    )
    assert result.run.rules
    modelled = comparable(row[1:] for row in on_duckdb.rows("rules_by_store"))
    assert modelled == on_duckdb.rows("each_rules")


def test_sqlmine_run_feeds_a_second_build(project, on_duckdb, cli, monkeypatch):
    monkeypatch.chdir(project.folder)
    assert cli("run").status == 0
    second = Built(on_duckdb.db, project.build(on_duckdb.db.target, "--select", "source:mined+"))
    second.assert_built("leads_to_milk")
    assert len(second.rows("leads_to_milk")) == len(second.rows("milk_rules")) > 0
