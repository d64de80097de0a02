"""What is timed. Each interface derives its own call from these."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

NAME = "timed"  # of the result that a case makes
FRAME = "a pandas frame"  # as a source
SITES = "the engine and a DuckDB file, each with half of the baskets"


@dataclass(frozen=True)
class Call:
    """A command, with its arguments by their names in Python. A function gets the shop's size."""

    command: str
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def mines(self) -> bool:
        return self.command in ("mine", "refresh", "run")


@dataclass(frozen=True)
class Case:
    name: str
    call: Call
    before: tuple[str, ...] = ()  # SQL statements, which are not timed
    after: "Case | None" = None  # the case from whose result it starts


def mine(source: str = "sales", **options: Any) -> Call:
    """A plain run, but for these options. None takes one away."""
    usual = {"name": NAME, "basket": "basket", "item": "item", "min_support": 0.002}
    given = {"source": source} | usual | options
    return Call("mine", {name: value for name, value in given.items() if value is not None})


def on(name: str, command: str, **options: Any) -> Call:
    return Call(command, {"name": name, **options})


def in_turn(*cases: Case) -> Iterator[Case]:
    return accumulate(cases, lambda earlier, case: replace(case, after=earlier))


PLAIN = Case("Plain", mine())
WARM_UP = mine("first_sales")
# The results that the reading commands share.
RESULTS = {
    "shop": mine(name="shop", label="title"),
    "stores": mine(name="stores", by="store", min_support=0.01),
}
PROJECT = {"models": [mine().options]}

_OWN_LAYOUT = {"basket": None, "item": None}
_DENSE = {"min_support": 0.01, "max_consequent": 1}
_NEAR = {"basket": None, "radius": 100, **_DENSE}
_AWKWARD = "SELECT uuid_key, long_key, upper(item) AS item FROM shuffled"
_GROW = "INSERT INTO growing SELECT * FROM sales WHERE week = 99"

# Cheap options share a case.
CASES = [
    PLAIN,
    # Layouts and sources
    Case("`--basket` of two columns, `--where`", mine(basket="store,receipt", where="store < 15")),
    Case("`--items`", mine("arrays", items="items", **_OWN_LAYOUT)),
    Case("`--items --split`", mine("texts", items="items", split=";", **_OWN_LAYOUT)),
    Case(
        "`--columns --bins --as-text`",
        mine("customers", columns="*", bins=5, as_text="district", min_support=0.01, **_OWN_LAYOUT),
    ),
    Case(
        "A `SELECT`, shuffled, with UUID and long keys", mine(_AWKWARD, basket="uuid_key,long_key")
    ),
    Case("Huge baskets and one-off items", mine("outliers")),
    Case("Parquet", mine("sales.parquet")),
    Case("JSON Lines", mine("sales.jsonl")),
    Case(
        "CSV, with six reading options",
        mine(
            "european.csv",
            basket="column1",
            item="column2",
            where="column3 > 0 AND column4 > DATE '2000-01-01'",
            separator=";",
            encoding="cp1252",
            skip_rows=1,
            no_header=True,
            decimal_comma=True,
            date_format="%d/%m/%Y",
        ),
    ),
    Case(
        "`--layout baskets --skip-columns`",
        mine("baskets.csv", layout="baskets", skip_columns=1, **_OWN_LAYOUT),
    ),
    Case("`--sheet`, 1% of the lines", mine("sales.xlsx", sheet="Sales", min_support=0.02)),
    Case("pandas frame", mine(FRAME)),
    # Asking for less
    Case(
        "`--min-count`, rule thresholds, limits",
        mine(
            min_support=None,
            min_count=lambda lines: lines // 5000,
            min_confidence=0.5,
            min_lift=2,
            max_size=3,
            max_antecedent=2,
            max_consequent=1,
            max_itemsets=100_000,
            max_rules=1_000_000,
        ),
    ),
    Case("`--top 5000 --no-rules`", mine(min_support=None, top=5000, no_rules=True)),
    Case(
        "`--antecedent --exclude --keep maximal`",
        mine(antecedent=["sku-11", "sku-12", "sku-13"], exclude=["sku-1"], keep="maximal"),
    ),
    Case("`--consequent`, the commonest item", mine(consequent=["sku-1"])),
    Case(
        "`--keep closed --non-redundant --significant`",
        mine(keep="closed", non_redundant=True, significant=0.05),
    ),
    # Asking for more
    Case("`--by`, 20 segments", mine(by="store", min_support=0.01)),
    Case("`--hierarchy`, thrice the lines", mine(hierarchy="products", min_support=0.025)),
    Case("`--weight --label`", mine(weight="visits", label="title")),
    Case("`--value`", mine(value="amount")),
    Case("`--control-for`, 100 weeks", mine(control_for="week")),
    Case("`--time`, one busy device", mine("events", time="seen", within="30 minutes", **_DENSE)),
    Case("`--near --lon-lat`, one crowd", mine("points", near="lon,lat", lon_lat=True, **_NEAR)),
    # Algorithms
    Case(
        "`--sample --sample-support --seed`",
        mine(algorithm="sampling", sample=0.25, sample_support=0.0014, seed=7),
    ),
    Case(
        "`--partition-by --partitions 2`",
        mine(algorithm="partition", partition_by="store", partitions=2),
    ),
    Case("Count distribution", mine("regional", algorithm="count-distribution", site=SITES)),
    Case("Data distribution", mine("regional", algorithm="data-distribution", site=SITES)),
    Case("`--work-in :memory:`", mine(work_in=":memory:")),
    Case(
        "`--memory-limit 500MB --threads 1 --show-sql`",
        mine(memory_limit="500MB", threads=1, show_sql=True),
    ),
    # The other commands
    *in_turn(
        Case(
            "`--incremental`", mine("growing", incremental=True), ("DROP TABLE IF EXISTS growing",)
        ),
        Case("`refresh`, 1% new", on(NAME, "refresh"), (_GROW,)),
        Case("`refresh`, unchanged", on(NAME, "refresh")),
        Case(
            "`refresh --full-refresh --source`",
            on(NAME, "refresh", full_refresh=True, source="sales"),
        ),
        Case("`drop`", on(NAME, "drop")),
    ),
    Case("`run --select`", Call("run", {"file": "sqlmine.yml", "select": [NAME]})),
    Case("`list`", Call("list")),
    Case(
        "`rules --with --segment --sort --limit`",
        on("stores", "rules", with_="sku-11", segment=3, sort="lift", limit=9),
    ),
    Case("`rules -o` CSV", on("shop", "rules", output="exported.csv")),
    Case("`itemsets -o` JSON", on("shop", "itemsets", output="exported.json")),
    Case("`recommend --has`", on("shop", "recommend", has=["sku-11", "sku-12", "sku-20"])),
    Case("`recommend --into`", on("shop", "recommend", source="sales", into="offers")),
    Case(
        "`recommend --score --limit -o` CSV",
        on("stores", "recommend", source="sales", score="lift", limit=3, output="exported.csv"),
    ),
    Case(
        "`baskets --missing -o` Parquet",
        on("shop", "baskets", rule=1, missing=True, output="exported.parquet"),
    ),
    Case("`evaluate`", on("shop", "evaluate", source="sales")),
    Case("`report`", on("shop", "report", output="report.html")),
    Case("`example`", Call("example")),
]
