"""Rows between Postgres and Arrow, through COPY."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sqlmine.arrays import each_element, infinities, is_moment, moment_texts, spelled
from sqlmine.engines.objects import Column, Scan
from sqlmine.engines.postgres.connection import PostgresConnection
from sqlmine.engines.spool import spooled
from sqlmine.engines.transfer import Transfer
from sqlmine.errors import InputError
from sqlmine.queries import Query, WorkTable

_BATCH_ROWS = 20_000
_BATCH_PAGES = 200
_COPY_IN_ROWS = 5_000
# Bytes that UTF-8 never holds, so no value needs escaping.
_BETWEEN_VALUES, _BEFORE_ELEMENT, _NULL = b"\xff", b"\xfe", b"\xfd"
_NUMBERED_BATCHES = """SELECT {packed}
FROM (SELECT row_number() OVER () AS place, * FROM ({select}) AS streamed ({names})) AS numbered
GROUP BY {batch}"""
_PAGED_BATCHES = """SELECT batch.*
FROM generate_series(0, {last_page}, {pages}) AS sqlmine_page,
LATERAL (SELECT {packed} FROM ({select}) AS streamed ({names})) AS batch"""
# The last batch has no end, so that it takes any rows that lie past the table's known size.
_PAGES = """(
    SELECT * FROM {table} AS source
    WHERE ctid >= CAST(format('(%s,0)', sqlmine_page) AS tid)
      AND ctid < CAST(format('(%s,0)', CASE
          WHEN sqlmine_page + {pages} > {last_page} THEN 4294967295 ELSE sqlmine_page + {pages}
      END) AS tid)
)"""
_LAST_PAGE = """SELECT pg_relation_size(c.oid) / CAST(current_setting('block_size') AS integer)
FROM pg_class AS c JOIN pg_am AS am ON am.oid = c.relam
WHERE c.oid = to_regclass({table}) AND am.amname = 'heap'
  AND NOT c.relhassubclass AND NOT c.relrowsecurity AND has_table_privilege(c.oid, 'SELECT')
  AND current_setting('enable_tidscan') = 'on'"""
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


class PostgresTransfer(Transfer):
    _connection: PostgresConnection

    def stream(self, select: str) -> pa.RecordBatchReader:
        # Reading to the end frees the connection, whatever the caller does with the rows.
        return self.fetch(select, for_users=True).to_reader()

    def fetch(self, select: str, scan: Scan | None = None, *, for_users: bool = False) -> pa.Table:
        """COPY sends a message per row, so the server packs each batch into one.

        Rows `for_users` keep their order, and a numeric without a precision its digits, as text.
        """
        columns = self._connection.columns(select)
        schema = pa.schema((each.name, _carried_as(each, for_users)) for each in columns)
        names = [f"column_{place}" for place in range(len(columns))]
        packed = ", ".join(map(self._packed, names, schema.types))
        batches = self._batches(select, scan, for_users, names=", ".join(names), packed=packed)
        statement = Query.of("COPY ({}) TO STDOUT (FORMAT binary)", batches)
        with self._connection.copying(statement) as copy:
            rows = (row for row in copy.rows() if row[0] is not None)
            return spooled(schema, (_unpacked(row, schema) for row in rows))

    def load(self, label: str, batches: pa.RecordBatchReader) -> WorkTable:
        connection, quoted, rows = self._connection, self._connection.text.identifier, 0
        columns = (f"{quoted(each.name)} {_type(each.name, each.type)}" for each in batches.schema)
        table = connection.empty_table(label, ", ".join(columns))
        with connection.copying(f"COPY {table} FROM STDIN (FORMAT csv, ENCODING 'UTF8')") as copy:
            for batch in batches:
                # Parts so short that the server reads one while the next is being spelled.
                for start in range(0, batch.num_rows, _COPY_IN_ROWS):
                    copy.write(_as_csv(batch.slice(start, _COPY_IN_ROWS)))
                rows += batch.num_rows
        return connection.finish_table(WorkTable(table, rows))

    def _batches(self, select: str, scan: Scan | None, in_order: bool, **columns: str) -> Query:
        """A SELECT with a row per batch."""
        table = scan and self._connection.text.literal(str(scan.table))
        if scan and (size := self._connection.rows(_LAST_PAGE.format(table=table))):
            # Twice as quick as numbering the rows, and the server holds only one batch at a time.
            paging = {"last_page": size[0][0], "pages": _BATCH_PAGES}
            pages = scan.select_from(Query.of(_PAGES, table=scan.table, **paging))
            return Query.of(_PAGED_BATCHES, select=pages, **paging, **columns)
        batch = f"place / {_BATCH_ROWS}"
        if in_order:
            # Grouping by a sort may reorder the rows of a batch. An xid can only be hashed.
            batch = f"CAST(CAST({batch} AS text) AS xid) ORDER BY min(place)"
        return Query.of(_NUMBERED_BATCHES, select=select, batch=batch, **columns)

    def _packed(self, name: str, arrow_type: pa.DataType) -> str:
        """The aggregate that joins a column's values."""
        if pa.types.is_integer(arrow_type):  # the commonest case, which is quicker as lines of CSV
            return f"textsend(string_agg(coalesce(CAST({name} AS text), ''), chr(10)) || chr(10))"
        return f"string_agg({self._as_bytes(name, arrow_type)}, {_bytea(_BETWEEN_VALUES)})"

    def _as_bytes(self, value: str, arrow_type: pa.DataType) -> str:
        """A value's text in UTF-8, spelled as Arrow reads it."""
        if _is_list(arrow_type):
            element = self._as_bytes("element", arrow_type.value_type)
            encoded = (
                f"(SELECT coalesce(string_agg({_bytea(_BEFORE_ELEMENT)} || {element}, ''), '')"
                f" FROM (SELECT unnest({value}) AS element) AS elements HAVING {value} IS NOT NULL)"
            )
        else:
            # JSON has ISO dates, whatever the DateStyle.
            is_temporal = pa.types.is_temporal(arrow_type)
            text = f"to_json({value}) #>> '{{}}'" if is_temporal else f"CAST({value} AS text)"
            is_utf8 = self._connection.connection.info.encoding == "utf-8"
            encoded = f"textsend({text})" if is_utf8 else f"convert_to({text}, 'UTF8')"
        return f"coalesce({encoded}, {_bytea(_NULL)})"


