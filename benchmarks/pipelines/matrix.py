"""The pipeline of miners that take a sparse matrix of baskets and give pandas frames."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from pandas import DataFrame
from scipy.sparse import csr_matrix

from benchmarks.pipelines import transfer
from benchmarks.workloads import Workload


def basket_matrix(connection: DuckDBPyConnection, items: pa.Array) -> csr_matrix:
    """A row per basket and a column per coded item."""
    baskets = connection.sql(transfer.CODED_BASKETS).to_arrow_table()["codes"].combine_chunks()
    total = transfer.count_baskets(connection)
    codes = baskets.values.to_numpy().copy()
    offsets = np.pad(baskets.offsets.to_numpy(), (0, total - len(baskets)), mode="edge")
    matrix = csr_matrix((np.ones(len(codes), bool), codes, offsets), shape=(total, len(items)))
    matrix.sum_duplicates()
    return matrix


def mine_frames(
    connection: DuckDBPyConnection,
    workload: Workload,
    find_itemsets: Callable[[csr_matrix, float], DataFrame],
    association_rules: Callable[..., DataFrame],
) -> None:
    items = transfer.code_items(connection, workload)
    matrix = basket_matrix(connection, items)
    total = matrix.shape[0]
    itemsets = find_itemsets(matrix, (workload.min_count - 0.5) / total)
    rules = association_rules(
        itemsets,
        num_itemsets=total,
        min_threshold=workload.min_confidence - transfer.SLACK,
        return_metrics=["support", "confidence", "lift"],
    )
    # Neither miner can be asked for one-item consequents alone.
    rules = rules[rules["consequents"].map(len) == 1]
    transfer.store(
        connection,
        "mined_itemsets",
        items=transfer.decoded(list(map(list, itemsets["itemsets"])), items),
        basket_count=(itemsets["support"] * total).round().astype(int),
    )
    transfer.store(
        connection,
        "mined_rules",
        antecedent=transfer.decoded(list(map(list, rules["antecedents"])), items),
        consequent=transfer.decoded(list(map(list, rules["consequents"])), items),
        basket_count=(rules["support"] * total).round().astype(int),
        confidence=rules["confidence"],
        lift=rules["lift"],
    )
