"""Turns Arrow columns into text without a Python call for every row."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc


def spelled(column: pa.Array, spell: Callable[[Any], str]) -> pa.Array:
    """The text of each value, worked out once for equal ones. NULL stays NULL."""
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        texts = [None if value is None else spell(value) for value in column.to_pylist()]
        return pa.array(texts, pa.string())
    coded = column.dictionary_encode()
    return pa.array(map(spell, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)


def each_element(lists: pa.Array, convert: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Lists of the same lengths, with all their elements converted at once."""
    ends = pc.cumulative_sum(lists.value_lengths().fill_null(0))
    offsets = pa.concat_arrays([pa.array([0], ends.type), ends])
    return pa.ListArray.from_arrays(offsets, convert(lists.flatten()), mask=lists.is_null())