def _bytea(value: bytes) -> str:
    return f"CAST(E'\\\\x{value.hex()}' AS bytea)"


def _unpacked(packed: Sequence[bytes], schema: pa.Schema) -> pa.RecordBatch:
    return pa.record_batch(list(map(_column, packed, schema)), schema=schema)


def _column(joined: bytes, field: pa.Field) -> pa.Array:
    if pa.types.is_integer(field.type):
        lines = pyarrow.csv.read_csv(
            pa.BufferReader(joined),
            pyarrow.csv.ReadOptions(column_names=[field.name], use_threads=False),
            pyarrow.csv.ParseOptions(ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types={field.name: field.type}),
        )
        return lines.column(0).combine_chunks()
    try:
        return _from_bytes(pc.split_pattern(pa.array([joined]), _BETWEEN_VALUES).values, field.type)
    except pa.ArrowInvalid as error:
        raise InputError(
            f'The column "{field.name}" has a value that Arrow cannot hold: {error}.'
            " Cast the column to text."
        ) from None


def _from_bytes(values: pa.Array, arrow_type: pa.DataType) -> pa.Array:
    is_null = pc.equal(values, _NULL)
    if is_null.true_count:
        values = pc.if_else(is_null, None, values)
    if _is_list(arrow_type):
        lists = pc.list_slice(pc.split_pattern(values, _BEFORE_ELEMENT), 1)
        elements = _from_bytes(lists.values, arrow_type.value_type)
        return pa.ListArray.from_arrays(lists.offsets, elements, mask=is_null)
    values = values.cast(pa.string())
    if pa.types.is_time(arrow_type):
        values = pc.binary_join_element_wise("1970-01-01", values, "T").cast(pa.timestamp("us"))
    if is_moment(arrow_type):
        texts, moments = infinities(arrow_type)
        infinite = moments.take(pc.index_in(values, texts))
        return pc.coalesce(infinite, pc.if_else(infinite.is_null(), values, None).cast(arrow_type))
    return values.cast(arrow_type)


def _carried_as(column: Column, for_users: bool) -> pa.DataType:
    """The Arrow type in which a Postgres type travels. Text can carry any."""
    name = column.value_type
    kind = _ARROW_TYPES.get(re.sub(r"\(\d+\)", "", name), pa.string())
    if (digits := re.fullmatch(r"numeric\((\d+),(\d+)\)", name)) and int(digits[1]) <= 38:
        kind = pa.decimal128(int(digits[1]), int(digits[2]))
    elif name == "numeric" and not for_users:
        kind = pa.float64()
    return pa.list_(kind) if column.kind == "array" else kind


def _type(column: str, arrow_type: pa.DataType) -> str:
    if pa.types.is_dictionary(arrow_type):
        return _type(column, arrow_type.value_type)
    if _is_list(arrow_type):
        return _type(column, arrow_type.value_type) + "[]"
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


def _as_csv(batch: pa.RecordBatch) -> memoryview:
    flat = pa.record_batch([_flat(column) for column in batch.columns], batch.schema.names)
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(flat, sink, pyarrow.csv.WriteOptions(include_header=False))
    return memoryview(sink.getvalue()).cast("B")


def _flat(column: pa.Array) -> pa.Array:
    """A column in a type that CSV can hold, spelled as Postgres reads it."""
    if column.type == pa.uuid():
        return spelled(column, str)
    if not _is_list(column.type):
        return moment_texts(column) if is_moment(column.type) else column
    lists = each_element(column.cast(pa.list_(column.type.value_type)), _in_array_literal)
    return pc.binary_join_element_wise("{", pc.binary_join(lists, ","), "}", "")


def _in_array_literal(elements: pa.Array) -> pa.Array:
    texts = _flat(elements).cast(pa.string())
    if not pa.types.is_integer(elements.type):
        escaped = pc.replace_substring(pc.replace_substring(texts, "\\", "\\\\"), '"', '\\"')
        texts = pc.binary_join_element_wise('"', escaped, '"', "")
    return texts.fill_null("NULL")


def _is_list(arrow_type: pa.DataType) -> bool:
    return isinstance(arrow_type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)
