"""An empty database on each engine, with what tests need to fill it and look into it."""

import itertools
from contextlib import closing

import duckdb
import psycopg
import pyarrow
import pytest
import sqlglot

import sqlmine

# One process runs all of these, so that one JVM serves them.
ON_SPARK = [pytest.mark.spark, pytest.mark.xdist_group("spark")]
_schemas = itertools.count()


class Db:
    """`target` is what a user would pass as --db."""

    placeholder = "?"

    def create(self, table, columns, rows):
        """Makes or replaces a table. `columns` is SQL, such as "basket INTEGER, item TEXT"."""
        self.execute(f"DROP TABLE IF EXISTS {table}; CREATE TABLE {table} ({columns})")
        self.insert(table, rows)

    def insert(self, table, rows):
        if rows := list(rows):
            row = f"({', '.join([self.placeholder] * len(rows[0]))})"
            for start in range(0, len(rows), 2000):
                part = rows[start : start + 2000]
                values = [value for each in part for value in each]
                self.execute(f"INSERT INTO {table} VALUES {', '.join([row] * len(part))}", values)

    def put(self, baskets, table="lines"):
        """Stores baskets, each an iterable of items, as (basket, item). An empty one has NULL."""
        rows = [(key, item) for key, items in enumerate(baskets) for item in items or [None]]
        is_integer = any(isinstance(item, int) for _, item in rows)
        self.create(table, f"basket INTEGER, item {'INTEGER' if is_integer else 'TEXT'}", rows)

    def put_by_store(self, stores, item_type):
        """Stores each store's baskets as (store, basket, item). Keys repeat between stores."""
        rows = [
            (store, key, item)
            for store, baskets in stores.items()
            for key, basket in enumerate(baskets)
            for item in basket
        ]
        self.create("lines", f"store TEXT, basket INTEGER, item {item_type}", rows)

    def mine(self, baskets=None, source="lines", **options):
        """Mines the columns `basket` and `item`, after storing `baskets` there if given."""
        if baskets is not None:
            self.put(baskets, source)
        return sqlmine.mine(self.target, source, **{"basket": "basket", "item": "item"} | options)

    def execute(self, statement, values=None):
        with closing(self.connect()) as connection:
            cursor = connection.execute(statement, values)
            return cursor.fetchall() if cursor.description else []

    def tables(self):
        """The names of all tables and views."""
        select = "SELECT table_name FROM information_schema.tables"
        return {name for (name,) in self.execute(f"{select} WHERE table_schema = current_schema()")}


class DuckDb(Db):
    engine = "duckdb"

    def __init__(self, folder):
        self.target = str(folder / "test.duckdb")
        self.connect().close()

    def connect(self):
        return duckdb.connect(self.target)


class PostgresDb(Db):
    engine = "postgres"
    placeholder = "%s"

    def __init__(self, server):
        self.server = server
        self.schema = f"test_{next(_schemas)}"
        server.as_admin(f"CREATE SCHEMA {self.schema} AUTHORIZATION analyst")
        self.target = server.url(self.schema)

    def connect(self):
        return psycopg.connect(self.target, autocommit=True)

    def close(self):
        self.server.as_admin(f"DROP SCHEMA {self.schema} CASCADE")


class SparkDb(Db):
    """Takes the same SQL as the others, and translates it."""

    engine = "spark"

    def __init__(self, session):
        self.target = session
        self.schema = f"test_{next(_schemas)}"
        session.sql(f"CREATE SCHEMA {self.schema}")
        session.sql(f"USE {self.schema}")

    def insert(self, table, rows):
        if rows := list(rows):
            name = sqlglot.to_table(table).sql("spark")
            # Through Arrow, since rows as such would start Python workers.
            columns = [pyarrow.array(column) for column in zip(*rows, strict=True)]
            arrow = pyarrow.table(columns, names=[f"c{n}" for n in range(len(columns))])
            frame = self.target.createDataFrame(arrow)
            types = [kind for _, kind in self.target.table(name).dtypes]
            cast = frame.selectExpr(*(f"CAST(c{n} AS {kind})" for n, kind in enumerate(types)))
            cast.coalesce(1).write.insertInto(name)

    def execute(self, statement, values=None):
        for each in sqlglot.transpile(statement, "duckdb", "spark"):
            frame = self.target.sql(each, values)
        return [tuple(row) for row in frame.collect()]

    def stored(self):
        """The names of all tables and views, with those that hold the versions of results."""
        return {row.tableName for row in self.target.sql("SHOW TABLES").collect()}

    def tables(self):
        return {name for name in self.stored() if not name.startswith("sqlmine__")}

    def close(self):
        self.target.sql("USE default")
        self.target.sql(f"DROP SCHEMA {self.schema} CASCADE")
