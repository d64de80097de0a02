"""A source once the engine can read it."""

from dataclasses import dataclass

from sqlmine.engines import Column, Engine
from sqlmine.errors import InputError, StatementError, suggestion


@dataclass(frozen=True)
class Source:
    sql: str  # what follows FROM
    title: str  # for messages
    name: str  # the default name of a result
    origin: str | None  # what opens it again; None for a data frame
    columns: list[Column]
    is_table: bool = False  # cheap to read again, and the same each time within a snapshot
    basket_column: str | None = None  # the array of items, in a file with one basket a line

    @classmethod
    def describe(
        cls,
        engine: Engine,
        sql: str,
        title: str,
        name: str,
        origin: str | None,
        *,
        is_table: bool = False,
    ) -> "Source":
        try:
            columns = engine.columns(f"SELECT * FROM {sql} AS source")
        except StatementError as error:
            raise InputError(f"Cannot read {title}: {error}") from None
        return cls(sql, title, name.replace(".", "_"), origin, columns, is_table)

    def find(self, name: str) -> Column | None:
        """The column of that name, or else the only one that differs by case, quotes or spaces."""
        if exact := [column for column in self.columns if column.name == name]:
            return exact[0]
        wanted = name.strip().strip('"').lower()
        loose = [column for column in self.columns if column.name.strip().lower() == wanted]
        return loose[0] if len(loose) == 1 else None

    def column(self, name: str) -> Column:
        if column := self.find(name):
            return column
        names = [column.name for column in self.columns]
        raise InputError(f'No column "{name}" in {self.title}. {suggestion(name, names)}')
