"""Text files and sheets with one basket a line, and what they hold beside the items."""

import re
from collections import Counter
from collections.abc import Iterator

from sqlmine.errors import InputError
from sqlmine.mining.source.column_types import note_lookalikes
from sqlmine.mining.source.grids import Grid, Row
from sqlmine.mining.source.relation import Reading
from sqlmine.queries import Query


def read_baskets(reading: Reading, grids: list[Grid], is_bare: bool) -> Query:
    """One row per basket. A bare file is known to hold nothing but items, as in FIMI's format."""
    engine, options = reading.engine, reading.options
    reading.choose(["items"])

    def selects() -> Iterator[Query]:
        for grid in grids:
            start = options.skip_rows or 0
            if options.skip_rows is None:
                _leave_out_comments(reading, grid, is_bare)
                if not is_bare and (start := _first_basket(reading, grid.head)):
                    note = f"The baskets of {grid.title} start on row {start + 1}."
                    reading.notes.append(f"{note} To start elsewhere, use --skip-rows.")
            with grid.ragged_rows(grid.blocks, start) as rows:
                yield engine.sql.filled_rows(rows)

    cells = engine.scratch("cells", selects())
    skipped = reading.skipped_cells if options.skip_columns is None else options.skip_columns
    all_integers, number = engine.row(engine.sql.basket_cells(cells, skipped or 0))
    if skipped is None and number and not is_bare:
        if number != "key":
            raise InputError(
                f"Most lines of {reading.title} {number} with a number. If it is an item, use"
                " --skip-columns 0. A count or key needs --skip-columns 1 at the start of a line,"
                " and must be deleted at its end. If there is a header, add --skip-rows 1."
            )
        skipped = 1
    reading.skipped_cells = (skipped or 0) if options.skip_columns is None else None
    if reading.skipped_cells:
        first = "cell of each line is" if skipped == 1 else f"{skipped} cells of each line are"
        reading.notes.append(f"The first {first} not read as items. --skip-columns changes that.")
    if not all_integers:
        note_lookalikes(reading, f"SELECT 0 AS name, unnest(cells) AS cell FROM {cells}")
        for (cell,) in engine.rows(engine.sql.failed_cell(cells, skipped or 0)):
            reading.doubt_formula("items", cell)
    return reading.rewritten(cells, engine.sql.cell_baskets(cells, skipped or 0, all_integers))


def _leave_out_comments(reading: Reading, grid: Grid, is_bare: bool) -> None:
    def pattern(mark: str) -> str:
        """Items may start with a mark too, as hashtags do. A comment then needs a space."""
        others = [line for line in grid.first_lines if line and not line.startswith(mark)]
        is_item = not others or any(f" {mark}" in each for each in others if each[0] not in "#%@")
        return mark if is_bare and not is_item else f"{mark} "

    marks = "|".join(map(pattern, "#%@" if is_bare else "#%"))
    found = [line for each in grid.text() for line in re.findall(f"\n((?:{marks}).*)", "\n" + each)]
    if found:
        grid.comment = marks
        reading.labels.update(re.findall(r"(?m)^@ITEM=(.+?)=(.*\S)", "\n".join(found)))
        note = f"Comment lines of {grid.title} that were left out: {len(found):,}."
        reading.notes.append(f"{note} To read them as baskets, use --skip-rows 0.")


def _first_basket(reading: Reading, head: list[Row]) -> int:
    """The place of the first row below titles and a header, which also tells the items' columns."""
    occurrences, start = Counter(cell for row in head for cell in set(row)), 0
    rows = [row[: max((at for at, cell in enumerate(row, 1) if cell), default=0)] for row in head]
    for place, row in enumerate(rows[:10]):
        below = rows[place + 1 :]
        if not row or row[0].startswith(("# ", "sep=")):
            # The single cells above are a title, unless the file ends here.
            start = place + 1 if any(below) else start
        elif len(row) > 1 or occurrences[row[0]] > 1:
            if reading.options.no_header or (names := _numbered_names(row, below)) < 2:
                break
            reading.skipped_cells = len(row) - names
            return place + 1
    return start


def _numbered_names(row: Row, below: list[Row]) -> int:
    """How many names end a header such as Item 1, Item 2. But p1, p2 above p7, p9 is a basket."""
    stem = row[-1].rstrip("0123456789")
    alike = [bool(re.fullmatch(rf"{re.escape(stem)}\d+", each[-1])) for each in below if each[1:]]
    first = 0 if f"{stem}0" in row else 1
    names = row[row.index(f"{stem}{first}") :] if f"{stem}{first}" in row else []
    counts_up = names == [f"{stem}{number}" for number in range(first, first + len(names))]
    is_header = counts_up and 2 * sum(alike) < len(alike) and max(map(len, below)) <= len(row)
    return len(names) if is_header else 0
