"""Text as rows of cells, before anything is known about their meaning. DuckDB parses it."""

import glob
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlmine.errors import InputError
from sqlmine.mining.source.relation import Reading

Row = list[str]
_Blocks = Callable[[], Iterable[str]]

_HEAD_LINES, _BLOCK = 1000, 2**20
# A tie goes to the earlier: commas are the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_UNSEEN = {"\0": "", "\ufeff": "", "\u00a0": " ", "\u202f": " "}
_BLANK = "\v"  # DuckDB skips an empty line, but keeps one with this
# Why DuckDB rejects a row, by the kinds of the macro rejected_row.
_FAULTS = {
    "quote": "A quote on line {:,} of {} does not close where its value ends: {!r}. Correct it,"
    " doubling a quote within quotes, or check --separator. Lines of JSON need the ending .jsonl.",
    "width": "Row {0:,} of {1} does not have {3} cells: {2!r}. Quote a value that holds the"
    " separator, or check --separator and --skip-rows. For a basket a line, use --layout baskets.",
    "length": "Row {:,} of {} has megabytes of lines in one value. Close its quotes, or save the"
    " file as Parquet.",
}


class EncodingError(InputError):
    """A file is not in the encoding that it was read with."""


class _RowError(InputError):
    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


class Grid:
    def __init__(
        self, reading: Reading, path: Path, separator: str | None, sheet: str | None = None
    ) -> None:
        """A text file, or a workbook with the text of its `sheet`."""
        self._reading, self._path, self._sheet, self.title = reading, path, sheet, path.name
        self.comment: str | None = None  # lines that start with this pattern are read as blank
        self.failures: dict[int, str] = {}  # by column, a sheet's failed formula: an empty cell
        self.first_lines = next(self.text(), "").split("\n", _HEAD_LINES)[:-1]
        self.separator = separator or _separator(self.first_lines, bool(reading.basket_column))

    def text(self) -> Iterator[str]:
        """Blocks of whole lines, without what nobody can see, and without Markdown's code fence."""
        encoding = self._reading.options.encoding or "utf-8"
        opener = gzip.open if self._path.suffix.lower() == ".gz" else open
        sheet = None if self._sheet is None else io.StringIO(self._sheet, newline=None)
        try:
            with sheet or opener(self._path, "rt", encoding=encoding) as file:
                while block := file.read(_BLOCK) + file.readline():
                    for unseen, plain in _UNSEEN.items():
                        block = block.replace(unseen, plain)
                    if "`" in block:
                        block = re.sub(r"(?m)\A```\w*$|^```\s*\Z", "", block)
                    yield block if block.endswith("\n") else block + "\n"
        except UnicodeError:
            raise EncodingError(
                f"{self.title} is not in {encoding}. Name its encoding, such as --encoding"
                " cp1252 (Windows) or --encoding utf-16 (Excel's Unicode text)."
            ) from None
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"Cannot read {self.title}: {error}. Check the file.") from None

    def _plain(self, block: str) -> str:
        if self.comment:
            block = re.sub(f"\n(?:{self.comment}).*", "\n", "\n" + block)[1:]
        if self.separator == " ":
            if '"' in block:  # spaces in quotes are part of a value
                block = re.sub(r'(?<!\S)("[^"\n]*")|[ \t]+', lambda found: found[1] or " ", block)
            else:  # far quicker
                block = re.sub("  +", " ", block.replace("\t", " "))
            return block.replace(" \n", "\n").replace("\n ", "\n").removeprefix(" ")
        # DuckDB allows only one space before an opening quote.
        has_more = '"' in block and '  "' in block  # the first test is the quicker
        return re.sub(r'(?<![^\t;|,\n])  +(?="[^"])', "", block) if has_more else block

    def blocks(self) -> Iterator[str]:
        """The text as DuckDB can parse it."""
        return map(self._plain, self.text())

    @cached_property
    def head(self) -> list[Row]:
        """The first rows, the blank ones too."""
        return self.parse(self._plain("\n".join(self.first_lines)))

    def parse(self, lines: str) -> list[Row]:
        """The rows of some lines, up to a broken quote: they may end inside a quoted value."""
        try:
            with self.ragged_rows(lambda: [re.sub("(?m)^$", _BLANK, lines) + "\n"], 0) as select:
                found = self._reading.engine.rows(select)
                rows = [[cell or "" for cell in cells] for (cells,) in found]
        except _RowError as error:
            if not any(map(any, rows := rows[: error.row - 1])):
                raise
        return rows

    @contextmanager
    def ragged_rows(self, blocks: _Blocks, start: int) -> Iterator[str]:
        """A SELECT of the rows from `start` on, as arrays of `cells`, to run within the block."""
        width, end = None, []
        if any('"' in block for block in blocks()):
            lines = (line for each in blocks() for line in _unquoted(each, self.separator))
            # Where it pads rows, DuckDB drops one whose quote is open, unless another follows.
            width, end = 1 + max(line.count(self.separator) for line in lines), [f'"{_BLANK}"\n']
        engine = self._reading.engine
        with self.scan(lambda: chain(blocks(), end), start, width, is_padded=True) as scan:
            yield engine.sql.ragged_rows(scan, engine.text.literal(self.separator), width)

    @contextmanager
    def scan(
        self, blocks: _Blocks, start: int, width: int | None, *, is_padded: bool = False
    ) -> Iterator[str]:
        """The macro text_scan of the rows from `start` on, to run within the block."""
        engine, literal, path = self._reading.engine, self._reading.engine.text.literal, self._path
        rejects, separator = f"sqlmine_{engine.run_id}_rejects", literal(self.separator)
        sizes = [4 * _BLOCK]

        def encoded() -> Iterator[bytes]:
            for block in map(str.encode, blocks()):
                sizes.append(len(block))
                yield block

        with TemporaryDirectory(prefix="sqlmine-") as folder:
            # DuckDB takes neither every encoding nor mixed line ends, so it may need a copy.
            if not _holds(path, encoded()):
                with (path := Path(folder, "plain.csv")).open("wb") as file:
                    file.writelines(encoded())
            name = literal(glob.escape(str(path)))
            yield engine.sql.text_scan(
                name, separator, width, is_padded, start, max(sizes), rejects
            )
        rejected = engine.rows(engine.sql.rejected_row(rejects, separator))
        engine.execute(f"DROP TABLE IF EXISTS {rejects}; DROP TABLE IF EXISTS {rejects}_scans")
        for row, kind, line in rejected:
            raise _RowError(row, _FAULTS[kind].format(row, self.title, line, width))


def _holds(path: Path, blocks: Iterable[bytes]) -> bool:
    with path.open("rb") as file:
        is_same = all(file.read(len(block)) == block for block in blocks)
        return is_same and not file.read(1)


def _unquoted(text: str, separators: str) -> list[str]:
    """The rows of a text without its quoted values, so that their separators can be counted."""
    return re.sub(rf'(?<![^{re.escape(separators)}\n]) *"[^"]*(""[^"]*)*"', "", text).split("\n")


def _separator(lines: list[str], is_ragged: bool) -> str:
    """The one that is declared, or splits most lines. DuckDB's sniffer cuts 1;1,5 at the comma."""
    if declared := re.fullmatch(r'"?sep=(.)"?', "".join(lines[:1])):
        return declared[1]
    text = "\n".join(line for line in lines if not line.startswith("# "))
    rows = _unquoted(text, _SEPARATORS)

    def rows_split(separator: str) -> int:
        widths = Counter(row.count(separator) for row in rows if separator in row)
        return widths.total() if is_ragged else max(widths.values(), default=0)

    if rows_split(best := max(_SEPARATORS, key=rows_split)):
        return best
    return " " if is_ragged and re.fullmatch(r"[-\d \n]+", text) else ","
