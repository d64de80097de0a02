"""What a database holds, and what its names mean."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import ClassVar

from sqlmine.engines.connection import Connection
from sqlmine.engines.objects import Relation

Place = tuple[str, str]  # a database, empty for the connection's own, and a schema


class Catalog(ABC):
    max_name_bytes: ClassVar[int] = 255
    temporary: ClassVar[Place]  # where temporary tables are

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._text = connection.text

    @abstractmethod
    def default_schema(self) -> str:
        """Where a table with a bare name is made."""

    @abstractmethod
    def schemas(self) -> list[str]: ...

    @abstractmethod
    def relations(self, schema: str | None = None) -> list[Relation]:
        """The lasting tables and views of one of this database's schemas, or of all."""

    @abstractmethod
    def search_path(self, qualifier: Sequence[str]) -> list[Place]:
        """Where the engine looks, in order, for a table whose name starts with those parts."""

    def find(self, schema: str, name: str) -> Relation | None:
        named = (each for each in self.relations(schema) if self.same_name(each.name, name))
        return next(named, None)

    def relations_at(self, places: Sequence[Place]) -> list[Relation]:
        """The tables and views in those places, in the places' order."""
        return [each for _, schema in places for each in self.relations(schema)]

    @abstractmethod
    def views_on(self, relation: Relation) -> list[Relation]:
        """The views that read a relation, as far as the engine can tell."""

    def _reads(
        self, view: Relation, definition: str, relation: Relation, also: Collection[str] = ()
    ) -> bool:
        """Whether a view names the relation: in its schema, or after one of the prefixes `also`."""
        return any(
            self.same_name(prefix or view.schema, relation.schema) or prefix.lower() in also
            for prefix, table in self._text.tables_read(definition)
            if self.same_name(table, relation.name)
        )

    def functions(self, like: Relation) -> list[Relation]:
        """The table functions with that schema and name, each with its comment."""
        return []

    def reads_all(self, tables: Sequence[Relation]) -> bool:
        """Whether this role may read every row of the tables."""
        return True

    @abstractmethod
    def identity(self) -> object:
        """A value that is equal for two connections to one database, however each was named."""

    def check_can_create(self, schema: str) -> None:  # noqa: B027
        """Raises an error with the remedy if tables cannot be made in the schema."""

    def same_name(self, a: str, b: str) -> bool:
        return a.lower() == b.lower()

    def qualified(self, relation: Relation) -> str:
        """The SQL that means this relation and no other, whatever is temporary or on the path."""
        return self._text.identifier(relation.schema, relation.name)

    def name_in_views(self, relation: Relation) -> str:
        """The name by which a view in the same schema finds a relation, also after later runs."""
        return self.qualified(relation)

    def name_in_functions(self, relation: Relation) -> str:
        """The same for a function, wherever it is called from."""
        return self.qualified(relation)
