"""Moves rows between Postgres and Arrow."""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING

import duckdb
import psycopg
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sqlmine.engines.spool import spooled
from sqlmine.errors import InputError

if TYPE_CHECKING:
    from sqlmine.engines.postgres import Postgres

_BATCH_ROWS = 20_000
_PARSED_AT_ONCE = 4
_COPY_IN_ROWS = 5_000
_COPY_OUT = """COPY (
SELECT convert_to(CAST(row_to_json(batches) AS text), 'UTF8')
FROM (
    SELECT min(place) AS first_place, {arrays}
    FROM (
        SELECT row_number() OVER () AS place, * FROM ({select}) AS streamed ({names})
    ) AS numbered
    GROUP BY {batch}
) AS batches{order}
) TO STDOUT (FORMAT binary)"""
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
    """The rows of a SELECT, in its order.

    COPY sends a message per row, so the server packs each batch into one: a JSON array per column.
    """
    fields, arrays = [], {}
    for place, column in enumerate(engine.columns(select)):
        suffix = "[]" if column.kind == "array" else ""
        name, arrow_type = _carried_as(column.type.removesuffix("[]"))
        fields.append(pa.field(column.name, pa.list_(arrow_type) if suffix else arrow_type))
        value = f"CAST(column_{place} AS {name}{suffix})"
        # A JSON number cannot be infinite, and is not read back exactly.
        if pa.types.is_floating(arrow_type) or pa.types.is_decimal(arrow_type):
            value = f"CAST({value} AS text{suffix})"
        arrays[f"column_{place}"] = f"json_agg({value}) AS column_{place}"
    schema = pa.schema(fields)
    batch, order = f"place / {_BATCH_ROWS}", ""
    if re.search(r"\border\s+by\b", select, re.IGNORECASE):
        # Grouping by a sort may reorder the rows of a batch. An xid can only be hashed.
        batch, order = f"CAST(CAST({batch} AS text) AS xid)", " ORDER BY first_place"
    copy_out = _COPY_OUT.format(
        select=select,
        names=", ".join(arrays),
        arrays=", ".join(arrays.values()),
        batch=batch,
        order=order,
    )
    with _copying(engine, copy_out) as copy:
        # Reading to the end frees the connection, whatever the caller does with the rows.
        return spooled(schema, _batches(copy, schema)).to_reader()


@contextmanager
def _copying(engine: Postgres, statement: str) -> Iterator[psycopg.Copy]:
    connection = engine.connection
    with (
        engine.running(statement) as tagged,
        psycopg.Cursor(connection).copy(tagged.encode(connection.info.encoding)) as copy,
    ):
        yield copy


def _batches(copy: psycopg.Copy, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Parses a few batches side by side, while the server sends the next."""
    parsing: deque[Future[pa.RecordBatch]] = deque()
    with duckdb.connect() as parser, ThreadPoolExecutor(_PARSED_AT_ONCE) as threads:
        for (packed,) in copy.rows():
            parsing.append(threads.submit(_batch, parser.cursor(), packed, schema))
            if len(parsing) > _PARSED_AT_ONCE:
                yield parsing.popleft().result()
        yield from (each.result() for each in parsing)


def _batch(parser: duckdb.DuckDBPyConnection, packed: bytes, schema: pa.Schema) -> pa.RecordBatch:
    # Arrow's own JSON reader refuses a document of more than 1 MB.
    shape = {f"column_{place}": [_in_json(field.type)] for place, field in enumerate(schema)}
    with parser:
        parser.register("packed", pa.table({"document": [packed]}))
        select = (
            f"SELECT unnest(from_json_strict(decode(document), '{json.dumps(shape)}')) FROM packed"
        )
        parsed = parser.sql(select).to_arrow_table()
    columns = []
    for field, array in zip(schema, parsed.columns, strict=True):
        try:
            columns.append(_from_json(array.chunk(0).values, field.type))
        except pa.ArrowInvalid as error:
            raise InputError(
                f'The column "{field.name}" has a value that Arrow cannot hold: {error}.'
                " Cast the column to text."
            ) from None
    return pa.record_batch(columns, schema=schema)


def _in_json(arrow_type: pa.DataType) -> object:
    """The type in which a value is parsed, as from_json takes it."""
    if _is_list(arrow_type):
        return [_in_json(arrow_type.value_type)]
    if pa.types.is_integer(arrow_type):
        return "BIGINT"
    return "BOOLEAN" if pa.types.is_boolean(arrow_type) else "VARCHAR"


def _from_json(values: pa.Array, arrow_type: pa.DataType) -> pa.Array:
    if _is_list(arrow_type):
        elements = _from_json(values.values, arrow_type.value_type)
        return pa.ListArray.from_arrays(values.offsets, elements, mask=values.is_null())
    if pa.types.is_time(arrow_type):
        values = pc.binary_join_element_wise("1970-01-01", values, "T").cast(pa.timestamp("us"))
    return values.cast(arrow_type)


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
    with _copying(engine, f"COPY {table} FROM STDIN (FORMAT csv, ENCODING 'UTF8')") as copy:
        for batch in _small(batches):
            flat = pa.record_batch([_flat(column) for column in batch.columns], batch.schema.names)
            sink = pa.BufferOutputStream()
            pyarrow.csv.write_csv(flat, sink, without_header)
            copy.write(memoryview(sink.getvalue()).cast("B"))
            rows += batch.num_rows
    return rows


def _small(batches: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    """Batches so short that the server reads one while the next is being spelled."""
    for batch in batches:
        for start in range(0, batch.num_rows, _COPY_IN_ROWS):
            yield batch.slice(start, _COPY_IN_ROWS)


def _flat(column: pa.Array) -> pa.Array:
    """A column in a type that CSV can hold, spelled as Postgres reads it."""
    if column.type == pa.uuid():
        return pa.array([value and str(value) for value in column.to_pylist()], pa.string())
    if not _is_list(column.type):
        return column
    column = column.cast(pa.list_(column.type.value_type))
    elements = _flat(column.flatten()).cast(pa.string())
    if not pa.types.is_integer(column.type.value_type):
        escaped = pc.replace_substring_regex(elements, r'(["\\])', r"\\\1")
        elements = pc.binary_join_element_wise('"', escaped, '"', "")
    ends = pc.cumulative_sum(column.value_lengths().fill_null(0))
    offsets = pa.concat_arrays([pa.array([0], ends.type), ends])
    lists = pa.ListArray.from_arrays(offsets, elements.fill_null("NULL"))
    literals = pc.binary_join_element_wise("{", pc.binary_join(lists, ","), "}", "")
    return pc.if_else(column.is_valid(), literals, None)


def _is_list(arrow_type: pa.DataType) -> bool:
    return isinstance(arrow_type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)
