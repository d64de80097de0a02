"""Published counts."""

import pytest

FREQUENT = [
    ("chess", 2557, 8227),
    ("chess", 2238, 48731),
    ("chess", 1918, 254944),
    ("mushroom", 1625, 53583),
    ("mushroom", 813, 574431),
    ("retail", 441, 580),
    ("retail", 89, 7589),
    ("t10i4d100k", 500, 1073),
    ("t10i4d100k", 100, 27532),
    ("connect", 60802, 27127),
    ("connect", 54046, 533975),
]


@pytest.mark.parametrize(("name", "min_count", "frequent"), FREQUENT)
def test_frequent_itemsets(duckdb_db, data, name, min_count, frequent):
    result = duckdb_db.mine(source=data / f"{name}.parquet", min_count=min_count, no_rules=True)
    assert len(result.itemsets) == frequent


def test_retail(db, data):
    result = db.mine(source=data / "retail.parquet", min_count=18, min_confidence=0.5)
    assert (len(result.itemsets), len(result.rules)) == (67186, 67391)
    above = "SELECT count(*) FROM retail_itemsets WHERE basket_count >= {}"
    assert [db.execute(above.format(count))[0][0] for count in (441, 89)] == [580, 7589]


@pytest.mark.parametrize(
    ("confidence", "one_item", "all_rules"), [(0.5, 5668, 5829), (0.6, 2918, 2961), (0.8, 410, 413)]
)
def test_groceries(db, data, confidence, one_item, all_rules):
    options = {"source": data / "groceries.parquet", "min_support": 0.001}
    assert len(db.mine(min_confidence=confidence, **options).rules) == all_rules
    result = db.mine(min_confidence=confidence, max_consequent=1, **options)
    assert (len(result.itemsets), len(result.rules)) == (13492, one_item)
    if confidence == 0.5:
        (best,) = result.rules(sort="lift", limit=1)
        assert best[1:4] == (["Instant food products", "soda"], ["hamburger meat"], 12)
        assert best.lift == pytest.approx(18.99565, abs=1e-5)


def test_online_retail_by_customer(duckdb_db, data):
    result = duckdb_db.mine(
        source=data / "online_retail.parquet",
        basket="customer_id",
        item="stock_code",
        min_support=0.03,
        min_confidence=0.5,
    )
    assert (result.run.baskets, result.run.itemsets, result.run.rules) == (4372, 2016, 2932)
