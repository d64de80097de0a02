"""Files as sources: which they are, and the reader for each format."""

import glob
import os
import re
from functools import partial
from pathlib import Path

from sqlmine.engines import Engine
from sqlmine.errors import InputError
from sqlmine.mining.source.basket_files import read_baskets
from sqlmine.mining.source.grids import Grid
from sqlmine.mining.source.handover import hand_over
from sqlmine.mining.source.relation import Reading, Source
from sqlmine.mining.source.sheets import open_sheet
from sqlmine.mining.source.tables import read_tables
from sqlmine.mining.source.typed_files import read_json, read_parquet
from sqlmine.mining.source.uses import layout_columns
from sqlmine.passwords import without_password
from sqlmine.queries import Query
from sqlmine.spec.source import SourceSpec

_FORMATS = {
    **dict.fromkeys((".csv", ".txt", ".basket"), "text"),
    **dict.fromkeys((".tsv", ".tab"), "tabs"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".jsonl", ".ndjson"), "json lines"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "workbook"),
    ".json": "json",
    ".dat": "fimi",
}
_MAY_BE_TABLE = re.compile(r'(\w+\.)+(basket|tab)|(.*\.)?".*"', re.IGNORECASE | re.DOTALL)


def is_address(source: str) -> bool:
    """Whether a source that is no query is a URL or a connection string."""
    return bool(re.match(r"[\w+]{2,}:/", source)) or without_password(source) != source


def is_file_name(source: str, folder: Path = Path()) -> bool:
    """Whether a source that is no query names files. Only `folder` can tell for shop.basket."""
    if "." in source and os.path.isfile(folder / source):  # noqa: PTH113
        return True
    return not _MAY_BE_TABLE.fullmatch(source) and bool(_format(Path(source)) or "/" in source)


def may_be_file(source: str) -> bool:
    """Whether a source names files, unless a table has that name."""
    return is_file_name(source) or os.path.exists(source)  # noqa: PTH110


def open_file(engine: Engine, source: str, options: SourceSpec) -> Source:
    """A file, the files of a glob, or the Parquet files under a folder."""
    if is_address(source) and not os.path.exists(source):  # noqa: PTH110
        raise InputError(
            "The source is an address, and sqlmine opens only local files. Download the file, or"
            " let the database read it in a SELECT. A database's address goes in --db."
        )
    path = Path(source).expanduser().absolute()
    names = [_without_gz(path).stem, *(folder.name for folder in path.parents)]
    if not path.exists():
        names = [re.sub(r"[*?]+|\[.*?\]", "", name).strip("_-. ") for name in names]
    read = partial(_read, path, _expand(path))
    return hand_over(
        engine, options, read, path.name, next(filter(None, names), "files"), str(path)
    )


def _without_gz(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _format(path: Path) -> str | None:
    return _FORMATS.get(_without_gz(path).suffix.lower())


def _expand(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if path.is_dir():
        import pyarrow.dataset

        listed = map(Path, pyarrow.dataset.dataset(path, pyarrow.schema([])).files)
        if found := sorted(each for each in listed if _format(each) == "parquet"):
            return found
        raise InputError(f"{path} is a folder. Name its files, as in '{path.name}/*.csv'.")
    folder = next(parent for parent in path.parents if parent.is_dir())
    names = glob.glob(str(path.relative_to(folder)), root_dir=folder, recursive=True)  # noqa: PTH207
    found = [folder / name for name in names if "_temporary" not in Path(name).parts]
    if files := sorted(each for each in found if each.is_file()):
        return files
    raise InputError(f"There is no file {path}. Check the path.")


def _read(path: Path, paths: list[Path], reading: Reading) -> Query:
    options, first = reading.options, paths[0]
    if len(paths) == 1 and not first.stat().st_size:
        raise InputError(f"{first.name} is empty. Check the file.")
    if _without_gz(first).suffix.lower() == ".arff" and options.skip_rows is None:
        raise InputError(f"{first.name} is in Weka's ARFF, which is not read. Save it as CSV.")
    kind = _format(first) or ("text" if options.layout or options.separator else None)
    if kind is None:
        raise InputError(
            f"Cannot tell how to read {first.name}. Give it one of the endings"
            f" {', '.join(sorted(_FORMATS))}, or for text, name its --separator."
        )
    if other := next((each for each in paths if _format(each) != _format(first)), None):
        raise InputError(f"{first.name} and {other.name} differ in type. Narrow the pattern.")
    if kind == "parquet":
        return read_parquet(reading, paths, () if path.is_file() else first.parents)
    if kind in ("json", "json lines"):
        return read_json(reading, paths, "auto" if kind == "json" else "newline_delimited")
    is_fimi = kind == "fimi" and not (layout_columns(options) or options.columns)
    if is_fimi or options.layout == "baskets":
        reading.basket_column = reading.cut_column = "items"
    separator = options.separator or (" " if is_fimi else "\t" if kind == "tabs" else None)
    opened = open_sheet if kind == "workbook" else partial(Grid, separator=separator)
    grids = [opened(reading, each) for each in paths]
    if reading.basket_column:
        return read_baskets(reading, grids, is_fimi)
    return read_tables(reading, grids)
