"""Data frames as sources."""

from typing import Any

from sqlmine.engines import Engine
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.source.relation import Source


def open_frame(engine: Engine, frame: Any, options: Options) -> Source:
    import pyarrow as pa

    if not hasattr(frame, "__arrow_c_stream__"):
        raise InputError(
            f"Cannot read a {type(frame).__name__}. Give a table, a SELECT, a file, or a pandas,"
            " Polars or Arrow frame."
        )
    try:
        batches = pa.RecordBatchReader.from_stream(frame)
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"Cannot read the frame: {error}. Give each column one type.") from None
    table = engine.load("frame", batches)
    return Source.describe(engine, table.name, "the frame", "frame", None, is_table=True)
