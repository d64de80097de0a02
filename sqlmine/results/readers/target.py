"""The table that --into names."""

from collections.abc import Collection
from itertools import takewhile

from sqlmine.engines import Engine, Output, Relation
from sqlmine.errors import InputError
from sqlmine.queries import Query
from sqlmine.results.publish import ResultName, Stored
from sqlmine.results.publish.tables import TableChange, check_no_views_on, withhold


class RecommendationsTable:
    """A name that is free, or that holds the earlier `rows` of the same `command`."""

    def __init__(
        self,
        engine: Engine,
        result: Stored,
        written: str,
        command: str = "recommend",
        rows: str = "recommendations",
    ) -> None:
        name = ResultName.parse(engine, written)
        if len(name.name.encode()) > (most := engine.catalog.max_name_bytes):
            raise InputError(f"Give --into a name of at most {most} bytes.")
        engine.catalog.check_can_create(name.schema)
        earlier = engine.catalog.find(name.schema, name.name)
        table = earlier.name if earlier else name.name
        # A renamed table keeps its comment, so the mark holds the name that it was made under.
        self.relation = Relation(name.schema, table, False, f'sqlmine {command} --into "{table}"')
        if earlier and earlier != self.relation:
            raise InputError(
                f'"{table}" exists, and is no table of {rows} that sqlmine made.'
                " It is left as it is: choose another --into."
            )
        engine.publisher.lock(self.relation)
        self._engine = engine
        self._result = result
        self._earlier = earlier

    def write(self, select: Query, optional: Collection[str] = ()) -> int:
        """Replaces and counts the rows. Views and grants stay. Only `optional` columns may go."""
        change = TableChange.plan(self._engine, Output(self.relation, select), self._earlier)
        # The columns up to the rank are a basket's key, which changes with the source.
        names = [column.name for column in change.old or ()]
        key = takewhile("rank".__ne__, names) if "rank" in names else ()
        change.check_keeps_columns(but=[*key, *optional, "pooled"])
        if set(change.old or ()) - set(change.new):  # a further column breaks no view
            check_no_views_on(self._engine, [self.relation], "This run", "--into")
        rows = change.write()
        if not self._earlier:
            withhold(self._engine, self._result, self.relation)
        return rows
