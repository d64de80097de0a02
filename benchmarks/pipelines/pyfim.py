"""PyFIM's Eclat: once for the itemsets and once for the rules."""

import gc
from collections.abc import Callable, Sequence
from typing import Any

import fim
import pyarrow as pa
from duckdb import DuckDBPyConnection
from psycopg import Connection

from benchmarks.pipelines import transfer
from benchmarks.workloads import TABLE, Workload

_BASKETS = f"SELECT array_agg(item) FILTER (WHERE item IS NOT NULL) FROM {TABLE} GROUP BY basket"


def plain(connection: DuckDBPyConnection, workload: Workload) -> None:
    """As an analyst writes it: lists of labels out, and results back through Arrow."""
    baskets = [items or [] for (items,) in connection.sql(_BASKETS).fetchall()]
    _store(connection, *_mine(baskets, workload), pa.array)


def tuned(connection: DuckDBPyConnection, workload: Workload) -> None:
    """As an expert does: only frequent items, as integers, with no garbage collector."""
    gc.disable()
    items = transfer.code_items(connection, workload)
    baskets = [codes for (codes,) in connection.sql(transfer.CODED_BASKETS).fetchall()]
    baskets += [[]] * (transfer.count_baskets(connection) - len(baskets))
    _store(connection, *_mine(baskets, workload), lambda codes: transfer.decoded(codes, items))


def from_postgres(connection: Connection[Any], workload: Workload) -> None:
    """The plain pipeline, with binary COPY on the way back."""
    with connection.transaction(), connection.cursor(binary=True) as cursor:
        cursor.execute("SET work_mem = '256MB'")
        baskets = [items or [] for (items,) in cursor.execute(_BASKETS).fetchall()]
        array = cursor.description[0].type_display
        itemsets, rules = _mine(baskets, workload)

        def copy_in(table: str, rows: Any, **types: str) -> None:
            cursor.execute(f"CREATE TABLE {table} ({', '.join(map(' '.join, types.items()))})")
            with cursor.copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
                copy.set_types(list(types.values()))
                for row in rows:
                    copy.write_row(row)

        copy_in(
            "mined_itemsets",
            ((list(items), count) for items, count in itemsets),
            items=array,
            basket_count="int8",
        )
        copy_in(
            "mined_rules",
            ((list(antecedent), [item], *measures) for item, antecedent, *measures in rules),
            antecedent=array,
            consequent=array,
            basket_count="int8",
            confidence="float8",
            lift="float8",
        )


def _mine(baskets: list[list[Any]], workload: Workload) -> tuple[list[Any], list[Any]]:
    count, percent = workload.min_count, workload.min_confidence * 100
    # A negative support is a count. Mode "o" applies it to the whole rule, not the antecedent.
    return (
        fim.eclat(baskets, target="s", supp=-count, report="a"),
        fim.eclat(baskets, target="r", supp=-count, conf=percent, zmin=2, report="acl", mode="o"),
    )


def _store(
    connection: DuckDBPyConnection,
    itemsets: list[Any],
    rules: list[Any],
    as_array: Callable[[Sequence[Any]], pa.Array],
) -> None:
    items, counts = zip(*itemsets, strict=True)
    transfer.store(connection, "mined_itemsets", items=as_array(items), basket_count=counts)
    consequents, antecedents, counts, confidences, lifts = zip(*rules, strict=True)
    transfer.store(
        connection,
        "mined_rules",
        antecedent=as_array(antecedents),
        consequent=as_array([[item] for item in consequents]),
        basket_count=counts,
        confidence=confidences,
        lift=lifts,
    )
