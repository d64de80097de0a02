"""Text files and sheets that hold a table: below titles and a header, and above totals."""

import re
from collections.abc import Iterator
from itertools import chain, compress, pairwise

from sqlmine.errors import InputError
from sqlmine.mining.source.column_types import typed_rows
from sqlmine.mining.source.grids import Grid, Row
from sqlmine.mining.source.relation import Reading
from sqlmine.mining.source.uses import layout_columns, matching
from sqlmine.queries import Query

_FEW_COLUMNS = 16
_NUMBER = r"[-+]?[^\w\n]?\d[\d.,]*( ?[^\w\n])?"
_TOTALS = rf"(?i)(grand )?totals?:?(\n{_NUMBER})*"


def read_tables(reading: Reading, grids: list[Grid]) -> Query:
    """The rows of all the grids, whose columns are matched by name."""
    engine = reading.engine
    tables = [_Table(reading, grid) for grid in grids if any(map(any, grid.head))]
    if not tables:
        raise InputError(f"{reading.title} is empty: it has not even a header. Check the file.")
    first = tables[0]
    has_index = not (first.header[0] or reading.options.no_header)
    uses = reading.choose(first.names, first.names[:1] if has_index else ())
    # Integers are quicker to convert as they are read, so the first rows are taken for a guess.
    is_plain = not reading.options.date_format and len(uses.needed) <= _FEW_COLUMNS
    integers = [name for name in uses.needed if is_plain and first.holds_integers(name)]
    while True:
        rows = engine.scratch("cells", chain(*(table.selects(integers) for table in tables)))
        (fits,) = engine.row(engine.sql.integers_fit(rows, reading.quoted(integers)))
        if all(fits):
            return typed_rows(reading, rows, [each for each in uses.needed if each not in integers])
        engine.discard(rows)
        integers = list(compress(integers, fits))


class _Table:
    def __init__(self, reading: Reading, grid: Grid) -> None:
        self._reading, self._grid, options, head = reading, grid, reading.options, grid.head
        named = [] if options.no_header else layout_columns(options)

        def looks_like_header(row: Row) -> tuple[bool, bool]:
            has_names = all(matching(name, row) for name in named)
            return has_names, any(row[1:]) and not row[0].startswith("# ")

        filled = [place for place in range(options.skip_rows or 0, len(head)) if any(head[place])]
        if not filled:
            raise InputError(f"--skip-rows leaves no header in {grid.title}. Skip fewer rows.")
        place = filled[0]
        if options.skip_rows is None:
            place = max(filled, key=lambda place: looks_like_header(head[place]))
        self._start = place if options.no_header else place + 1
        self.header = [""] * len(head[place]) if options.no_header else head[place]
        self.names = [name or f"column{number}" for number, name in enumerate(self.header, 1)]
        if not (named or options.no_header) and options.skip_rows is None:
            self._check_header(place)

    def _check_header(self, place: int) -> None:
        """Refuses a row that may be no header, where no wrong column name will show it."""
        below = self._grid.head[self._start :]
        # The first column may go unnamed, as the index does that pandas saves.
        filled = {at for row in below for at, cell in enumerate(row) if cell and at}
        unnamed = filled - {at for at, name in enumerate(self.header) if name}
        signs = [f"gives column {at + 1} no name" for at in sorted(unnamed)]
        signs += [f"holds the number {cell}" for cell in self.header if re.fullmatch(_NUMBER, cell)]
        if signs:
            raise InputError(
                f"Row {place + 1} of {self._grid.title} may not be its header: it {signs[0]}. Give"
                f" the number of rows above the header as --skip-rows ({place} if this is it), or"
                " use --no-header. If each line is a basket, use --layout baskets."
            )

    def _place_of(self, name: str) -> int:
        if len(found := matching(name, self.names)) != 1:
            columns = f'{len(found) or "no"} columns named "{name}"'
            raise InputError(f"{self._grid.title} has {columns}. Correct its header.")
        return self.names.index(found[0])

    def holds_integers(self, name: str) -> bool:
        place, below = self._place_of(name), self._grid.head[self._start :]
        cells = [cell for row in below for cell in row[place : place + 1] if cell]
        is_typed = bool(cells) and name not in self._reading.uses.untyped
        return is_typed and all(re.fullmatch(r"0|-?[1-9]\d{0,17}", cell) for cell in cells)

    def selects(self, integers: list[str]) -> Iterator[Query]:
        """Yields one SELECT of the needed columns, to run before the next is asked for."""
        sql, text = self._reading.engine.sql, self._reading.engine.text
        places = {text.identifier(name): self._place_of(name) for name in self._reading.uses.needed}
        for name in sorted(self._reading.uses.amounts | self._reading.uses.compared):
            if failure := self._grid.failures.get(self._place_of(name)):
                self._reading.doubt_formula(name, failure)
        # Columns at the end that have neither a name nor a value need not be in every row.
        rows = [self.header, *self._grid.head[self._start :]]
        filled = {at for row in rows for at, cell in enumerate(row[: len(self.header)]) if cell}
        width = 1 + max([*filled, *places.values()])
        # A row that repeats a header of numbers, such as 0,1, is data.
        header = [""] * width if "".join(self.header).isdigit() else self.header[:width]
        with self._grid.scan(lambda: self._without_totals(width), self._start, width) as scan:
            literals = [text.literal(name) for name in header]
            yield sql.table_cells(scan, literals, places, self._reading.quoted(integers))

    def _without_totals(self, width: int) -> Iterator[str]:
        """The text without a last row of a word and sums, which do not fill every column."""
        note = f"The row of totals that ends {self._grid.title} was left out."
        for block, following in pairwise(chain(self._grid.blocks(), [""])):
            end = "" if following else block.rstrip(f"\n\t {self._grid.separator}")
            above, _, last = end.rpartition("\n")
            is_candidate = above and "total" in last.lower() and last.count('"') % 2 == 0
            cells = [*filter(None, self._grid.parse(last)[0])] if is_candidate else []
            if len(cells) < width and re.fullmatch(_TOTALS, "\n".join(cells)):
                self._reading.notes += [] if note in self._reading.notes else [note]
                block = above + "\n"
            yield block
