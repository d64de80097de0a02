"""SQL text that knows which tables it reads, so that nothing has to search it."""

from collections.abc import Callable
from contextvars import ContextVar

# While a query is being made: the tables read by the queries that went into its text.
_read_so_far: ContextVar["list[Query] | None"] = ContextVar("read_so_far", default=None)


class Query(str):
    """A SELECT, a part of one, or something that can follow FROM."""

    reads: "tuple[Query, ...]" = ()  # each table as often as the text names it
    # Whether its rows may tell what a basket holds. Spark keeps those away from its driver.
    holds_baskets = True

    @classmethod
    def table(cls, sql: str, *, holds_baskets: bool = True) -> "Query":
        """Rows that this run did not make: a stored table, or a user's source."""
        table = Query(sql)
        table.reads, table.holds_baskets = (table,), holds_baskets
        return table

    @classmethod
    def rendered(cls, render: Callable[[], str]) -> "Query":
        """The text that `render` gives. It reads whatever the queries written into it read."""
        reads: list[Query] = []
        outer = _read_so_far.set(reads)
        try:
            query = Query(render().strip())
        finally:
            _read_so_far.reset(outer)
        query.reads = tuple(reads)
        query.holds_baskets = any(table.holds_baskets for table in reads)
        return query

    @classmethod
    def of(cls, template: str, *parts: object, **named: object) -> "Query":
        """As `template.format`. An f-string would forget what the parts read."""
        return cls.rendered(lambda: template.format(*parts, **named))

    @property
    def subquery(self) -> "Query":
        return Query.of("({})", self)

    def named(self, alias: str) -> "Query":
        return Query.of("{} AS {}", self, alias)

    def __str__(self) -> str:
        if (reads := _read_so_far.get()) is not None:
            reads.extend(self.reads)
        return super().__str__()

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)


class WorkTable(Query):
    """A table that lasts until the end of the run at most. Its text is its name."""

    rows: int
    hint = ""  # for the dialect's `lookup`: how rows are best looked up in it

    def __new__(cls, name: str, rows: int, holds_baskets: bool = True) -> "WorkTable":
        table = super().__new__(cls, name)
        table.rows, table.holds_baskets, table.reads = rows, holds_baskets, (table,)
        return table
