"""Moves rows between Postgres and Arrow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from psycopg.rows import tuple_row

from sqlmine.errors import InputError

if TYPE_CHECKING:
    from sqlmine.engines.postgres import Postgres

_BATCH_ROWS = 50_000
_ARROW_TYPES = {
    "smallint": pa.int16(),
    "integer": pa.int32(),
    "bigint": pa.int64(),
    "real": pa.float32(),
    "double precision": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "text": pa.string(),
    "time without time zone": pa.time64("us"),
    "timestamp without time zone": pa.timestamp("us"),
    "timestamp with time zone": pa.timestamp("us", "UTC"),
}


def stream(engine: Postgres, select: str) -> pa.RecordBatchReader:
    """The rows of a SELECT, through a cursor on the server."""
    fields, casts = [], []
    for column in engine.columns(select):
        name, suffix = column.type.removesuffix("[]"), "[]" if column.kind == "array" else ""
        name, arrow_type = _carried_as(name)
        fields.append(pa.field(column.name, pa.list_(arrow_type) if suffix else arrow_type))
        casts.append(f"CAST({engine.text.identifier(column.name)} AS {name}{suffix})")
    schema = pa.schema(fields)

    def batches() -> Iterator[pa.RecordBatch]:
        cursor = engine.connection.cursor(f"sqlmine_{engine.run_id}", row_factory=tuple_row)
        query = f"SELECT {', '.join(casts)} FROM ({select}) AS streamed"
        with engine.running(query) as statement, cursor:
            cursor.execute(statement.encode(engine.connection.info.encoding))
            while rows := cursor.fetchmany(_BATCH_ROWS):
                columns = zip(zip(*rows, strict=True), schema.types, strict=True)
                yield pa.record_batch([pa.array(*column) for column in columns], schema=schema)

    return pa.RecordBatchReader.from_batches(schema, batches())


def _carried_as(name: str) -> tuple[str, pa.DataType]:
    """The Postgres and Arrow types in which a type travels. Text can carry any."""
    if (digits := re.fullmatch(r"numeric\((\d+),(\d+)\)", name)) and int(digits[1]) <= 38:
        return name, pa.decimal128(int(digits[1]), int(digits[2]))
    name = "double precision" if name == "numeric" else re.sub(r"\(\d+\)", "", name)
    return (name, _ARROW_TYPES[name]) if name in _ARROW_TYPES else ("text", pa.string())


def column_definitions(engine: Postgres, schema: pa.Schema) -> str:
    return ", ".join(
        f"{engine.text.identifier(field.name)} {_postgres_type(field.name, field.type)}"
        for field in schema
    )


def _postgres_type(column: str, arrow_type: pa.DataType) -> str:
    if pa.types.is_dictionary(arrow_type):
        return _postgres_type(column, arrow_type.value_type)
    if _is_list(arrow_type):
        return _postgres_type(column, arrow_type.value_type) + "[]"
    if pa.types.is_timestamp(arrow_type):
        return "timestamptz" if arrow_type.tz else "timestamp"
    if pa.types.is_decimal(arrow_type):
        return f"numeric({arrow_type.precision}, {arrow_type.scale})"
    for name, known in _ARROW_TYPES.items():
        if arrow_type == known:
            return name
    if arrow_type == pa.uuid():
        return "uuid"
    if pa.types.is_integer(arrow_type):
        return "bigint" if arrow_type.bit_width < 64 else "numeric(20, 0)"
    if pa.types.is_large_string(arrow_type) or pa.types.is_null(arrow_type):
        return "text"
    raise InputError(f'Postgres cannot take the column "{column}" of type {arrow_type}. Cast it.')


def copy_in(engine: Postgres, table: str, batches: pa.RecordBatchReader) -> int:
    """Adds the rows to a table with COPY, and returns their number."""
    rows = 0
    without_header = pyarrow.csv.WriteOptions(include_header=False)
    with (
        engine.running(f"COPY {table} FROM STDIN (FORMAT csv, ENCODING 'UTF8')") as statement,
        engine.connection.cursor().copy(statement.encode(engine.connection.info.encoding)) as copy,
    ):
        for batch in batches:
            flat = pa.record_batch([_flat(column) for column in batch.columns], batch.schema.names)
            sink = pa.BufferOutputStream()
            pyarrow.csv.write_csv(flat, sink, without_header)
            copy.write(memoryview(sink.getvalue()).cast("B"))
            rows += batch.num_rows
    return rows


def _flat(column: pa.Array) -> pa.Array:
    """A column in a type that CSV can hold, spelled as Postgres reads it."""
    if column.type == pa.uuid():
        return pa.array([value and str(value) for value in column.to_pylist()], pa.string())
    if not _is_list(column.type):
        return column
    column = column.cast(pa.list_(column.type.value_type))
    elements = _flat(column.values).cast(pa.string())
    if not pa.types.is_integer(column.type.value_type):
        escaped = pc.replace_substring_regex(elements, r'(["\\])', r"\\\1")
        elements = pc.binary_join_element_wise('"', escaped, '"', "")
    lists = pa.ListArray.from_arrays(column.offsets, elements.fill_null("NULL"))
    literals = pc.binary_join_element_wise("{", pc.binary_join(lists, ","), "}", "")
    return pc.if_else(column.is_valid(), literals, None)


def _is_list(arrow_type: pa.DataType) -> bool:
    return isinstance(arrow_type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)
