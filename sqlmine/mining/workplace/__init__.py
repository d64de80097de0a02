"""The database in which a run mines (--work-in), and how its results get from there into --db."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace

from sqlmine.engines import Access, Column, Database, Engine, Scan
from sqlmine.errors import DatabaseError, prefixed
from sqlmine.mining.baskets import Lines
from sqlmine.mining.run import Run, log
from sqlmine.mining.workplace import casts
from sqlmine.queries import Query, WorkTable
from sqlmine.spec.options import Options

# The columns of the result tables that hold values of a column of the lines.
_VALUES_OF = {
    "items": "item",
    "antecedent": "item",
    "consequent": "item",
    "item": "item",
    "related_item": "item",
    "segment": "segment",
}
_AMOUNTS = ("weight", "value")


@dataclass(frozen=True)
class ResultType:
    """The type that items or segments have in --db."""

    name: str
    sorts_as_mined: bool


@dataclass
class Workplace:
    home: Run  # on --db
    run: Run  # `home`, or a run with the same notes and levels on the database of --work-in
    types: dict[str, ResultType] = field(default_factory=dict)  # by column of the lines

    def take(self, lines: Lines) -> Lines:
        """The lines of the source, moved here."""
        home, here = self.home.engine, self.run.engine
        if here is home:
            return lines

        def carried(column: Column) -> str:
            # Text keeps any type's values apart and spells them as --antecedent does.
            is_plain = column.value_kind in ("text", "integer", "boolean")
            is_plain = is_plain and not home.sql.dialect.needs_text(column.type)
            if column.name in _VALUES_OF:
                self.types[column.name] = ResultType(column.value_type, is_plain)
            if is_plain or column.name in _AMOUNTS:
                return column.name
            return home.sql.dialect.comparable_text(column.name, column.type)

        columns = {column.name: carried(column) for column in lines.columns(home)}
        is_copy = isinstance(lines.relation, WorkTable)
        scan = Scan(lines.relation, lambda rows: rows) if is_copy else lines.scan
        converted = scan and Scan(
            scan.table, lambda rows: home.sql.select_columns(scan.select_from(rows), columns)
        )
        select = home.sql.select_columns(lines.relation, columns)
        table = here.transfer.attach("lines", home.transfer.fetch(select, converted))
        if lines.ancestry:
            rows = home.transfer.fetch(home.sql.all_rows(lines.ancestry))
            ancestry = self._moved(here.transfer.attach("ancestry", rows), here)
            lines = replace(lines, ancestry=here.scratch("ancestry", ancestry))
        log.info(f"Moved {table.rows:,} lines")
        return replace(lines, relation=self._moved(table, here).subquery, is_table=True)

    def tune(self) -> None:
        """From here on, both databases run only sqlmine's own statements."""
        self.home.engine.tune()
        if self.run is not self.home:
            self.run.engine.tune()

    def deliver(self, tables: dict[str, Query]) -> dict[str, Query]:
        """For SELECTs of result tables here, the SELECTs that give the same rows in --db."""
        return {suffix: self._delivered(suffix, select) for suffix, select in tables.items()}

    def _delivered(self, suffix: str, select: Query) -> Query:
        home, here = self.home.engine, self.run.engine
        if here is not home:
            rows = here.transfer.fetch(select).to_reader()
            select = self._moved(home.transfer.load(suffix, rows), home)
        return casts.converted(home, select.subquery, self._restored) if self.types else select

    def _restored(self, column: Column) -> str:
        wanted = self.types.get(_VALUES_OF.get(column.name, ""))
        if not wanted:
            return column.name
        dialect = self.home.engine.sql.dialect
        value = str(dialect.exact_cast(column.name, wanted.name, column.kind == "array"))
        is_itemset = column.kind == "array" and column.name != "segment"
        if is_itemset and not wanted.sorts_as_mined:
            # Sorting decimals may forget their precision and scale.
            return str(dialect.exact_cast(dialect.ascending(value), wanted.name, True))
        return value

    def _moved(self, table: WorkTable, into: Engine) -> Query:
        """Counts rows that have arrived, and gives a SELECT of them."""
        self.run.details["rows_moved"] = self.run.details.get("rows_moved", 0) + table.rows
        return casts.exact(into, table)


@contextmanager
def open_workplace(run: Run, options: Options) -> Iterator[Workplace]:
    if options.work_in is None:
        yield Workplace(run, run)
        return
    with ExitStack() as stack:
        with prefixed("Cannot use --work-in"):
            database = Database(options.work_in, flag="--work-in")
            engine = stack.enter_context(working_in(database, "create", options))
        yield Workplace(run, replace(run, engine=engine))


@contextmanager
def working_in(database: Database, access: Access, options: Options) -> Iterator[Engine]:
    """An engine, in a transaction, on a database that gets work tables and no results."""
    with database.transaction(access, options) as engine:
        engine.choose_work_schema(engine.catalog.default_schema())
        try:
            if not engine.work_schema:
                engine.discard(engine.scratch("trial", Query("SELECT 1 AS trial")))
        except DatabaseError:
            raise DatabaseError(
                "The role cannot make work tables there. Use a server that is not read-only, and"
                " ask for TEMPORARY on the database or for CREATE on the first schema of the"
                " search path."
            ) from None
        yield engine


def with_full_paths(options: Options) -> Options:
    """Options whose databases a refresh finds again from any folder."""
    with prefixed("Cannot use --work-in"):
        work_in = None if options.work_in is None else Database(options.work_in).address
    sites = tuple(Database(site).address for site in options.site)
    return replace(options, work_in=work_in, site=sites)
