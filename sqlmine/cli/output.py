"""Where the rows of a reading command go: a table on the screen, a pipe or a file."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sqlmine.cli.common import console
from sqlmine.results.readers.export import FORMATS, choose_format, open_descriptor, writing_to

if TYPE_CHECKING:
    from sqlmine.results.readers.rows import Rows

TABLE_ROWS = 20


def output_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --format and -o, which reach the command as one `output`."""

    @click.option(
        "--format",
        type=click.Choice(["table", *FORMATS]),
        help="Default: table, or what the name given to -o ends in.",
    )
    @click.option(
        "-o", "--output", metavar="FILE", help="Writes a .csv, .json, .parquet or .xlsx file."
    )
    @wraps(command)
    def checked(format: str | None, output: str | None, **given: Any) -> None:
        if output is not None:  # an unknown format is refused before any work is done
            choose_format(Path(output), format)
        command(output=Output(format, output), **given)

    return checked


@dataclass(frozen=True)
class Output:
    format: str | None
    file: str | None

    @property
    def is_chosen(self) -> bool:
        return self.format is not None or self.file is not None

    @property
    def is_table(self) -> bool:
        return self.file is None and self.format in (None, "table")

    @property
    def takes_stdout(self) -> bool:
        """Whether all else must go to standard error."""
        if self.file is None:
            return not self.is_table
        return self.file == "-" or open_descriptor(Path(self.file)) == 1

    def write(self, rows: Rows, *, whole: bool = False, why_empty: str | None = None) -> None:
        """Exports all the rows, or shows a table of the first. `whole` puts them all in it."""
        if why_empty:
            click.echo(why_empty, err=True)
        if self.is_table:
            if not why_empty:
                _show(rows, None if whole else TABLE_ROWS)
        elif self.file is not None and self.file != "-":
            rows.export(self.file, self.format)
        elif self.format in ("parquet", "xlsx") and sys.stdout.isatty():
            raise click.UsageError(f"The format {self.format} is not text. Name a file with -o.")
        else:
            with writing_to("the output"):
                rows.export(sys.stdout.buffer, self.format)
                # Click ends quietly on a closed pipe, but only while the command runs.
                sys.stdout.buffer.flush()


def _show(rows: Rows, limit: int | None) -> None:
    if (preview := rows.preview(limit)).cells:
        console().print(preview)
    else:
        click.echo("There are no rows.", err=True)
