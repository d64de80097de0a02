"""Text files and sheets with one basket a line."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from sqlmine.engines import Engine
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.source.column_types import lookalike_notes
from sqlmine.source.grids import Grid, Row, in_batches, tidy_column
from sqlmine.source.relation import Contents, load_batches

_SCHEMA = pa.schema([("cells", pa.list_(pa.string()))])
_REMARK = re.compile(r"# |sep=")
_NUMBERED = re.compile(r"(\D*)(\d+)")


def read_baskets(reader: Engine, grids: list[Grid], options: Options, is_bare: bool) -> Contents:
    """One row per basket. A bare file is known to hold nothing but items, as in FIMI's format."""
    notes: list[str] = []
    starts, skipped = [options.skip_rows or 0] * len(grids), options.skip_columns
    for place, grid in enumerate(grids):
        if options.skip_rows is None and not is_bare:
            starts[place], other_columns = _preamble(grid.head, options)
            skipped = other_columns if skipped is None else skipped
            if starts[place]:
                notes.append(
                    f"The baskets of {grid.title} start on row {starts[place] + 1}."
                    " To start elsewhere, use --skip-rows."
                )
    batches = (batch for each in zip(grids, starts, strict=True) for batch in _batches(*each))
    cells = load_batches(reader, "cells", _SCHEMA, batches)

    all_integers, *about_numbers = reader.row(reader.sql.basket_cells(cells, skipped or 0))
    if skipped is None and not is_bare:
        skipped = _cells_before_items(grids[0].title, *about_numbers)
    if skipped and options.skip_columns is None:
        first = "cell of each line is" if skipped == 1 else f"{skipped} cells of each line are"
        notes.append(f"The first {first} not read as items. To change that, use --skip-columns.")
    select = reader.sql.cell_baskets(cells, skipped or 0, "BIGINT" if all_integers else "TEXT")
    if not all_integers:
        notes += lookalike_notes(reader, f"SELECT 0 AS name, unnest(cells) AS cell FROM {cells}")
    return Contents(select, cells, "items", tuple(notes))


def _cells_before_items(
    title: str, first_counts: bool, first_is_odd: bool, first_is_unique: bool, last_counts: bool
) -> int:
    if first_counts or (first_is_odd and first_is_unique):
        return 1
    if first_is_odd:
        raise InputError(
            f"Most lines of {title} start with a number. Use --skip-columns 1 if it is a count or"
            " a key, or --skip-columns 0 if it is an item. If there is a header, add --skip-rows 1."
        )
    if last_counts:
        raise InputError(
            f"The lines of {title} end with their number of items. Delete that column, or use"
            " --skip-columns 0 if it holds items."
        )
    return 0


def _preamble(head: list[Row], options: Options) -> tuple[int, int | None]:
    """The rows above the first basket and, if one is a header, the columns before the items."""
    occurrences = Counter(cell for row in head for cell in set(row))
    widest = max((len(_without_padding(row)) for row in head), default=0)
    start = 0
    for place, padded in enumerate(head[:10]):
        row = _without_padding(padded)
        if not row or _REMARK.match(row[0]):
            # The single cells above are a title, unless the file ends here.
            start = place + 1 if any(map(any, head[place + 1 :])) else start
        elif len(row) > 1 or occurrences[row[0]] > 1:
            names = _numbered_names(row)
            is_header = names > 1 and len(row) == widest and not options.no_header
            if is_header and _differs_from_items(row, head[place + 1 :]):
                return place + 1, len(row) - names
            break
    return start, None


def _without_padding(row: Row) -> Row:
    return row[: max((place for place, cell in enumerate(row, 1) if cell), default=0)]


def _numbered_names(row: Row) -> int:
    """How many cells at the end of a row count up from 0 or 1, as Item 1, Item 2, Item 3 do."""
    if last := _NUMBERED.fullmatch(row[-1]):
        for first in (0, 1):
            count = int(last[2]) + 1 - first
            if 0 < count <= len(row) and row[-count:] == [
                f"{last[1]}{number}" for number in range(first, first + count)
            ]:
                return count
    return 0


def _differs_from_items(header: Row, below: list[Row]) -> bool:
    """Whether the baskets' last items are unlike the last name: p1, p2 above p7, p9 is a basket."""
    name = re.compile(re.escape(header[-1].rstrip("0123456789")) + r"\d+")
    items = [row[-1] for row in map(_without_padding, below) if len(row) > 1]
    return 2 * sum(bool(name.fullmatch(item)) for item in items) < len(items)


def _batches(grid: Grid, start: int) -> Iterator[pa.RecordBatch]:
    for rows in in_batches(islice(grid.rows(), start, None)):
        lists = pa.array(rows, _SCHEMA.types[0])
        cells = tidy_column(lists.values)
        filled = pc.list_parent_indices(lists).filter(cells.is_valid()).unique()
        baskets = pa.ListArray.from_arrays(lists.offsets, cells).take(filled)
        yield pa.record_batch([baskets], schema=_SCHEMA)
