"""Rows as CSV, JSON or Parquet, written a batch at a time."""

from __future__ import annotations

import csv
import errno
import io
import json
import math
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from sqlmine.errors import InputError, SqlmineError

if TYPE_CHECKING:
    from pyarrow import RecordBatchReader

# A spreadsheet may trim a cell before it decides whether the cell is a formula.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode


def write_csv(batches: RecordBatchReader, file: BinaryIO) -> None:
    def write(rows: Any) -> None:
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        file.write(text.getvalue().encode())

    write([map(_csv_cell, batches.schema.names)])
    for batch in batches:
        write(zip(*(map(_csv_cell, column.to_pylist()) for column in batch.columns), strict=True))


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return _json(value) if isinstance(value, list | dict) else value


def write_json(batches: RecordBatchReader, file: BinaryIO) -> None:
    """One array, with an object on each line."""
    file.write(b"[")
    separator = "\n"
    for batch in batches:
        if batch.num_rows:
            file.write((separator + ",\n".join(map(_json, batch.to_pylist()))).encode())
            separator = ",\n"
    file.write(b"\n]\n")


def _json(value: Any) -> str:
    try:
        return _to_json(value)
    except ValueError:
        return _to_json(_finite(value))


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_parquet(batches: RecordBatchReader, file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    with ParquetWriter(file, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


WRITERS: dict[str, Callable[[RecordBatchReader, BinaryIO], None]] = {
    "csv": write_csv,
    "json": write_json,
    "parquet": write_parquet,
}


def choose_format(path: Path | None, format: str | None) -> str:
    """The format that was asked for, or else the one that the file's name ends in."""
    ending = path.suffix[1:].lower() if path else ""
    if format is None and ending not in WRITERS:
        raise InputError(
            f"Cannot tell the format of {path.name if path else 'the output'}."
            " End its name in .csv, .json or .parquet, or give --format."
        )
    if format is not None and format not in WRITERS:
        raise InputError(f"A file's --format must be csv, json or parquet, not {format!r}.")
    if format is not None and ending in WRITERS and ending != format:
        raise InputError(f"--format {format} does not suit a file that ends in .{ending}.")
    return format or ending


@contextmanager
def writing_to(place: object) -> Iterator[None]:
    """Makes the system's refusal to write one of our errors. A closed pipe is not one."""
    try:
        yield
    except OSError as error:
        if error.errno is None or isinstance(error, BrokenPipeError):
            raise
        kind = SqlmineError if error.errno == errno.ENOSPC else InputError
        raise kind(f"Cannot write {place}: {error.strerror}. Choose another place.") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    with writing_to(path):
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{path} is read-only. Choose another file.")
        partial = target.with_name(f".sqlmine-{uuid.uuid4().hex[:12]}.partial")
        try:
            with partial.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
