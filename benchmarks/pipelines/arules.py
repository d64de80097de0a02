"""arules, in an R process that has its libraries loaded. Vectors travel as binary files."""

import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from benchmarks.pipelines import transfer
from benchmarks.pipelines.matrix import basket_matrix
from benchmarks.workloads import Workload


@cache
def _r() -> subprocess.Popen[str]:
    script = Path(__file__).with_suffix(".R")
    return subprocess.Popen(
        ["Rscript", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def prepare(connection: DuckDBPyConnection) -> None:
    _r().stdout.readline()


def run(connection: DuckDBPyConnection, workload: Workload) -> None:
    items = transfer.code_items(connection, workload)
    matrix = basket_matrix(connection, items)
    matrix.indices.astype(np.int32).tofile("baskets.codes")
    matrix.indptr.astype(np.int32).tofile("baskets.offsets")
    _r().communicate(
        f"{len(items)} {workload.min_count} {workload.min_confidence - transfer.SLACK}\n"
    )

    def itemsets(name: str) -> pa.ListArray:
        offsets, codes = (np.fromfile(f"{name}.{part}", np.int32) for part in ("offsets", "codes"))
        return transfer.decoded(pa.ListArray.from_arrays(offsets, codes), items)

    def counts(name: str) -> np.ndarray:
        return np.rint(np.fromfile(f"{name}.support") * matrix.shape[0]).astype(int)

    transfer.store(
        connection, "mined_itemsets", items=itemsets("itemsets"), basket_count=counts("itemsets")
    )
    transfer.store(
        connection,
        "mined_rules",
        antecedent=itemsets("antecedents"),
        consequent=itemsets("consequents"),
        basket_count=counts("rules"),
        confidence=np.fromfile("rules.confidence"),
        lift=np.fromfile("rules.lift"),
    )
