"""Text files and sheets as rows of cells, before anything is known about their meaning."""

import csv
import gzip
import re
import unicodedata
import warnings
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, time
from functools import cached_property
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from sqlmine.arrays import spelled
from sqlmine.errors import InputError, suggestion
from sqlmine.options import Options
from sqlmine.source.uses import layout_columns, matching

Row = list[str]

_HEAD_ROWS = 1000
_BATCH_ROWS = 20_000
# A tie goes to the earlier: commas are the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_NO_BREAK_SPACES = "\u00a0\u202f"
_TIDIED = str.maketrans(_NO_BREAK_SPACES, "  ", "\0\ufeff")

# One cell may list a whole basket. The limit is the process's, so it is only ever raised.
csv.field_size_limit(max(csv.field_size_limit(), 2**26))


def tidy(cell: str) -> str:
    """A cell without the differences that nobody can see."""
    return unicodedata.normalize("NFC", cell.translate(_TIDIED)).strip()


def tidy_column(cells: pa.Array) -> pa.Array:
    """Tidies each cell, and makes the empty ones NULL."""
    text = _bytes_of(cells)
    if not text.isascii() or b"\0" in text:
        cells = spelled(cells, tidy)
    cells = pc.ascii_trim_whitespace(cells)
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _bytes_of(cells: pa.Array) -> bytes:
    return bytes(cells.buffers()[2] or b"")


def in_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        yield batch


class Grid(ABC):
    title: str

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """Every row, the blank ones too."""

    @cached_property
    def head(self) -> list[Row]:
        """The first rows, tidied."""
        return [list(map(tidy, row)) for row in islice(self.rows(), _HEAD_ROWS)]

    def row_with(self, names: list[str]) -> int | None:
        """The place of the first row that holds all these names."""
        holds = (all(matching(name, row) for name in names) for row in self.head)
        return next((place for place, found in enumerate(holds) if found and names), None)

    def columns(self, start: int, header: Row, done: int = 0) -> Iterator[list[pa.Array]]:
        """The rows from `start` on, in batches of columns, but for the first `done` of them."""
        for batch in in_batches(islice(self._as_wide_as(header, start), done, None)):
            yield [pa.array(column, pa.string()) for column in zip(*batch, strict=True)]

    def _as_wide_as(self, header: Row, start: int) -> Iterator[Row]:
        width = len(header)
        for number, row in enumerate(islice(self.rows(), start, None), start + 1):
            if len(row) == width:
                yield row
            elif any(map(tidy, row)):
                if any(map(tidy, row[width:])) or any(header[len(row) :]):
                    raise InputError(
                        f"Row {number:,} of {self.title} does not have {width} cells, but"
                        f' {len(row)}: "{" | ".join(row)[:80]}". Correct it, with quotes around any'
                        " value that holds the separator, or check --separator and --skip-rows."
                        " If each line is a basket, use --layout baskets."
                    )
                yield (row + [""] * width)[:width]


