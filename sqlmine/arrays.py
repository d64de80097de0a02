"""Turns Arrow columns into exact Python values and into text."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc


class NumberText(pa.ExtensionType):  # type: ignore[misc]
    """Numbers kept as their digits, because no one decimal type may hold them all."""

    def __init__(self) -> None:
        super().__init__(pa.string(), "sqlmine.number")

    def __arrow_ext_serialize__(self) -> bytes:
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, *_: object) -> "NumberText":
        return cls()


def is_moment(kind: pa.DataType) -> bool:
    return bool(pa.types.is_date32(kind) or pa.types.is_timestamp(kind))


def infinities(kind: pa.DataType) -> tuple[pa.Array, pa.Array]:
    """The texts of the two infinite dates or timestamps, and the values that DuckDB gives them."""
    highest = 2 ** (kind.bit_width - 1) - 1
    moments = pa.array([highest, -highest], f"int{kind.bit_width}").view(kind)
    return pa.array(["infinity", "-infinity"]), moments


def moment_texts(moments: pa.Array) -> pa.Array:
    texts, infinite = infinities(moments.type)
    named = texts.take(pc.index_in(moments, infinite))
    return pc.coalesce(named, pc.if_else(named.is_null(), moments, None).cast(pa.string()))


def python_values(column: pa.Array) -> list[Any]:
    """A date that Python cannot hold, such as infinity, is given as text."""
    kind = column.type
    if pa.types.is_list(kind):
        elements = iter(python_values(column.flatten()))
        lengths = column.value_lengths().to_pylist()
        return [None if n is None else [next(elements) for _ in range(n)] for n in lengths]
    if isinstance(kind, NumberText):
        return [text and Decimal(text) for text in column.storage.to_pylist()]
    if pa.types.is_float32(kind):  # or 0.1 would read 0.10000000149011612
        column = column.cast(pa.string()).cast(pa.float64())
    if is_moment(kind) and (outside := outside_calendar(column)).true_count:
        moments = pc.if_else(outside, None, column).to_pylist()
        texts = moment_texts(column).to_pylist()
        return [moment or text for moment, text in zip(moments, texts, strict=True)]
    return list(column.to_pylist())


def outside_calendar(moments: pa.Array) -> pa.Array:
    """Which dates or timestamps lie outside the years 1 to 9999."""
    kind = moments.type
    per_day = (
        1 if kind == pa.date32() else 86_400 * 1000 ** ["s", "ms", "us", "ns"].index(kind.unit)
    )
    counts, highest = moments.view(f"int{kind.bit_width}"), 2**63 - 1
    first, last = max(-719_162 * per_day, 1 - highest), min(2_932_897 * per_day, highest) - 1
    return pc.or_(pc.less(counts, first), pc.greater(counts, last))


def spelled(column: pa.Array, spell: Callable[[Any], str]) -> pa.Array:
    """The text of each value, worked out once for equal ones. NULL stays NULL."""
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        texts = [None if value is None else spell(value) for value in python_values(column)]
        return pa.array(texts, pa.string())
    coded = column.dictionary_encode()
    return pa.array(map(spell, python_values(coded.dictionary)), pa.string()).take(coded.indices)


def each_element(lists: pa.Array, convert: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Lists of the same lengths, with all their elements converted at once."""
    ends = pc.cumulative_sum(lists.value_lengths().fill_null(0))
    offsets = pa.concat_arrays([pa.array([0], ends.type), ends])
    return pa.ListArray.from_arrays(offsets, convert(lists.flatten()), mask=lists.is_null())


def each_batch(
    batches: pa.RecordBatchReader, convert: Callable[[pa.RecordBatch], pa.RecordBatch]
) -> pa.RecordBatchReader:
    """Converts batches as they are read. One without rows shows what columns they will have."""
    no_rows = [pa.nulls(0, field.type) for field in batches.schema]
    schema = convert(pa.record_batch(no_rows, schema=batches.schema)).schema
    return pa.RecordBatchReader.from_batches(schema, map(convert, batches))
