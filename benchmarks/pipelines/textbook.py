"""Apriori in SQL as the literature has it: candidates of k items joined to the lines k times.

It takes the two usual shortcuts: infrequent items are dropped, and pairs come from a self-join.
"""

from collections.abc import Sequence
from typing import Any

from benchmarks.workloads import TABLE, Workload


def on_duckdb(connection: Any, workload: Workload) -> None:
    # Left to itself, the planner joins the lines to each other before the candidates.
    connection.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    _mine(connection, workload, indexed=False)


def on_postgres(connection: Any, workload: Workload) -> None:
    connection.execute("SET work_mem = '256MB'; SET jit = off; SET random_page_cost = 1.1")
    _mine(connection, workload, indexed=True)


def _mine(connection: Any, workload: Workload, indexed: bool) -> None:
    def create(table: str, select: str, *indexes: str) -> int:
        # On Postgres, unlogged tables get parallel plans and temporary ones do not.
        connection.execute(
            f"CREATE {'UNLOGGED' if indexed else 'TEMPORARY'} TABLE {table} AS {select}"
        )
        if indexed:
            for columns in indexes:
                connection.execute(f"CREATE INDEX ON {table} ({columns})")
            # Index-only scans need the visibility map that VACUUM makes.
            connection.execute(f"VACUUM ANALYZE {table}")
        return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    least = workload.min_count
    create("once", f"SELECT DISTINCT basket, item FROM {TABLE} WHERE item IS NOT NULL")
    create(
        "level_1",
        f"SELECT item AS item_1, count(*) AS n FROM once GROUP BY item HAVING count(*) >= {least}",
    )
    create(
        "kept",
        "SELECT basket, item FROM once JOIN level_1 ON item_1 = item",
        "item, basket",
        "basket, item",
    )
    size = 2
    found = create("level_2", _pairs(least), "item_1, item_2")
    while found > size:
        size += 1
        create(f"candidates_{size}", _candidates(size))
        found = create(f"level_{size}", _counted(size, least), _listed("item_", range(size)))

    sizes = range(1, size + 1)
    itemsets = " UNION ALL ".join(
        f"SELECT ARRAY[{_listed('item_', range(k))}] AS items, n AS basket_count FROM level_{k}"
        for k in sizes
    )
    (total,) = connection.execute(f"SELECT count(DISTINCT basket) FROM {TABLE}").fetchone()
    rules = " UNION ALL ".join(
        _rules(k, place, workload.min_confidence, total) for k in sizes[1:] for place in range(k)
    )
    connection.execute(f"CREATE TABLE mined_itemsets AS {itemsets}")
    connection.execute(f"CREATE TABLE mined_rules AS {rules}")


def _pairs(least: int) -> str:
    return (
        "SELECT a.item AS item_1, b.item AS item_2, count(*) AS n"
        " FROM kept AS a JOIN kept AS b ON b.basket = a.basket AND a.item < b.item"
        f" GROUP BY a.item, b.item HAVING count(*) >= {least}"
    )


def _candidates(size: int) -> str:
    below, last = f"level_{size - 1}", f"item_{size - 1}"
    joined = (
        f"SELECT {_listed('a.item_', range(size - 1))}, b.{last} AS item_{size}"
        f" FROM {below} AS a JOIN {below} AS b"
        f" ON {_matches('b', 'a', range(size - 2))} AND a.{last} < b.{last}"
    )
    subsets = " AND ".join(
        f"EXISTS (SELECT 1 FROM {below} AS s WHERE {_matches('s', 'c', _without(place, size))})"
        for place in range(size - 2)
    )
    return f"SELECT * FROM ({joined}) AS c WHERE {subsets}"


def _counted(size: int, least: int) -> str:
    items = _listed("item_", range(size))
    joins = " ".join(
        f"JOIN kept AS line_{k} ON line_{k}.item = item_{k} AND line_{k}.basket = line_1.basket"
        for k in range(2, size + 1)
    )
    return (
        f"SELECT {items}, count(*) AS n FROM candidates_{size}"
        f" JOIN kept AS line_1 ON line_1.item = item_1 {joins}"
        f" GROUP BY {items} HAVING count(*) >= {least}"
    )


def _rules(size: int, consequent: int, min_confidence: float, total: int) -> str:
    antecedent = _without(consequent, size)
    confidence = "CAST(whole.n AS FLOAT8) / x.n"
    return (
        f"SELECT ARRAY[{_listed('whole.item_', antecedent)}] AS antecedent,"
        f" ARRAY[y.item_1] AS consequent, whole.n AS basket_count, {confidence} AS confidence,"
        f" {confidence} * {total} / y.n AS lift FROM level_{size} AS whole"
        f" JOIN level_{size - 1} AS x ON {_matches('x', 'whole', antecedent)}"
        f" JOIN level_1 AS y ON {_matches('y', 'whole', [consequent])}"
        f" WHERE whole.n >= {min_confidence} * x.n"
    )


def _listed(prefix: str, places: Sequence[int]) -> str:
    return ", ".join(f"{prefix}{place + 1}" for place in places)


def _without(dropped: int, size: int) -> list[int]:
    return [place for place in range(size) if place != dropped]


def _matches(subset: str, itemset: str, places: Sequence[int]) -> str:
    """True where the subset starts with the items that the itemset has at those places."""
    return " AND ".join(
        f"{subset}.item_{k} = {itemset}.item_{place + 1}" for k, place in enumerate(places, 1)
    )
