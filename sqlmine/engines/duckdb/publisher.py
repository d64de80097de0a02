"""Publishing in DuckDB, which has no roles: all that an owner can put on a table is indexes."""

from collections.abc import Sequence
from contextlib import suppress

import duckdb

from sqlmine.engines.duckdb.connection import DuckDBConnection
from sqlmine.engines.objects import Function, Output, Relation
from sqlmine.engines.publisher import Publisher
from sqlmine.errors import InputError, StatementError

_INDEXES = """
SELECT index_name, is_unique, sql FROM duckdb_indexes() WHERE {table}"""
_PRIMARY_KEY = """
SELECT constraint_text FROM duckdb_constraints()
WHERE {table} AND constraint_type = 'PRIMARY KEY'"""


class DuckDBPublisher(Publisher):
    has_functions = True
    _connection: DuckDBConnection

    def lock(self, relation: Relation, counter: str | None = None) -> None:
        # A second writer of these rows is refused at once. Two first runs collide when they create.
        if counter:
            # DuckDB skips an update that changes nothing, so this one is made and undone.
            flip = f"UPDATE {self._catalog.qualified(relation)} SET {counter} = -{counter}"
            self._connection.execute(f"{flip}; {flip}")

    def refill(self, output: Output, columns: Sequence[str]) -> int:
        # Until an INSERT has loaded a unique index, DuckDB 1 leaves deleted rows in it.
        if not output.append and duckdb.__version__.startswith("1."):
            name = self._catalog.qualified(output.relation)
            self._write(f"INSERT INTO {name} SELECT * FROM {name} WHERE FALSE")
        return super().refill(output, columns)

    def reshape(self, output: Output) -> int:
        # DuckDB cannot alter a table that has an index.
        relation, text = output.relation, self._text
        name = self._catalog.qualified(relation)
        table = (
            f"database_name = current_database() AND schema_name = {text.literal(relation.schema)}"
            f" AND lower(table_name) = lower({text.literal(relation.name)})"
        )
        indexes = {
            index: f"CREATE {'UNIQUE ' * is_unique}INDEX {text.identifier(index)} ON {name}"
            + text.from_first_bracket(definition)
            for index, is_unique, definition in self._connection.rows(_INDEXES.format(table=table))
        } | {
            key: f"ALTER TABLE {name} ADD {key}"
            for (key,) in self._connection.rows(_PRIMARY_KEY.format(table=table))
        }
        self.drop(relation)
        rows = self.create(output)
        for index, statement in indexes.items():
            with suppress(StatementError):
                self._write(statement)
                continue
            raise InputError(
                f'This run would break the index "{index}", which needs "{relation.name}" with the'
                " columns it has now. Drop that index first, or use another name."
            )
        return rows

    def create_function(self, function: Function) -> bool:
        # Listing the functions takes longer than a small run's search, so a first run does not.
        try:
            self._define("CREATE", function)
        except StatementError:
            if self._catalog.functions(function.relation):
                return False
            raise
        return True

    def replace_function(self, function: Function, earlier: Relation) -> None:
        self._define("CREATE OR REPLACE", function)

    def drop_function(self, function: Relation) -> None:
        self._write(f"DROP MACRO TABLE {self._catalog.qualified(function)}")

    def _define(self, verb: str, function: Function) -> None:
        name = self._catalog.qualified(function.relation)
        parameters = ", ".join(
            f"{each.name} := {each.default}" if each.default else each.name
            for each in function.parameters
        )
        self._write(f"{verb} MACRO {name}({parameters}) AS TABLE\n{function.select}")
        comment = self._text.literal(function.relation.comment)
        self._write(f"COMMENT ON MACRO TABLE {name} IS {comment}")

    def commit(self) -> None:
        self._connection.is_half_published = False

    def _write(self, statement: str) -> int:
        self._connection.is_half_published = True
        return super()._write(statement)
