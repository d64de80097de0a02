"""What is timed. Each interface derives its own call from these."""

from dataclasses import dataclass, field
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
    before: tuple[Call | str, ...] = ()  # calls and SQL statements, which are not timed


def mine(source: str = "sales", **options: Any) -> Call:
    """A plain run, but for these options. None takes one away."""
    usual = {"name": NAME, "basket": "basket", "item": "item", "min_support": 0.002}
    given = {"source": source} | usual | options
    return Call("mine", {name: value for name, value in given.items() if value is not None})


def on(name: str, command: str, **options: Any) -> Call:
    return Call(command, {"name": name, **options})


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
_RUN = Call("run", {"file": "sqlmine.yml"})
_GROW = "INSERT INTO growing SELECT * FROM sales WHERE week = 99"
_BEFORE_GROWTH = ("DROP TABLE IF EXISTS growing", mine("growing", incremental=True))

CASES = [
    PLAIN,
    Case("Over an earlier result", mine(), (mine(),)),
    # Layouts
    Case("Integer items", mine(item="sku")),
    Case("`--basket` of two columns", mine(basket="store,receipt")),
    Case("`--items`", mine("arrays", items="items", **_OWN_LAYOUT)),
    Case("`--items --split`", mine("texts", items="items", split=";", **_OWN_LAYOUT)),
    Case(
        "`--columns --bins --as-text`",
        mine("customers", columns="*", bins=5, as_text="district", min_support=0.01, **_OWN_LAYOUT),
    ),
    Case("`--where`, half of the lines", mine(where="store < 10")),
    Case("`--label`", mine(label="title")),
    # Sources
    Case("A `SELECT`", mine("SELECT basket, upper(item) AS item FROM sales")),
    Case("Parquet", mine("sales.parquet")),
    Case("CSV", mine("sales.csv")),
    Case("Gzipped TSV", mine("sales.tsv.gz")),
    Case("JSON Lines", mine("sales.jsonl")),
    Case("FIMI", mine("sales.dat", **_OWN_LAYOUT)),
    Case(
        "`--layout baskets --skip-columns`",
        mine("baskets.csv", layout="baskets", skip_columns=1, **_OWN_LAYOUT),
    ),
    Case(
        "CSV, with `--encoding` and five more reading options",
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
    Case("`--sheet`, 1% of the lines", mine("sales.xlsx", sheet="Sales", min_support=0.02)),
    Case("pandas frame", mine(FRAME)),
    # Thresholds
    Case("`--min-count`", mine(min_support=None, min_count=lambda lines: lines // 5000)),
    Case("`--min-support`, a quarter of the usual", mine(min_support=0.0005)),
    Case("`--top 5000`", mine(min_support=None, top=5000)),
    Case("No threshold", mine(min_support=None)),
    Case("`--min-confidence --min-lift`", mine(min_confidence=0.5, min_lift=2)),
    # Asking for less
    Case("`--max-size 2`", mine(max_size=2)),
    Case(
        "`--max-antecedent --max-consequent`", mine(max_antecedent=2, max_consequent=1, max_size=3)
    ),
    Case("`--no-rules`", mine(no_rules=True)),
    Case("`--antecedent`", mine(antecedent=["sku-11", "sku-12", "sku-13"])),
    Case("`--consequent`, the commonest item", mine(consequent=["sku-1"])),
    Case("`--consequent`, a rarer item", mine(consequent=["sku-100"])),
    Case("`--exclude`", mine(exclude=["sku-1", "sku-2"])),
    *(Case(f"`--keep {kind}`", mine(keep=kind)) for kind in ("closed", "maximal", "generators")),
    Case("`--non-redundant`", mine(non_redundant=True)),
    Case("`--significant`", mine(significant=0.05)),
    # Asking for more
    Case("`--by`, 20 segments", mine(by="store", min_support=0.01)),
    Case(
        "`--by`, a segment for each 500 baskets", mine(by="floor(receipt / 25)", min_support=0.02)
    ),
    Case("`--hierarchy`", mine(hierarchy="products", min_support=0.025)),
    Case("`--weight`", mine(weight="visits")),
    Case("`--value`", mine(value="amount")),
    Case("`--control-for`, 100 weeks", mine(control_for="week")),
    Case("`--time`, one busy device", mine("events", time="seen", within="30 minutes", **_DENSE)),
    Case("`--near`, one crowded place", mine("points", near="x,y", **_NEAR)),
    Case("`--near --lon-lat`", mine("points", near="lon,lat", lon_lat=True, **_NEAR)),
    # Algorithms
    Case("Sampling", mine(algorithm="sampling")),
    Case(
        "`--sample --sample-support --seed`",
        mine(algorithm="sampling", sample=0.25, sample_support=0.0014, seed=7),
    ),
    Case("Partition", mine(algorithm="partition")),
    Case("`--partitions 8`", mine(algorithm="partition", partitions=8)),
    Case("`--partition-by`, 4 values", mine(algorithm="partition", partition_by="store % 4")),
    Case("Count distribution", mine("regional", algorithm="count-distribution", site=SITES)),
    Case("Data distribution", mine("regional", algorithm="data-distribution", site=SITES)),
    Case("`--work-in :memory:`", mine(work_in=":memory:")),
    # The run
    Case("`--incremental`", mine(incremental=True)),
    Case("`--max-itemsets --max-rules`", mine(max_itemsets=100_000, max_rules=1_000_000)),
    Case("`--memory-limit 500MB`", mine(memory_limit="500MB")),
    Case("`--threads 1`", mine(threads=1)),
    Case("`--show-sql`", mine(show_sql=True)),
    # Awkward inputs
    Case("Shuffled rows", mine("shuffled")),
    Case("UUID keys", mine("uuid_keys")),
    Case("Keys of 64 characters", mine("long_keys")),
    Case("Five more baskets, of 50,000 items", mine("huge_baskets")),
    Case("Half of the lines with an item of their own", mine("one_offs")),
    # The other commands
    Case("`refresh`, 1% new", on(NAME, "refresh"), (*_BEFORE_GROWTH, _GROW)),
    Case("`refresh`, unchanged", on(NAME, "refresh"), (mine(incremental=True),)),
    Case(
        "`refresh --full-refresh --source`",
        on(NAME, "refresh", full_refresh=True, source="sales"),
        _BEFORE_GROWTH,
    ),
    Case("`refresh --incremental`, the first", on(NAME, "refresh", incremental=True), (mine(),)),
    Case("`run`, the first time", _RUN),
    Case("`run --full-refresh`", Call("run", _RUN.options | {"full_refresh": True}), (_RUN,)),
    Case("`run --select`, unchanged", Call("run", _RUN.options | {"select": [NAME]}), (_RUN,)),
    Case("`rules`", on("shop", "rules")),
    Case(
        "`rules --with --sort --limit`", on("shop", "rules", with_="sku-11", sort="lift", limit=9)
    ),
    Case("`rules --segment`", on("stores", "rules", segment=3)),
    *(
        Case(f"`rules -o` {ending}", on("shop", "rules", output=f"exported.{ending}"))
        for ending in ("csv", "json", "parquet")
    ),
    Case("`itemsets`", on("shop", "itemsets")),
    Case("`itemsets --format csv -o`", on("shop", "itemsets", format="csv", output="exported")),
    Case("`recommend --has`", on("shop", "recommend", has=["sku-11", "sku-12", "sku-20"])),
    Case("`recommend --into`", on("shop", "recommend", source="sales", into="offers")),
    Case(
        "`recommend --score --limit -o`, by segment",
        on("stores", "recommend", source="sales", score="lift", limit=3, output="exported.csv"),
    ),
    Case("`baskets`", on("shop", "baskets", rule=1)),
    Case(
        "`baskets --missing -o`", on("shop", "baskets", rule=1, missing=True, output="exported.csv")
    ),
    Case("`evaluate`", on("shop", "evaluate", source="sales")),
    Case("`report`", on("shop", "report", output="report.html")),
    Case(
        "`report --with --limit`",
        on("shop", "report", output="report.html", with_="sku-11", limit=100),
    ),
    Case("`list`", Call("list"), (mine("first_sales"),)),
    Case("`drop`", on(NAME, "drop"), (mine(incremental=True),)),
    Case("`example`", Call("example")),
]
