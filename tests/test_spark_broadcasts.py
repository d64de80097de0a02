"""What passes through Spark's driver in a broadcast, by Spark's record of the plans that ran."""

import random
import re
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

import sqlmine
from sqlmine.engines import Database
from sqlmine.queries import Query
from tests import oracle
from tests.databases import ON_SPARK
from tests.helpers import itemsets_of, tune

pytestmark = ON_SPARK

# Columns that say which baskets hold an item, in a table that may have few rows.
OF_BASKETS = {"basket_id", "word_0", "fingerprint", "item_ids"}


@dataclass
class Broadcast:
    rows: int
    columns: set[str]


@contextmanager
def broadcasts(session):
    """A list that gets those of the block when it ends."""
    store = session._jsparkSession.sharedState().statusStore()
    as_list = session._jvm.scala.jdk.javaapi.CollectionConverters.asJava

    def last_execution():
        session.range(1).collect()
        session.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
        return store.executionsList().last().executionId()

    found, first = [], last_execution()
    yield found
    for number in range(first, last_execution()):
        if store.execution(number).isEmpty():
            continue
        plan = store.execution(number).get().physicalPlanDescription()
        if not (inputs := re.findall(r"BroadcastExchange.*\nInput.*", plan)):
            continue
        columns = set(re.findall(r"(\w+)#", "".join(inputs)))
        metrics = store.executionMetrics(number).mkString("", "\n", "\n")
        values = dict(re.findall(r"(\d+) -> ([\d,]+)\n", metrics))
        found += [
            Broadcast(int(values.get(str(metric.accumulatorId()), "0").replace(",", "")), columns)
            for node in as_list(store.planGraph(number).allNodes())
            if node.name() == "BroadcastExchange"
            for metric in as_list(node.metrics())
            if metric.name() == "number of output rows"
        ]


@pytest.fixture(autouse=True)
def planned_as_if_large(monkeypatch):
    """A statement that runs as one task broadcasts nothing anyway."""
    monkeypatch.setattr("sqlmine.engines.spark.settings.ONE_TASK_BYTES", 2000)


def test_items_and_itemsets_are_broadcast_and_baskets_never(spark_db, monkeypatch):
    tune(monkeypatch, item_bitmap_candidates=0, few_candidate_blocks=0)
    tune(monkeypatch, merge_from_density=1)
    session, dice = spark_db.target, random.Random(1)
    baskets = [dice.sample("abc", dice.randint(1, 3)) for _ in range(1100)]
    spark_db.put(baskets[:1000])
    with broadcasts(session) as found:
        spark_db.mine(min_count=50, max_consequent=1, incremental=True)
        added = [(key, item) for key in range(1000, 1100) for item in baskets[key]]
        spark_db.insert("lines", added)
        result = sqlmine.refresh(session, "lines")
        result.recommend("lines", into="offers")
        assert result.baskets(1).rows()
        assert result.evaluate("lines").hits
    assert "in full" not in result.summary()
    assert itemsets_of(result) == oracle.itemsets(baskets, 50)
    assert any("item" in each.columns and each.rows == 3 for each in found)
    # Three items make seven itemsets and nine rules, and the fewest baskets are the 100 added.
    assert max(each.rows for each in found) < 30
    assert not any(each.columns & OF_BASKETS for each in found)


@pytest.mark.parametrize(
    ("label", "select", "expected"),
    [
        ("items", "SELECT id FROM range(500)", [500]),
        ("baskets", "SELECT id FROM range(500)", []),
        # Spark takes each of these for a few bytes.
        ("items", "SELECT explode(sequence(1L, 1500000L)) AS id", []),
        ("items", "SELECT id, repeat('x', 1000000) AS item FROM range(20)", []),
    ],
    ids=["small", "baskets", "many rows", "long rows"],
)
def test_a_broadcast_goes_by_the_true_size(spark_db, label, select, expected):
    assert joined_to(spark_db.target, label, select) == expected


def test_a_session_can_forbid_every_broadcast(spark_db):
    session, setting = spark_db.target, "spark.sql.autoBroadcastJoinThreshold"
    session.conf.set(setting, "-1")
    try:
        assert joined_to(session, "items", "SELECT id FROM range(500)") == []
    finally:
        session.conf.unset(setting)


def joined_to(session, label, select):
    """The rows of each broadcast when lines are joined to a work table."""
    with broadcasts(session) as found, Database(session).connect() as engine, engine.transaction():
        lines = engine.scratch("lines", Query.table("SELECT id FROM range(1000)"))
        other = engine.scratch(label, Query.table(select), counts=label == "items")
        select = "SELECT other.* FROM {} AS lines JOIN {} AS other USING (id) LIMIT 1"
        engine.rows(Query.rendered(lambda: select.format(lines, engine.sql.dialect.lookup(other))))
    return [each.rows for each in found]
