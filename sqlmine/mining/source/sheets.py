"""The sheets of a workbook, as grids."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from xml.etree.ElementTree import fromstring

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook
from xlsxwriter.utility import xl_cell_to_rowcol

from sqlmine.errors import InputError, suggestion
from sqlmine.mining.source.grids import Grid, Row
from sqlmine.mining.source.relation import Reading
from sqlmine.mining.source.uses import layout_columns, matching


def open_sheet(reading: Reading, path: Path) -> Grid:
    """The sheet of --sheet, or else the only one that has the columns, or anything at all."""
    wanted, columns = reading.options.sheet, layout_columns(reading.options)
    try:
        with CalamineWorkbook.from_path(path) as book, warnings.catch_warnings():
            # It asks for an argument that its releases for Python 3.10 do not take.
            warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
            if not (names := matching(wanted, book.sheet_names) if wanted else book.sheet_names):
                hint = suggestion(wanted or "", book.sheet_names)
                raise InputError(f'No sheet "{wanted}" in {path.name}. {hint}')
            sheets = {name: rows for name in names if (rows := _rows(book.get_sheet_by_name(name)))}
    except (CalamineError, OSError) as error:
        raise InputError(f"Cannot read {path.name}: {error}. Save it again as xlsx.") from None

    def has_columns(name: str) -> bool:
        return any(all(matching(each, row) for each in columns) for row in sheets[name][:1000])

    if len(fitting := [*filter(has_columns, sheets)] or [*sheets]) > 1:
        listed = ", ".join(fitting)
        raise InputError(f"{path.name} has several sheets: {listed}. Choose one with --sheet.")
    rows = sheets[fitting[0]] if fitting else []
    csv.writer(text := io.StringIO()).writerows(rows)
    grid = Grid(reading, path, ",", text.getvalue())
    if rows and path.suffix.lower() != ".xls":
        grid.failures = dict(_failures(path, fitting[0]))
    return grid


def _rows(sheet: CalamineSheet) -> list[Row]:
    """A sheet's values. A cell that is merged over several rows has its value in each."""
    rows = [list(map(_as_written, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _as_written(value: object) -> str:
    if isinstance(value, float):  # a workbook has no integers
        return repr(value).removesuffix(".0")
    return str(value.date() if isinstance(value, datetime) and value.time() == time() else value)


def _failures(path: Path, sheet: str) -> Iterator[tuple[int, str]]:
    """The column and text of each formula that failed. Calamine for Python 3.10 hides them."""
    with zipfile.ZipFile(path) as book:
        sheets = fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/*")
        ids = next(each for each in sheets if each.get("name") == sheet).attrib
        links = fromstring(book.read("xl/_rels/workbook.xml.rels"))
        link = next(ids[key] for key in ids if key.endswith("}id"))
        part = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        xml = book.read(part[1:] if part[0] == "/" else f"xl/{part}")
    for cell in fromstring(xml).iterfind(".//{*}c[@t='e'][@r]") if b't="e"' in xml else ():
        if (error := cell.findtext("{*}v")) and error != "#N/A":
            yield xl_cell_to_rowcol(cell.attrib["r"])[1], f'"{error}" in the cell {cell.get("r")}'
