"""rusket, on a sparse matrix of the frequent items."""

import gc

import rusket
from duckdb import DuckDBPyConnection
from pandas import DataFrame
from scipy.sparse import csr_matrix

from benchmarks.pipelines.matrix import mine_frames
from benchmarks.workloads import Workload


def run(connection: DuckDBPyConnection, workload: Workload) -> None:
    gc.disable()
    mine_frames(connection, workload, _itemsets, rusket.association_rules)


def _itemsets(matrix: csr_matrix, min_support: float) -> DataFrame:
    return rusket.fpgrowth(matrix, min_support=min_support, use_colnames=False)
