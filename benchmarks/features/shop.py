"""A generated shop, as DuckDB SELECTs. `{lines}` is its size, and `{sales}` a file of SALES."""


def _uniform(*keys: object) -> str:
    """A repeatable number from 0 to 1. One hash would leave those of related keys correlated."""
    return f"(hash(hash({', '.join(map(str, keys))})) % 1000000007 / 1000000007)"


def _zipf(most: int, *keys: object) -> str:
    return f"CAST(floor(pow({most}, {_uniform(*keys)})) AS INTEGER)"


# A basket has about eight of 20,000 products, the commonest of which is in a sixth of the baskets.
# Half of the baskets also have most of one of 200 bundles, of three to five products.
SALES = f"""
WITH baskets AS (
    SELECT range AS basket, 1 - 7.7 * ln(1 - {_uniform("range", 1)}) AS size,
        CAST(floor(400 * pow({_uniform("range", 2)}, 1.25)) AS INTEGER) AS bundle
    FROM range({{lines}} // 10)
), picks AS (
    SELECT basket, CAST(floor(5 * pow(4000, {_uniform("basket", "line", 3)})) AS INTEGER) - 4 AS sku
    FROM (SELECT basket, unnest(range(CAST(floor(size) AS INTEGER))) AS line FROM baskets)
    UNION ALL
    SELECT basket, 10 + {_zipf(5000, "bundle", "line", 4)}
    FROM (SELECT *, unnest(range(3 + bundle % 3)) AS line FROM baskets WHERE bundle < 200)
    WHERE {_uniform("basket", "line", 5)} < 0.92
)
SELECT basket, 'sku-' || sku AS item, sku, 'Product number ' || sku AS title,
    CAST(basket % 20 AS INTEGER) AS store, basket // 20 AS receipt,
    CAST(basket * 1000 // {{lines}} AS INTEGER) AS week,
    DATE '2025-01-06' + CAST(basket * 7000 // {{lines}} AS INTEGER) AS sold_on,
    {_zipf(5, "basket", 6)} AS visits,
    CAST(0.5 + 20 * {_uniform("basket", "sku", 7)} AS DECIMAL(8, 2)) AS amount
FROM picks ORDER BY basket, hash(basket, sku)"""

_ROWS = "(SELECT range AS n FROM range({lines}))"
_PER_BASKET = "FROM {sales} GROUP BY basket ORDER BY basket"

# Each answer follows the customer's kind, more or less.
_ANSWERS = ", ".join(
    f"CASE WHEN {_uniform('n', column)} < 0.5 THEN 'answer ' || (kind * {column}) % 7"
    f" ELSE 'answer ' || {_zipf(9, 'n', column, 1)} END AS question_{column}"
    for column in range(1, 6)
)
_CUSTOMERS = f"""
SELECT {_ANSWERS}, 18 + kind * 5 + 30 * {_uniform("n", 6)} AS age,
    {_zipf(5000, "n", 7)} AS spend, {_uniform("n", 8)} < kind / 8 AS is_member,
    {_uniform("n", 9)} < 0.3 AS has_app, 100 + {_zipf(40, "n", 10)} AS district
FROM (SELECT range AS n, {_zipf(8, "range", 11)} AS kind FROM range({{lines}} // 10))"""

# A tenth of the events are one device's, and a tenth of the points lie in one place.
_EVENTS = f"""
SELECT CASE WHEN n % 10 = 0 THEN 0 ELSE n // 200 + 1 END AS basket,
    TIMESTAMP '2026-01-01' + to_seconds(CAST({_uniform("n", 1)} * seconds AS BIGINT)) AS seen,
    'alarm ' || {_zipf(40, "n", 2)} AS item
FROM (SELECT n, CASE WHEN n % 10 = 0 THEN {{lines}} ELSE 864000 END AS seconds FROM {_ROWS})"""
_POINTS = f"""
SELECT {_uniform("n", 1)} * spread AS x, {_uniform("n", 2)} * spread AS y,
    x / 111000 + 170 AS lon, y / 111000 AS lat, 'kind ' || {_zipf(13, "n", 3)} AS item
FROM (SELECT n, CASE WHEN n % 10 = 0 THEN 300 ELSE 120 * sqrt({{lines}}) END AS spread
    FROM {_ROWS})"""

TABLES = {
    "sales": "FROM {sales}",
    "first_sales": "FROM {sales} LIMIT 50000",
    "growing": "FROM {sales} WHERE week < 99",
    "regional": "SELECT basket, item FROM {sales} WHERE basket % 2 = 0",
    "products": """SELECT DISTINCT item, 'shelf ' || sku % 500 AS shelf,
        'aisle ' || sku % 50 AS aisle FROM {sales}""",
    "arrays": f"SELECT basket, list(item) AS items {_PER_BASKET}",
    "texts": f"SELECT basket, string_agg(item, ';') AS items {_PER_BASKET}",
    "customers": _CUSTOMERS,
    "events": _EVENTS,
    "points": _POINTS,
    "shuffled": """SELECT CAST(md5(basket || '') AS UUID) AS uuid_key,
        sha256(basket || '') AS long_key, item FROM {sales} ORDER BY hash(basket, item)""",
    # Half of the lines have an item of their own, and five baskets have 50,000 items.
    "outliers": """SELECT basket,
        CASE WHEN hash(basket, sku) % 2 = 0 THEN item ELSE item || '-' || basket END AS item
        FROM {sales} UNION ALL
        SELECT -1 - crawler, 'sku-' || sku FROM range(5) AS c (crawler), range(50000) AS s (sku)""",
}
OTHER_REGION = "SELECT basket, item FROM {sales} WHERE basket % 2 = 1"

# The rows of each file, and the options with which COPY writes them.
FILES = {
    "sales.parquet": ("FROM {sales}", "FORMAT parquet"),
    "sales.jsonl": ("SELECT basket, item FROM {sales}", "FORMAT json"),
    "baskets.csv": (
        f"SELECT basket || ',' || string_agg(item, ',') {_PER_BASKET}",
        "HEADER false, QUOTE ''",
    ),
    "european.csv": (
        "SELECT basket, item, replace(amount || '', '.', ',') AS amount, sold_on FROM {sales}",
        "DELIMITER ';', DATEFORMAT '%d/%m/%Y'",
    ),
}
# A sheet ends at about a million rows.
WORKBOOK = "SELECT basket, item FROM {sales} LIMIT {lines} // 100"
