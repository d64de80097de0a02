"""Data frames, and lists of baskets, as sources."""

import sys
from dataclasses import replace
from typing import Any

import pyarrow as pa

from sqlmine.engines import Engine
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.source.relation import Source, load_batches
from sqlmine.source.uses import Uses

_COLLECTIONS = (list, tuple, set, frozenset)


def open_frame(engine: Engine, frame: Any, options: Options) -> Source:
    if name := engine.own_frame(frame):
        return Source.describe(engine, name, "the frame", "frame", None)
    holds_baskets = isinstance(frame, list | tuple) and all(
        isinstance(basket, _COLLECTIONS) for basket in frame
    )
    try:
        if holds_baskets:
            frame = pa.table({"items": _from_objects(frame)})
        names, rows = _read(frame, options)
        batches = rows.to_reader() if isinstance(rows, pa.Table) else rows
        needed = Uses.of(options, batches.schema.names).needed
        if repeated := [name for name in needed if needed.count(name) > 1]:
            raise InputError(f'The frame has several columns named "{repeated[0]}". Rename them.')
        schema = pa.schema([(name, _plain(batches.schema.field(name).type)) for name in needed])
        plain = (batch.select(needed).cast(schema) for batch in batches)
        table = load_batches(engine, "frame", schema, plain)
    except pa.ArrowException as error:
        raise InputError(f"Cannot read the frame: {error}. Give each column one type.") from None
    source = Source.describe(engine, table.name, "the frame", "frame", None, is_table=True)
    return replace(source, basket_column="items" if holds_baskets else None, all_names=names)


def _is_from(library: str, kind: str, frame: Any) -> bool:
    """Tests for a class without importing its library."""
    return library in sys.modules and isinstance(frame, getattr(sys.modules[library], kind))


def _read(frame: Any, options: Options) -> tuple[list[str], pa.Table | pa.RecordBatchReader]:
    """The names of all the columns, and the rows of at least those that are needed."""
    if _is_from("pandas", "DataFrame", frame):
        return _from_pandas(frame, options)
    if _is_from("polars", "LazyFrame", frame) or _is_from("polars", "DataFrame", frame):
        names = frame.collect_schema().names()
        return names, frame.lazy().select(Uses.of(options, names).needed).collect().to_arrow()
    if isinstance(frame, pa.RecordBatchReader):
        return frame.schema.names, frame
    if hasattr(frame, "__arrow_c_stream__"):
        # Read in full first: a DuckDB relation may need the connection that will load it.
        table = pa.RecordBatchReader.from_stream(frame).read_all()
        return table.column_names, table
    raise InputError(
        f"Cannot read a {type(frame).__name__}. Give a table, a SELECT, a file, a list of baskets,"
        " or a pandas, Polars or Arrow frame."
    )


def _from_pandas(frame: Any, options: Options) -> tuple[list[str], pa.Table]:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [(str(name), frame.index.get_level_values(name).to_series()) for name in levels]
    if options.columns == ("*",):  # an index is no attribute, unless an option names it
        uses = Uses.of(options, [name for name, _ in columns])
        columns = [each for each in columns if each[0] in uses.identities | uses.compared]
    columns += [(str(name), series) for name, series in frame.items()]
    names = [name for name, _ in columns]
    needed = Uses.of(options, names).needed
    arrays = [_from_series(each) for name, each in columns if name in needed]
    return names, pa.table(arrays, names=needed)


def _from_series(series: Any) -> pa.Array:
    if series.dtype.name.startswith("Sparse"):
        series = series.sparse.to_dense()
    if series.dtype.name == "category":
        codes = series.cat.codes.to_numpy()
        return _from_series(series.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    if series.dtype.name.startswith(("interval", "period")):
        series = series.astype(object)
        return _as_text(series.where(series.notna(), None))
    if series.dtype.name == "object":
        return _from_objects(series.where(series.notna(), None).to_list())
    return pa.array(series)


def _from_objects(values: Any) -> pa.Array:
    """Python objects as a column of their one type, or else as text."""
    values = [list(value) if isinstance(value, _COLLECTIONS) else value for value in values]
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        if all(value is None or isinstance(value, list) for value in values):
            texts = [value and _as_text(value).to_pylist() for value in values]
            return pa.array(texts, pa.list_(pa.string()))
        return _as_text(values)


def _as_text(values: Any) -> pa.Array:
    # NaN, which marks a missing value, is the one that differs from itself.
    texts = [None if value is None or value != value else str(value) for value in values]
    return pa.array(texts, pa.string())


def _plain(kind: pa.DataType) -> pa.DataType:
    """The simplest type with the same values, which every engine takes."""
    if pa.types.is_dictionary(kind):
        return _plain(kind.value_type)
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.list_(_plain(kind.value_type))
    if kind in (pa.string_view(), pa.null()):
        return pa.large_string()
    return pa.float32() if kind == pa.float16() else kind
