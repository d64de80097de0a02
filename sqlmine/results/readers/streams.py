"""Rows as they leave the database in Arrow, with every value exact."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sqlmine import arrays
from sqlmine.arrays import NumberText, each_batch, each_element, is_moment, spelled
from sqlmine.engines import Column, Engine
from sqlmine.engines.spool import spooled
from sqlmine.queries import Query
from sqlmine.results.readers.labels import ITEM_COLUMNS, Labels

_DECIMAL_DIGITS = 38
_TEXT_COLUMNS = {name: f"{name}_text" for name in ("items", "antecedent", "consequent")}


@dataclass(frozen=True)
class Stream:
    columns: list[Column]  # as the database has them
    batches: pa.RecordBatchReader

    @classmethod
    def open(cls, engine: Engine, select: str) -> "Stream":
        """The rows of a SELECT. Numbers that came as text are marked as numbers."""
        columns, dialect = engine.columns(select), engine.sql.dialect
        if awkward := [each for each in columns if dialect.needs_text(each.type)]:
            quoted = {each: engine.text.identifier(each.name) for each in columns}
            cast = dialect.comparable_text
            chosen = {n: cast(n, each.type) if each in awkward else n for each, n in quoted.items()}
            select = engine.sql.select_columns(Query.of("({})", select), chosen)
        batches = engine.transfer.stream(select)
        numbers = {
            place: NumberText()
            for place, column in enumerate(columns)
            if column.value_kind in ("integer", "number")
            and _element_type(batches.schema.types[place]) == pa.string()
        }
        return cls(columns, _converted(batches, numbers))

    def values(self) -> dict[str, list[Any]]:
        return python_columns(self.batches.read_all())

    def with_labels(self, labels: Labels) -> "Stream":
        """The same rows, with a further column of labels for each column of items."""

        def labelled(items: pa.Array) -> pa.Array:
            if pa.types.is_list(items.type):
                return each_element(items, labelled)
            return spelled(items, labels.label)

        return self._with_columns(ITEM_COLUMNS, labelled) if labels else self

    def with_texts(self, labels: Labels) -> "Stream":
        """The same rows, with a further column of text for each array of items."""
        return self._with_columns(_TEXT_COLUMNS, lambda sides: side_texts(sides, labels))

    def _with_columns(
        self, names: dict[str, str], make: Callable[[pa.Array], pa.Array]
    ) -> "Stream":
        """`names` maps a column to the new one that `make` derives from it."""

        def extended(batch: pa.RecordBatch) -> pa.RecordBatch:
            for name in self.batches.schema.names:
                if names.get(name, name) not in self.batches.schema.names:
                    batch = batch.append_column(names[name], make(batch[name]))
            return batch

        return replace(self, batches=each_batch(self.batches, extended))

    def standard(self) -> pa.RecordBatchReader:
        """The rows in types that every reader of Arrow takes: text, where no other will do."""
        kinds = list(map(_element_type, self.batches.schema.types))
        if not any(is_moment(kind) or isinstance(kind, NumberText) for kind in kinds):
            return self.batches
        table, wanted = spooled(self.batches.schema, self.batches), {}
        for place, (column, kind) in enumerate(zip(self.columns, kinds, strict=False)):
            is_array = column.kind == "array"
            parts = (each.flatten() if is_array else each for each in table[place].chunks)
            if isinstance(kind, NumberText):
                texts = {text for part in parts for text in part.drop_null().unique().to_pylist()}
                wanted[place] = _decimal_type(column, list(map(Decimal, texts))) or pa.string()
            elif is_moment(kind) and any(arrays.outside_calendar(p).true_count for p in parts):
                wanted[place] = pa.string()
        return _converted(table.to_reader(), wanted)


def python_columns(table: pa.Table) -> dict[str, list[Any]]:
    return {
        name: [value for chunk in column.chunks for value in arrays.python_values(chunk)]
        for name, column in zip(table.column_names, table.columns, strict=True)
    }


def side_texts(sides: pa.Array, labels: Labels) -> pa.Array:
    """Each array of items as one readable text. Different arrays give different texts."""

    def listed(item: Any) -> str:
        name = labels.name(item)
        is_plain = ", " not in name and not name.startswith('"')
        return name if is_plain else '"' + name.replace('"', '""') + '"'

    return pc.binary_join(each_element(sides, lambda items: spelled(items, listed)), ", ")


def _decimal_type(column: Column, numbers: list[Decimal]) -> pa.DataType | None:
    if not all(number.is_finite() for number in numbers):
        return None
    declared = re.search(r"\((\d+),(\d+)\)", column.type)
    if declared and int(declared[2]) <= int(declared[1]) <= _DECIMAL_DIGITS:
        return pa.decimal128(int(declared[1]), int(declared[2]))
    scale = max((-int(number.as_tuple().exponent) for number in numbers), default=0)
    whole = max((max(number.adjusted() + 1, 0) for number in numbers), default=0)
    return pa.decimal128(_DECIMAL_DIGITS, scale) if whole + scale <= _DECIMAL_DIGITS else None


def _converted(
    batches: pa.RecordBatchReader, kinds: dict[int, pa.DataType]
) -> pa.RecordBatchReader:
    """Gives the values of the columns at those places those types."""

    def convert(batch: pa.RecordBatch) -> pa.RecordBatch:
        for place, kind in kinds.items():
            batch = batch.set_column(place, batch.schema.names[place], _convert(batch[place], kind))
        return batch

    return each_batch(batches, convert) if kinds else batches


def _convert(values: pa.Array, kind: pa.DataType) -> pa.Array:
    if pa.types.is_list(values.type):
        return each_element(values, lambda elements: _convert(elements, kind))
    return arrays.moment_texts(values) if is_moment(values.type) else values.cast(kind)


def _element_type(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_list(kind) else kind
