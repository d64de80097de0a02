"""Baskets out of DuckDB and results back in, for the miners that work outside it."""

from collections.abc import Sequence
from typing import Any

import pandas  # noqa: F401 (Arrow would import it on the clock)
import pyarrow as pa
import pyarrow.dataset
from duckdb import DuckDBPyConnection

from benchmarks.workloads import TABLE, Workload

CODED_BASKETS = f"SELECT list(code) AS codes FROM {TABLE} JOIN codes USING (item) GROUP BY basket"
# Miners that compare in floating point would lose the rules that lie exactly on the threshold.
SLACK = 1e-9


def code_items(connection: DuckDBPyConnection, workload: Workload) -> pa.Array:
    """Makes the table `codes` of the items that may be frequent. Gives the items by code."""
    connection.execute(
        "CREATE TEMPORARY TABLE codes AS"
        " SELECT item, CAST(row_number() OVER (ORDER BY count(*)) - 1 AS INTEGER) AS code"
        f" FROM {TABLE} WHERE item IS NOT NULL"
        f" GROUP BY item HAVING count(*) >= {workload.min_count}"
    )
    items = connection.sql("SELECT item FROM codes ORDER BY code").to_arrow_table()
    return items["item"].combine_chunks()


def count_baskets(connection: DuckDBPyConnection) -> int:
    """Lift needs them all, also those without a frequent item."""
    return connection.sql(f"SELECT count(DISTINCT basket) FROM {TABLE}").fetchall()[0][0]


def decoded(itemsets: Sequence[Sequence[int]] | pa.ListArray, items: pa.Array) -> pa.ListArray:
    codes = itemsets if isinstance(itemsets, pa.ListArray) else pa.array(itemsets)
    return pa.ListArray.from_arrays(codes.offsets, items.take(codes.values))


def store(connection: DuckDBPyConnection, table: str, **columns: Any) -> None:
    connection.from_arrow(pa.table(columns)).create(table)
