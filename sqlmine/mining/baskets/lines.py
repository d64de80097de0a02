"""The relation of basket lines, and the columns that every layout gives it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sqlmine.engines import Column, Engine, Scan
from sqlmine.errors import InputError, StatementError
from sqlmine.mining.run import log
from sqlmine.mining.source import Source
from sqlmine.passwords import masked
from sqlmine.queries import Query, WorkTable
from sqlmine.spec.options import flag_name
from sqlmine.spec.source import SourceSpec


class SpelledOut(Query):
    """Lines that are stored with an id in place of each item, and joined to the items when read."""

    stored: WorkTable
    dictionary: WorkTable  # (item_id, item)

    @classmethod
    def of_parts(cls, select: Query, stored: WorkTable, dictionary: WorkTable) -> "SpelledOut":
        lines = cls(select.subquery)
        lines.reads, lines.stored, lines.dictionary = select.reads, stored, dictionary
        return lines


@dataclass(frozen=True)
class Lines:
    """A row per item of each basket. sql/macros/mining/baskets/lines.sql lists the columns."""

    relation: Query
    key_columns: list[str]
    spec: SourceSpec  # as they were read, with the roles of the items that it lists
    is_table: bool = False  # as for a Source
    weighted: bool = False
    scan: Scan | None = None  # if they are the rows of a user's table, one for one
    bins: Mapping[str, Any] = field(default_factory=dict)  # the ranges of a wide table's numbers
    ancestry: WorkTable | None = None  # (item, ancestor): no itemset holds both
    has_numbers: bool = False  # whether a listed item is a number, which 1.5 and 1.50 both name

    @property
    def segmented(self) -> bool:
        return bool(self.spec.by)

    @property
    def by_id(self) -> "Lines | None":
        """The same lines with `item_id` for `item`, where that is quicker to read."""
        relation = self.relation
        return replace(self, relation=relation.stored) if isinstance(relation, SpelledOut) else None

    def columns(self, engine: Engine) -> list[Column]:
        return engine.columns(engine.sql.all_rows(self.relation.named("lines")))


def describing_columns(options: SourceSpec) -> list[str]:
    """The columns of the lines that describe the item, and go to NAME_labels."""
    return [name for name in ("label", "category") if getattr(options, name)]


def stratum_columns(options: SourceSpec) -> list[str]:
    return [f"stratum_{place}" for place, _ in enumerate(options.control_for, 1)]


@dataclass(frozen=True)
class LineReader:
    """Turns the options that name columns and expressions into SQL over a source."""

    engine: Engine
    source: Source
    options: SourceSpec
    refuses_doubts: bool = False  # true where the source is mined anew

    def doubt(self, sentence: str) -> None:
        """A likely misreading refuses a first run, but a result in use goes on working."""
        if self.refuses_doubts:
            raise InputError(sentence)
        log.warning(sentence)

    def exact(self, column: Column, sql: str | None = None) -> str:
        """A column, as plain text that compares exactly if it is of a character type."""
        sql = sql or self.engine.text.identifier(column.name)
        return str(self.engine.sql.dialect.exact_text(sql)) if column.kind == "text" else sql

    def column(self, name: str) -> str:
        return self.exact(self.source.column(name))

    def expression(self, option: str, written: str) -> tuple[str, Column]:
        """A column's name or an SQL expression, with its type."""
        if column := self.source.find(written):
            return self.exact(column), column
        sql = self.engine.names.expression(written, flag_name(option))
        try:
            (column,) = self.engine.columns(
                f"SELECT {sql} AS given FROM {self.source.sql} AS source"
            )
        except StatementError as error:
            if written.isidentifier():
                self.source.column(written)
            reason = self.source.unknown_column(written, error) or error
            raise InputError(f"Cannot use {flag_name(option)}: {reason}") from None
        return self.exact(column, sql), column

    def number(self, option: str, written: str) -> str:
        sql, column = self.expression(option, written)
        if column.kind not in ("integer", "number"):
            raise InputError(
                f"{flag_name(option)} needs numbers, but {masked(written)} is of type"
                f" {column.type}. Cast it to a number."
            )
        return sql

    def where(self) -> str | None:
        if not self.options.where:
            return None
        sql, column = self.expression("where", self.options.where)
        if column.kind != "boolean":
            raise InputError(f"--where must be true or false, not of type {column.type}.")
        return sql

    def keys(self) -> dict[str, str]:
        return {
            f"basket_{place}": self.column(name)
            for place, name in enumerate(self.options.basket, 1)
        }

    def item(self) -> str:
        if not self.options.item:
            raise InputError("Name the column that says what each row is with --item.")
        return self.column(self.options.item)

    def attributes(self) -> dict[str, str]:
        """The columns that the options add to each line, beside its key and item."""
        options, dialect = self.options, self.engine.sql.dialect
        columns = {}
        for name in describing_columns(options):
            column = self.source.column(getattr(options, name))
            text = dialect.value_text(self.engine.text.identifier(column.name), column.type)
            # Outer spaces do not show, so a label copied from the screen would never match.
            columns[name] = dialect.exact_text(f"trim({text})")
        if options.customer:
            columns["customer"] = self.column(options.customer)
        if options.by:
            columns["segment"] = self.expression("by", options.by)[0]
        if options.weight:
            columns["weight"] = self.number("weight", options.weight)
        if options.value:
            columns["value"] = self.number("value", options.value)
        if options.partition_by:
            columns["part"] = self.expression("partition_by", options.partition_by)[0]
        strata = map(self.column, options.control_for)
        return columns | dict(zip(stratum_columns(options), strata, strict=True))

    def select(self, columns: dict[str, str]) -> Query:
        """The source's rows that pass --where, with these columns and the attributes."""
        return self.scan(columns).select_from(self.source.sql)

    def scan(self, columns: dict[str, str]) -> Scan:
        columns, where, sql = columns | self.attributes(), self.where(), self.engine.sql
        return Scan(self.source.sql, lambda rows: sql.select_lines(rows, columns, where).subquery)

    def lines(self, relation: Query, key_columns: list[str], *, is_table: bool = False) -> Lines:
        options = self.options
        # An expression may give other values on a second read, as random() does.
        expressions = filter(
            None, (options.where, options.by, options.weight, options.value, options.partition_by)
        )
        is_table = is_table and all(map(self.source.find, expressions))
        return Lines(relation, key_columns, options, is_table, bool(options.weight))
