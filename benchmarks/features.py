"""Times options and awkward inputs on DuckDB, at two sizes: python -m benchmarks.features [WORD…]

Only the cases whose names hold one of the words are run, if any are given.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.workloads import Workload
from sqlmine import mine

REPEATS = 3
SLOW_SECONDS = 3  # a slower run is not repeated

# `copies` is 1 or 10. A copy lacks a tenth of the lines, and has its own basket keys.
SALES = """
SELECT basket_id * 10 + copy AS basket, product_type AS item, store_id, department,
    lower(product_type) AS title, sales_value, 1 + basket_id % 3 AS visits, week
FROM '{journey}/transactions.parquet' LEFT JOIN '{journey}/products.parquet' USING (product_id),
    (SELECT range AS copy FROM range(COPIES))
WHERE COPIES = 1 OR (basket_id + product_id + copy) % 10 <> 0
ORDER BY copy, basket_id"""
ROWS = "(SELECT range AS n FROM range(1000000 * COPIES))"


def uniform(salt: int) -> str:
    return f"(hash(n, {salt}) % 1000000007) / 1000000007"


CLICKS = f"""
SELECT n // 8 AS basket, CAST(pow(50000, {uniform(1)}) AS INTEGER) AS item FROM {ROWS}
UNION ALL SELECT -1 - crawler, page FROM range(5) AS c (crawler), range(50000) AS p (page)"""
CATALOGUE = f"""
SELECT n // 10 AS basket, 'sku-' || CASE WHEN n % 2 = 0 THEN n ELSE
    CAST(pow(20000, {uniform(1)}) AS BIGINT) * 2 + 1 END AS item FROM {ROWS}"""
# A tenth of the events are one device's, and a tenth of the points lie in one place.
EVENTS = f"""
SELECT CASE WHEN n % 10 = 0 THEN 0 ELSE n // 200 + 1 END AS basket,
    TIMESTAMP '2026-01-01' + to_seconds(CAST({uniform(1)} * 864000 AS BIGINT)) AS seen,
    'alarm ' || CAST(pow(40, {uniform(2)}) AS INTEGER) AS item FROM {ROWS}"""
POINTS = f"""
SELECT {uniform(1)} * spread AS x, {uniform(2)} * spread AS y,
    x / 111000 + 179 AS lon, y / 111000 AS lat,
    'kind ' || CAST(pow(12, {uniform(3)}) AS INTEGER) AS item
FROM (SELECT n, CASE WHEN n % 10 = 0 THEN 300 ELSE 120000 * sqrt(COPIES) END AS spread
    FROM {ROWS})"""
USUAL = {
    "basket": "basket",
    "item": "item",
    "min_support": 0.001,
    "min_confidence": 0.2,
    "max_consequent": 1,
}
NEARBY = {"basket": None, "radius": 100, "min_support": 0.01}


@dataclass(frozen=True)
class Case:
    name: str
    options: dict[str, Any] = field(default_factory=dict)  # values, or functions that give them
    table: str = "SELECT * FROM sales"
    as_parquet: bool = False


def item_of_rank(rank: int) -> Callable[[duckdb.DuckDBPyConnection, int], str]:
    ranked = "SELECT item FROM sales GROUP BY 1 ORDER BY count(*) DESC"
    return lambda db, copies: db.execute(ranked).fetchall()[rank - 1][0]


CASES = [
    Case("Plain"),
    Case("All consequents", {"max_consequent": None}),
    Case("Automatic threshold", {"min_support": None}),
    Case("`--consequent`, the commonest item", {"consequent": item_of_rank(1)}),
    Case("`--consequent`, the 100th commonest", {"consequent": item_of_rank(100)}),
    Case("`--consequent`, the 10th commonest", {"consequent": item_of_rank(10)}),
    Case("`--keep closed`", {"keep": "closed"}),
    Case("`--non-redundant`", {"non_redundant": True}),
    Case("`--significant`", {"significant": 0.05}),
    Case("`--label`", {"label": "title"}),
    Case("`--weight`", {"weight": "visits"}),
    Case("`--value`", {"value": "sales_value"}),
    Case("`--control-for` 53 weeks", {"control_for": "week"}),
    Case(
        "`--by` 457 stores",
        {"by": "store_id", "min_support": 0.015, "min_count": lambda db, copies: 10 * copies},
    ),
    Case("No segments, about as many itemsets", {"min_support": 0.00055}),
    Case(
        "`--hierarchy`",
        {"hierarchy": "SELECT item, min(department) FROM sales GROUP BY 1", "min_support": 0.01},
    ),
    Case("Shuffled rows", table="SELECT basket, item FROM sales ORDER BY hash(basket, item)"),
    Case("UUID keys", table="SELECT CAST(md5(basket || '') AS UUID) AS basket, item FROM sales"),
    Case("Keys of 64 characters", table="SELECT sha256(basket || '') AS basket, item FROM sales"),
    Case("Parquet source", as_parquet=True),
    Case("Clicks, with 5 baskets of 50,000 items", table=CLICKS),
    Case("Half of the lines with an item of their own", table=CATALOGUE),
    Case("Temporal", {"time": "seen", "within": "30 minutes", "min_support": 0.01}, EVENTS),
    Case("Spatial, plane", {"near": "x,y", **NEARBY}, POINTS),
    Case("Spatial, globe", {"near": "lon,lat", **NEARBY}, POINTS),
]


def measure(connection: duckdb.DuckDBPyConnection, case: Case, copies: int, folder: str) -> str:
    source = "lines"
    connection.execute(
        f"CREATE OR REPLACE TABLE lines AS {case.table.replace('COPIES', str(copies))}"
    )
    if case.as_parquet:
        source = f"{folder}/lines.parquet"
        connection.table("lines").to_parquet(source)
    connection.execute("CHECKPOINT")
    options = {
        name: value(connection, copies) if callable(value) else value
        for name, value in (USUAL | case.options).items()
    }
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < SLOW_SECONDS:
        start = time.perf_counter()
        run = mine(connection, source, name="timed", **options).run
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times):.2f} s | {run.itemsets:,}"


def main(words: list[str]) -> None:
    cases = [case for case in CASES if not words or any(word in case.name for word in words)]
    cells: dict[str, list[str]] = {case.name: [] for case in cases}
    for copies in (1, 10):
        with (
            tempfile.TemporaryDirectory() as folder,
            duckdb.connect(Path(folder) / "f.duckdb") as db,
        ):
            sales = Workload("sales", 0, 0, 0, 0, SALES.replace("COPIES", str(copies)))
            db.execute(f"CREATE TABLE sales AS {sales.select()}")
            for case in cases:
                cells[case.name].append(measure(db, case, copies, folder))
                print(f"×{copies} {case.name}: {cells[case.name][-1]}", file=sys.stderr, flush=True)
    print("| Case | Time | Itemsets | Time ×10 | Itemsets |\n|---|--:|--:|--:|--:|")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
