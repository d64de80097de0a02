"""Text files and sheets that hold a table under a header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from sqlmine.engines import Engine
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.source.column_types import lookalike_notes, typed_select
from sqlmine.source.grids import Grid, Row, tidy_column
from sqlmine.source.relation import Contents, load_batches
from sqlmine.source.uses import Uses, layout_columns, matching

_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


@dataclass(frozen=True)
class _Table:
    grid: Grid
    start: int  # the place of the first row of data
    header: Row

    @property
    def names(self) -> list[str]:
        return [name or f"column{place}" for place, name in enumerate(self.header, 1)]

    def place_of(self, name: str) -> int:
        found = matching(name, self.names)
        if len(found) != 1:
            raise InputError(
                f'{self.grid.title} has {len(found) or "no"} columns named "{name}".'
                " Correct its header."
            )
        return self.names.index(found[0])


def read_tables(reader: Engine, grids: list[Grid], options: Options, title: str) -> Contents:
    """The rows of all the grids, whose columns are matched by name."""
    tables = [_find_table(grid, options) for grid in grids if any(map(any, grid.head))]
    if not tables:
        raise InputError(f"{title} is empty: it has not even a header. Check the file.")
    uses = Uses.of(options, tables[0].names)
    notes: list[str] = []
    schema = pa.schema([(name, pa.string()) for name in uses.needed])
    placed = [(table, [table.place_of(name) for name in uses.needed]) for table in tables]
    batches = (batch for each in placed for batch in _batches(*each, schema, notes))
    cells = load_batches(reader, "cells", schema, batches)
    select = typed_select(reader, cells, uses.needed, uses, options, title)
    if items := [reader.text.identifier(name) for name in uses.needed if name in uses.items]:
        notes += lookalike_notes(reader, reader.sql.column_cells(cells, items))
    return Contents(select, cells, notes=tuple(notes), all_names=tables[0].names)


def _find_table(grid: Grid, options: Options) -> _Table:
    place = options.skip_rows
    if place is None and not options.no_header:
        place = grid.row_with(layout_columns(options))
    if place is None:
        place = _below_titles(grid.head)
        if not options.no_header:
            _check_header(grid, place, options)
    place = next((at for at, row in enumerate(grid.head) if at >= place and any(row)), None)
    if place is None:
        raise InputError(f"--skip-rows leaves no header in {grid.title}. Give a smaller number.")
    first = grid.head[place]
    if options.no_header:
        return _Table(grid, place, [f"column{number}" for number in range(1, len(first) + 1)])
    return _Table(grid, place + 1, first)


def _below_titles(head: list[Row]) -> int:
    """The first row with something beyond its first cell, unless the table has one column."""
    rows = (place for place, row in enumerate(head) if any(row[1:]) and row[0][:2] != "# ")
    return next(rows, next(place for place, row in enumerate(head) if any(row)))


def _check_header(grid: Grid, place: int, options: Options) -> None:
    """Refuses a row that may be no header, where no wrong column name will show it."""
    if layout_columns(options):
        return
    header, below = grid.head[place], grid.head[place + 1 :]
    # The first column may go unnamed, as the index does that pandas saves.
    unnamed = (
        column
        for row in below
        for column, cell in enumerate(row[1:], 1)
        if cell and not any(header[column : column + 1])
    )
    if (column := next(unnamed, None)) is not None:
        doubt = f"gives column {column + 1} no name"
    elif number := next(filter(_NUMBER.fullmatch, header), None):
        doubt = f"holds the number {number}"
    else:
        return
    raise InputError(
        f"Row {place + 1} of {grid.title} may not be its header: it {doubt}. Give the number of"
        f" rows above the header as --skip-rows ({place} if this is it), or use --no-header."
        " If each line is a basket, use --layout baskets."
    )


def _batches(
    table: _Table, places: list[int], schema: pa.Schema, notes: list[str]
) -> Iterator[pa.RecordBatch]:
    last, last_row = None, []
    for columns in table.grid.columns(table.start, table.header):
        batch = pa.record_batch([tidy_column(columns[place]) for place in places], schema=schema)
        is_data = _is_data(table, columns, dict(zip(places, batch.columns, strict=True)))
        if len(kept := pc.indices_nonzero(is_data)):
            if last:
                yield last
            last = batch.filter(is_data)
            last_row = [column[kept[-1].as_py()].as_py().strip() for column in columns]
    if last and _is_total(last_row):
        notes.append(f"The row of totals that ends {table.grid.title} was left out.")
        last = last[:-1]
    if last:
        yield last


def _is_data(table: _Table, columns: list[pa.Array], needed: dict[int, pa.Array]) -> pa.Array:
    """False for blank rows, and for the header where files that were joined repeat it."""
    filled = reduce(pc.or_, map(pc.is_valid, needed.values()))
    if filled.false_count:
        filled = reduce(pc.or_, (tidy_column(column).is_valid() for column in columns))
    place = max(needed)
    repeats = pc.equal(needed[place], table.header[place]).fill_null(False)
    if len(columns) == 1 or not repeats.true_count:
        return filled
    for column, name in zip(columns, table.header, strict=True):
        repeats = pc.and_(repeats, pc.equal(tidy_column(column).fill_null(""), name))
    return pc.and_not(filled, repeats)


def _is_total(row: Row) -> bool:
    label, *sums = [cell for cell in row if cell] or [""]
    return bool(_TOTAL.fullmatch(label)) and not all(row) and all(map(_NUMBER.fullmatch, sums))
