"""Rows as an Excel workbook of one sheet."""

import math
from datetime import date, datetime
from decimal import Decimal
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from sqlmine.arrays import spelled
from sqlmine.errors import LimitError
from sqlmine.results.readers.display import SHARES
from sqlmine.results.readers.labels import ITEM_COLUMNS, Labels, as_text, measure_columns
from sqlmine.results.readers.streams import python_columns, side_texts

MOST_ROWS = 2**20 - 1  # below the header
_MOST_CHARACTERS = 32_767
_EXACT_DIGITS = 15
_FIRST_YEAR = 1901  # spreadsheets have no dates before 1900, and disagree about that year
_NARROWEST, _WIDEST = 10, 60
_REMEDY = "Write a .csv or .parquet file"
_FORMATS = {
    "text": "@",
    "share": "0.00%",
    "decimal": "#,##0.00##",
    "date": "yyyy-mm-dd",
    "time": "yyyy-mm-dd hh:mm:ss",
}


def write_workbook(batches: pa.RecordBatchReader, labels: Labels, file: BinaryIO) -> None:
    import xlsxwriter

    table = batches.read_all()
    if len(table) > MOST_ROWS:
        raise LimitError(
            f"A sheet holds at most {MOST_ROWS:,} rows, and there are more."
            f" {_REMEDY}, or choose fewer rows, as with --limit or --where."
        )
    measures = measure_columns(table.column_names)
    table = _readable(table, labels)
    widths = [_width(name, table[name]) for name in table.column_names]
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = _Sheet(book)
        for place, (name, width) in enumerate(zip(table.column_names, widths, strict=True)):
            sheet.cells.set_column(place, place, width)
            sheet.write_text(0, place, name, "header")
        sheet.cells.freeze_panes(1, 0)
        sheet.cells.autofilter(0, 0, len(table), len(widths) - 1)
        styles = [
            "share" if name in SHARES else "decimal" if name in measures else None
            for name in table.column_names
        ]
        parts = (python_columns(pa.table(batch)) for batch in table.to_batches(10_000))
        rows = (row for part in parts for row in zip(*part.values(), strict=True))
        for number, row in enumerate(rows, 1):
            for place, value in enumerate(row):
                sheet.write(number, place, value, styles[place])


def _readable(table: pa.Table, labels: Labels) -> pa.Table:
    """Each array of items as one text, with the labels beside it."""
    columns = {}
    for name in table.column_names:
        column = columns[name] = table[name].combine_chunks()
        if name not in ITEM_COLUMNS:
            continue
        if is_array := pa.types.is_list(column.type):
            columns[name] = side_texts(column, Labels())
        if ITEM_COLUMNS[name] in table.column_names:
            columns[ITEM_COLUMNS[name]] = table[ITEM_COLUMNS[name]].combine_chunks()
        elif labels:
            named = side_texts(column, labels) if is_array else spelled(column, labels.name)
            columns[ITEM_COLUMNS[name]] = named
    return pa.table(columns)


def _width(name: str, column: pa.ChunkedArray) -> int:
    longest = 19 if pa.types.is_timestamp(column.type) else _NARROWEST
    if column.type == pa.string():
        longest = pc.max(pc.utf8_length(column)).as_py() or 0
    if longest > _MOST_CHARACTERS:
        raise LimitError(
            f'A cell holds at most {_MOST_CHARACTERS:,} characters, and one of "{name}" has'
            f" {longest:,}. {_REMEDY}."
        )
    return min(max(longest, len(name) + 2, _NARROWEST) + 2, _WIDEST)


class _Sheet:
    def __init__(self, book: Any) -> None:
        self.cells = book.add_worksheet()
        self._formats = {name: book.add_format({"num_format": f}) for name, f in _FORMATS.items()}
        self._formats["header"] = book.add_format({"num_format": "@", "bold": True})

    def write(self, row: int, place: int, value: Any, style: str | None) -> None:
        """A value that a cell would change, such as a key of 16 digits, is written as text."""
        if value is None:
            return
        if isinstance(value, bool):
            self.cells.write_boolean(row, place, value)
        elif isinstance(value, float) and math.isfinite(value):
            self.cells.write_number(row, place, value, self._formats.get(style or ""))
        elif isinstance(value, int | Decimal) and _is_short(value):
            self.cells.write_number(row, place, float(value))
        elif isinstance(value, date) and _is_plain(value):
            shown = self._formats["time" if isinstance(value, datetime) else "date"]
            self.cells.write_datetime(row, place, value, shown)
        else:
            self.write_text(row, place, as_text(value))

    def write_text(self, row: int, place: int, text: str, style: str = "text") -> None:
        if text.startswith("<r>"):  # XlsxWriter would copy such a text into the file as XML
            self.cells.write_rich_string(row, place, *text[:2], text[2:], self._formats[style])
        else:
            self.cells.write_string(row, place, text, self._formats[style])


def _is_short(number: int | Decimal) -> bool:
    rounded = Decimal(f"{number:.{_EXACT_DIGITS}g}")
    return rounded == number and abs(number) < 10**_EXACT_DIGITS


def _is_plain(moment: date) -> bool:
    """A cell has no time zone, and no microseconds."""
    is_finer = isinstance(moment, datetime) and (moment.tzinfo or moment.microsecond % 1000)
    return moment.year >= _FIRST_YEAR and not is_finer