class TextGrid(Grid):
    def __init__(self, path: Path, options: Options, separator: str | None, ragged: bool) -> None:
        self.title, self._path = path.name, path
        self._encoding = options.encoding or "utf-8"
        self._separator = options.separator or separator or self._find_separator(ragged)

    def _lines(self) -> Iterator[str]:
        open_text = gzip.open if self._path.suffix.lower() == ".gz" else open
        try:
            with open_text(self._path, "rt", encoding=self._encoding) as file:
                # The CSV reader would stumble over these before `tidy` sees them.
                yield from (line.replace("\0", "").removeprefix("\ufeff") for line in file)
        except UnicodeError:
            raise InputError(
                f"{self.title} is not in {self._encoding}. Name its encoding, such as"
                " --encoding cp1252 (Windows) or --encoding utf-16 (Excel's Unicode text)."
            ) from None
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"Cannot read {self.title}: {error}. Check the file.") from None

    def _find_separator(self, ragged: bool) -> str:
        lines = list(islice(self._lines(), _HEAD_ROWS))
        if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):
            return declared[1]

        def rows_split(separator: str) -> int:
            rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            widths: Counter[int] = Counter()
            with suppress(csv.Error):
                widths.update(len(row) for row in rows if len(row) > 1)
            return widths.total() if ragged else max(widths.values(), default=0)

        best = max(_SEPARATORS, key=rows_split)
        if rows_split(best):
            return best
        text = "".join(line.strip() for line in lines)
        if ragged and re.fullmatch(r"[\d ]+", text):
            return " "
        if ragged and re.search("[ ,;]", text):
            raise InputError(
                f"No line of {self.title} has two items. Say what stands between items, such as"
                " --separator space. If each line is one quoted list, use --no-header"
                " --items column1 --split ',' in place of --layout."
            )
        return ","

    def rows(self) -> Iterator[Row]:
        lines = self._lines()
        if self._separator == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)
        finished = 0
        try:
            for row in reader:
                finished = reader.line_num
                is_code_fence = len(row) == 1 and row[0].startswith("```")
                yield [] if is_code_fence else row
        except csv.Error:
            raise InputError(
                f"A quote on line {finished + 1:,} of {self.title} does not close where its value"
                ' ends. Correct it, writing a quote inside a quoted value as "", or check'
                " --separator."
            ) from None

    def columns(self, start: int, header: Row, done: int = 0) -> Iterator[list[pa.Array]]:
        # Arrow is many times faster, but takes only regular rows and lets a stray quote swallow
        # lines. From the first sign of either, the strict reader takes over and names the line.
        with suppress(pa.ArrowException, UnicodeError, OSError):
            for batch in self._regular_batches(start, len(header)):
                if any(map(_may_be_misquoted, batch.columns)):
                    break
                yield batch.columns
                done += batch.num_rows
            else:
                return
        yield from super().columns(start, header, done)

    def _regular_batches(self, start: int, width: int) -> pa.RecordBatchReader:
        names = [str(place) for place in range(width)]
        line_breaks = sum(cell.count("\n") for row in islice(self.rows(), start) for cell in row)
        return pyarrow.csv.open_csv(
            self._path,
            pyarrow.csv.ReadOptions(
                column_names=names, skip_rows=start + line_breaks, encoding=self._encoding
            ),
            pyarrow.csv.ParseOptions(delimiter=self._separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )


def _may_be_misquoted(cells: pa.Array) -> bool:
    text = _bytes_of(cells)
    if b"\n" in text or b"\r" in text:
        return True
    return b'"' in text and pc.any(pc.match_substring_regex(cells, '^ +"')).as_py()


class SheetGrid(Grid):
    def __init__(self, title: str, values: list[list[object]]) -> None:
        self.title, self._values = title, values

    def rows(self) -> Iterator[Row]:
        return (list(map(_as_written, row)) for row in self._values)


def open_sheet(path: Path, options: Options) -> Grid:
    """The sheet of --sheet, or else the only one that has the columns, or anything at all."""
    try:
        with CalamineWorkbook.from_path(path) as book, warnings.catch_warnings():
            # It asks for an argument that its releases for Python 3.10 do not take.
            warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
            names = book.sheet_names
            if options.sheet and not matching(options.sheet, names):
                hint = suggestion(options.sheet, names)
                raise InputError(f'No sheet "{options.sheet}" in {path.name}. {hint}')
            sheets = {
                name: SheetGrid(path.name, values)
                for name in (matching(options.sheet, names) if options.sheet else names)
                if (values := _values(book.get_sheet_by_name(name)))
            }
    except (CalamineError, OSError) as error:
        raise InputError(f"Cannot read {path.name}: {error}. Save it again as xlsx.") from None
    wanted = layout_columns(options)
    fitting = [name for name in sheets if sheets[name].row_with(wanted) is not None] or list(sheets)
    if len(fitting) > 1:
        raise InputError(
            f"{path.name} has several sheets: {', '.join(fitting)}. Choose one with --sheet."
        )
    return sheets[fitting[0]] if fitting else SheetGrid(path.name, [])


def _values(sheet: CalamineSheet) -> list[list[object]]:
    """A sheet's values. A cell that is merged over several rows has its value in each."""
    rows: list[list[object]] = [list(row) for row in sheet.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _as_written(value: object) -> str:
    if isinstance(value, float):  # a workbook has no integers
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
