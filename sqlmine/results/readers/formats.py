"""Rows as CSV, JSON or Parquet, written a batch at a time."""

import json
import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sqlmine.arrays import each_batch, each_element, spelled
from sqlmine.results.readers.labels import as_text, measure_columns

# A spreadsheet may trim a cell before it decides whether the cell is a formula.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_text).encode


def write_csv(batches: pa.RecordBatchReader, file: BinaryIO) -> None:
    names = [_csv_cell(name) for name in batches.schema.names]

    def as_cells(batch: pa.RecordBatch) -> pa.RecordBatch:
        return pa.record_batch(list(map(_csv_column, batch.columns)), names)

    cells = each_batch(batches, as_cells)
    with pyarrow.csv.CSVWriter(file, cells.schema) as writer:
        for batch in cells:
            writer.write_batch(batch)


def _csv_column(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column
    return _json_column(column) if pa.types.is_list(kind) else spelled(column, _csv_cell)


def _csv_cell(value: Any) -> str:
    if isinstance(value, str | bytes):
        text = as_text(value)
        return f"'{text}" if _FORMULA.match(text) else text
    if isinstance(value, Decimal):
        return as_text(value)
    return _json(value) if isinstance(value, list | dict) else str(value)


def write_json(batches: pa.RecordBatchReader, file: BinaryIO) -> None:
    """One array, with an object on each line."""
    file.write(b"[")
    separator, measures = "\n", measure_columns(batches.schema.names)
    for batch in batches:
        if batch.num_rows:
            members = [
                _joined(f"{_json(name)}: ", _json_member(column, name in measures))
                for name, column in zip(batch.schema.names, batch.columns, strict=True)
            ]
            objects = _joined("{", pc.binary_join_element_wise(*members, ", "), "}")
            file.write((separator + ",\n".join(objects.to_pylist())).encode())
            separator = ",\n"
    file.write(b"\n]\n")


def _json_member(column: pa.Array, is_measure: bool) -> pa.Array:
    if is_measure and pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_finite(column), column, None)
    return _json_column(column).fill_null("null")


def _json_column(column: pa.Array) -> pa.Array:
    if pa.types.is_integer(column.type):
        return column.cast(pa.string())
    if not pa.types.is_list(column.type):
        return spelled(column, _json)
    lists = each_element(column, lambda elements: _json_column(elements).fill_null("null"))
    return _joined("[", pc.binary_join(lists, ", "), "]")


def _json(value: Any) -> str:
    try:
        return _to_json(value)
    except ValueError:
        return _to_json(_finite(value))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so those go as text."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_finite(each) for each in value]
    return as_text(value) if isinstance(value, float) and not math.isfinite(value) else value


def _joined(*texts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*texts, "")


def write_parquet(batches: pa.RecordBatchReader, file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    with ParquetWriter(file, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


WRITERS: dict[str, Callable[[pa.RecordBatchReader, BinaryIO], None]] = {
    "csv": write_csv,
    "json": write_json,
    "parquet": write_parquet,
}
