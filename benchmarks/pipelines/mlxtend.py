"""mlxtend's FP-growth, on a frame of the frequent items."""

import gc

from duckdb import DuckDBPyConnection
from mlxtend.frequent_patterns import association_rules, fpgrowth
from pandas import DataFrame
from scipy.sparse import csr_matrix

from benchmarks.pipelines.matrix import mine_frames
from benchmarks.workloads import Workload


def run(connection: DuckDBPyConnection, workload: Workload) -> None:
    gc.disable()
    mine_frames(connection, workload, _itemsets, association_rules)


def _itemsets(matrix: csr_matrix, min_support: float) -> DataFrame:
    # fpgrowth would make a sparse frame dense anyway, to count the items.
    return fpgrowth(DataFrame(matrix.toarray(), copy=False), min_support=min_support)
