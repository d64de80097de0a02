"""Data frames, and lists of baskets, as sources."""

import sys
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from sqlmine.engines import Engine
from sqlmine.engines.spool import spooled
from sqlmine.errors import InputError
from sqlmine.mining.source.handover import hand_over
from sqlmine.mining.source.relation import Reading, Source
from sqlmine.queries import WorkTable
from sqlmine.spec.source import SourceSpec

_COLLECTIONS = (list, tuple, set, frozenset)


def open_frame(engine: Engine, frame: Any, options: SourceSpec) -> Source:
    if name := engine.transfer.own_frame(frame):
        return Source.describe(engine, name, "the frame", "frame", None)
    try:
        return hand_over(engine, options, partial(_load, frame), "the frame", "frame", None)
    except pa.ArrowException as error:
        raise InputError(f"Cannot read the frame: {error}. Give each column one type.") from None


def _load(frame: Any, reading: Reading) -> WorkTable:
    if (baskets := _as_baskets(frame, reading)) is not None:
        frame, reading.basket_column = pa.table({"items": _from_objects(baskets)}), "items"
    rows = _read(frame, reading)
    needed = reading.uses.needed
    if repeated := [name for name in needed if needed.count(name) > 1]:
        raise InputError(f'The frame has several columns named "{repeated[0]}". Rename them.')
    schema = pa.schema([(name, _plain(rows.schema.field(name).type)) for name in needed])
    if not isinstance(rows, pa.Table):
        # Read by an engine, a stream that fails would abort the transaction and lose its error.
        rows = spooled(schema, (batch.select(needed).cast(schema) for batch in rows))
    return reading.engine.transfer.load("frame", rows.select(needed).to_reader().cast(schema))


def _as_baskets(frame: Any, reading: Reading) -> list[Any] | None:
    """The baskets of a list or Series of collections, or of a frame with an item in each cell."""
    if _is_from("pandas", "Series", frame) or _is_from("polars", "Series", frame):
        frame = _objects(frame) if hasattr(frame, "notna") else frame.to_list()
    if isinstance(frame, list | tuple):
        frame = [each.tolist() if _is_from("numpy", "ndarray", each) else each for each in frame]
        return (
            frame if all(each is None or isinstance(each, _COLLECTIONS) for each in frame) else None
        )
    if reading.options.layout != "baskets":
        return None
    rows = pa.table(_read(frame, replace(reading, options=SourceSpec(columns=("*",))))).to_pylist()
    reading.skipped_cells = 0 if reading.options.skip_columns is None else None
    return [_items([*row.values()][reading.options.skip_columns :]) for row in rows]


def _items(cells: list[Any]) -> list[Any]:
    """The items in a row of a frame, whose padding has turned whole numbers into floats."""
    filled = (cell for cell in cells if cell not in (None, "") and cell == cell)
    return [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in filled]


def _is_from(library: str, kind: str, frame: Any) -> bool:
    """Tests for a class without importing its library."""
    return library in sys.modules and isinstance(frame, getattr(sys.modules[library], kind))


def _read(frame: Any, reading: Reading) -> pa.Table | pa.RecordBatchReader:
    """The rows, with at least the columns that are needed."""
    if _is_from("pandas", "DataFrame", frame):
        index = [name for name in frame.index.names if name is not None and name not in frame]
        columns = [(str(name), frame.index.get_level_values(name).to_series()) for name in index]
        columns += [(str(name), series) for name, series in frame.items()]
        needed = reading.choose([name for name, _ in columns], [*map(str, index)]).needed
        return pa.table([_from_series(each) for name, each in columns if name in needed], needed)
    if _is_from("polars", "LazyFrame", frame) or _is_from("polars", "DataFrame", frame):
        needed = reading.choose(frame.collect_schema().names()).needed
        return frame.lazy().select(needed).collect().to_arrow()
    if not hasattr(frame, "__arrow_c_stream__"):
        raise InputError(
            f"Cannot read a {type(frame).__name__}. Give a table, a SELECT, a file, a list of"
            " baskets, or a pandas, Polars or Arrow frame."
        )
    # Read in full first: a DuckDB relation may need the connection that will load it.
    rows = frame if isinstance(frame, pa.RecordBatchReader) else pa.table(frame)
    reading.choose(rows.schema.names)
    return rows


def _from_series(series: Any) -> pa.Array:
    if series.dtype.name.startswith("Sparse"):
        series = series.sparse.to_dense()
    if series.dtype.name == "category":
        codes = series.cat.codes.to_numpy()
        return _from_series(series.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    is_plain = not series.dtype.name.startswith(("object", "interval", "period"))
    return pa.array(series) if is_plain else _from_objects(_objects(series))


def _objects(series: Any) -> Any:
    return series.astype(object).where(series.notna(), None).to_list()


def _from_objects(values: list[Any]) -> pa.Array:
    """Python objects as a column of their one type, or else as text."""
    values = [list(value) if isinstance(value, _COLLECTIONS) else value for value in values]
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        if all(isinstance(value, list | None) for value in values):
            return pa.array([value and list(map(_as_text, value)) for value in values])
        return pa.array(map(_as_text, values), pa.string())


def _as_text(value: Any) -> str | None:
    # NaN, which marks a missing value, is the one that differs from itself.
    return None if value is None or value != value else str(value)


def _plain(kind: pa.DataType) -> pa.DataType:
    """The simplest type with the same values, which every engine takes."""
    if pa.types.is_dictionary(kind):
        return _plain(kind.value_type)
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.list_(_plain(kind.value_type))
    if kind in (pa.string_view(), pa.null()):
        return pa.large_string()
    return pa.float32() if kind == pa.float16() else kind
