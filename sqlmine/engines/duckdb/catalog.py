"""DuckDB's catalog. Temporary tables are in a database of their own, which is searched first."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from sqlmine.engines.catalog import Catalog, Place
from sqlmine.engines.duckdb.connection import DuckDBConnection
from sqlmine.engines.objects import Relation
from sqlmine.errors import DatabaseError

_RELATIONS = """
SELECT schema_name, name, is_view, comment, coalesce(nullif(database_name, current_database()), '')
FROM (
    SELECT database_name, schema_name, table_name AS name, false AS is_view, comment
    FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name, true, comment
    FROM duckdb_views() WHERE NOT internal
)"""


class DuckDBCatalog(Catalog):
    temporary = ("temp", "main")
    _connection: DuckDBConnection

    @cached_property
    def _database(self) -> str:
        return str(self._connection.row("SELECT current_database()")[0])

    def default_schema(self) -> str:
        return str(self._connection.row("SELECT current_schema()")[0])

    def schemas(self) -> list[str]:
        select = "SELECT schema_name FROM duckdb_schemas() WHERE database_name = current_database()"
        return [name for (name,) in self._connection.rows(select)]

    def relations(self, schema: str | None = None) -> list[Relation]:
        return [each for each in self._all() if not each.database and schema in (None, each.schema)]

    def _all(self) -> list[Relation]:
        return [Relation(*row) for row in self._connection.rows(_RELATIONS)]

    def search_path(self, qualifier: Sequence[str]) -> list[Place]:
        if len(qualifier) > 1:
            return [self._place(qualifier)]
        (listed,) = self._connection.row("SELECT current_setting('search_path')")
        entries = map(self._text.name_parts, re.findall(r'(?:"[^"]*"|[^,])+', listed))
        path = [self.temporary, *map(self._place, entries), ("", "main")]
        if not qualifier:
            return path
        (name,) = qualifier  # of a schema, or else of a database
        on_path = [place for place in path if self.same_name(place[1], name)]
        return [*(on_path or [("", name)]), self._place([name, "main"])]

    def _place(self, parts: Sequence[str]) -> Place:
        database = ".".join(parts[:-1])
        return "" if self.same_name(database, self._database) else database, parts[-1]

    def relations_at(self, places: Sequence[Place]) -> list[Relation]:
        found = self._all()
        return [
            each
            for database, schema in places
            for each in found
            if self.same_name(each.database, database) and self.same_name(each.schema, schema)
        ]

    def qualified(self, relation: Relation) -> str:
        # Without its database, main.shop would be a temporary table if there is one.
        database = relation.database or self._database
        return self._text.identifier(database, relation.schema, relation.name)

    def name_in_views(self, relation: Relation) -> str:
        # A view looks in its own schema first. A longer name breaks if the file gets another name.
        temporary = self.relations_at([self.temporary])
        if any(self.same_name(each.name, relation.name) for each in temporary):
            # DuckDB would take the database out of a plain name, and so read the temporary table.
            return f"query_table({self._text.literal(self.qualified(relation))})"
        return self._text.identifier(relation.name)

    def name_in_functions(self, relation: Relation) -> str:
        # A macro looks where its caller does. It names its database only where it must.
        is_shadowed = self.name_in_views(relation) != self._text.identifier(relation.name)
        if is_shadowed or self.same_name(relation.schema, self._database):
            return f"query_table({self._text.literal(self.qualified(relation))})"
        return self._text.identifier(relation.schema, relation.name)

    def functions(self, like: Relation) -> list[Relation]:
        schema, name = map(self._text.literal, (like.schema, like.name))
        found = self._connection.rows(
            "SELECT DISTINCT function_name, comment FROM duckdb_functions()"
            f" WHERE database_name = current_database() AND schema_name = {schema}"
            f" AND lower(function_name) = lower({name})"
        )
        return [Relation(like.schema, name, comment=comment) for name, comment in found]

    def views_on(self, relation: Relation) -> list[Relation]:
        # Parsing is slow, so it is kept for the views that mention the name.
        written = self._text.literal(relation.name.replace('"', '""'))
        views = self._connection.rows(
            "SELECT schema_name, view_name, comment, sql FROM duckdb_views()"
            " WHERE database_name IN (current_database(), 'temp') AND NOT internal"
            f" AND contains(lower(sql), lower({written}))"
        )
        # A name with no schema, or with only the database, can mean a relation in main.
        also = ("", self._database.lower()) if relation.schema == "main" else ()
        return [
            Relation(schema, name, True, comment)
            for schema, name, comment, definition in views
            if (schema, name) != (relation.schema, relation.name)
            and self._reads(Relation(schema, name), definition, relation, also)
        ]

    def identity(self) -> object:
        if (path := self._about("path")) and Path(str(path)).is_file():
            file = Path(str(path)).stat()
            return file.st_dev, file.st_ino
        return id(self._connection.connection)

    def check_can_create(self, schema: str) -> None:
        if self._about("readonly"):
            raise DatabaseError(
                "The database is open read-only. Open it for writing, or put the results in"
                " another one with --db."
            )

    def _about(self, column: str) -> object:
        select = f"SELECT {column} FROM duckdb_databases() WHERE database_name = current_database()"
        return self._connection.row(select)[0]
