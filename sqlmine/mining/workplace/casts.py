"""SELECTs that keep what values mean when their rows move between databases."""

from collections.abc import Callable

from sqlmine.engines import Column, Engine
from sqlmine.queries import Query


def converted(engine: Engine, relation: Query, convert: Callable[[Column], str]) -> Query:
    """A SELECT of a relation with each column replaced by an expression of it."""
    columns = {column.name: convert(column) for column in engine.columns_of(relation)}
    return engine.sql.select_columns(relation, columns)


def exact(engine: Engine, relation: Query) -> Query:
    """A SELECT of loaded rows in which text compares exactly, whatever the database's collation."""

    def convert(column: Column) -> str:
        if column.kind == "text":
            return str(engine.sql.dialect.exact_text(column.name))
        if column.value_kind == "text":
            return str(engine.sql.dialect.exact_cast(column.name, column.value_type, True))
        return column.name

    return converted(engine, relation, convert)
